"""Takes the place of apt-get for a user without rights: `apt_client.py ADDRESS ARGUMENT...`."""

import json
import socket
import sys

if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(f"\0{sys.argv[1]}")
        connection.sendall(json.dumps(sys.argv[2:]).encode() + b"\n")
        code, output = json.load(connection.makefile("rb"))
    print(output)
    sys.exit(code)
