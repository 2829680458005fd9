"""Where we are, as the engine sees it: on its host, or in one of its containers."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from firstbad.docker.engine import Engine
from firstbad.errors import Unsupported

MOUNT_TABLE = Path("/proc/self/mountinfo")


@dataclass(frozen=True)
class Whereabouts:
    network: str | None = None  # Ours, when our localhost is not the host's.
    mounts: dict[Path, str] | None = field(default=None)  # Their sources; None on the host.

    def host_path(self, path: Path) -> str:
        """The engine looks up the source of a mount on its own host."""
        if self.mounts is None:
            return str(path)
        real = path.resolve()
        for mount in (real, *real.parents):
            if mount in self.mounts:
                return str(Path(self.mounts[mount], real.relative_to(mount)))
        raise Unsupported(
            f"The job's containers cannot mount {path}, which exists only inside firstbad's own container.",
            "Set TMPDIR to a folder on a volume, or use the host action.",
        )


def locate(engine: Engine) -> Whereabouts:
    try:
        table = MOUNT_TABLE.read_text(errors="replace")
    except OSError:
        return Whereabouts()
    # The engine mounts /etc/hostname from a folder named after the container.
    own = re.search(r"/([0-9a-f]{64})/(?:userdata/)?hostname /etc/hostname ", table)
    details = engine.inspect(own[1]) if own else None
    if not details:
        return Whereabouts()
    networks = [name for name in details["NetworkSettings"]["Networks"] if name != "host"]
    mounts = {
        Path(mount["Destination"]): mount["Source"] for mount in details["Mounts"] if mount.get("Source")
    }
    return Whereabouts(next(iter(networks), None), mounts)
