"""The container that firstbad itself runs in, as the engine sees it."""

import re
from dataclasses import dataclass
from pathlib import Path

from docker.errors import NotFound

from firstbad.replay.services.engine import Engine
from firstbad.report.errors import containers as errors

MOUNT_TABLE = Path("/proc/self/mountinfo")


@dataclass(frozen=True)
class OwnContainer:
    network: str | None = None  # None when our localhost is the host's.
    mounts: dict[Path, str] | None = None  # Their sources. None when we run on the host.

    def host_path(self, path: Path) -> str:
        """The engine looks up the source of a mount on its own host."""
        if self.mounts is None:
            return str(path)
        real = path.resolve()
        for mount in (real, *real.parents):
            if mount in self.mounts:
                return str(Path(self.mounts[mount], real.relative_to(mount)))
        raise errors.cannot_mount(path)


def find_own_container(engine: Engine) -> OwnContainer:
    try:
        # The engine mounts /etc/hostname from a folder named after the container.
        own = re.findall(rb"/([0-9a-f]{64})/(?:userdata/)?hostname /etc/hostname ", MOUNT_TABLE.read_bytes())
        details = engine.inspect_container(own[0].decode())
    except (FileNotFoundError, PermissionError, IndexError, NotFound):
        return OwnContainer()
    networks = (name for name in details["NetworkSettings"]["Networks"] if name != "host")
    mounts = {
        Path(mount["Destination"]): mount["Source"] for mount in details["Mounts"] if mount.get("Source")
    }
    return OwnContainer(next(networks, None), mounts)
