import sys

from firstbad.cli.main import main

sys.exit(main())
