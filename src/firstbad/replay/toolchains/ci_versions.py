"""Which release of a toolchain CI used: what its log says, or what its runner image comes with."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from firstbad.replay.toolchains.versions import VersionRange, dotted, parse_range, version_in
from firstbad.request import JobVersions

USUAL_IMAGE = "ubuntu-24.04"
# What is on PATH before any step. From the lists in actions/runner-images, August 2026.
_IMAGES = {
    "ubuntu-22.04": {"python": "3.10", "node": "22", "java": "11", "cmake": "3.31"},
    "ubuntu-24.04": {"python": "3.12", "node": "22", "java": "17", "cmake": "3.31"},
    "ubuntu-26.04": {"python": "3.14", "node": "24", "java": "25", "cmake": "4.4"},
}


@dataclass(frozen=True)
class ExactRelease:
    text: str  # As the log has it, such as `17.0.19+10`.
    required: bool = False  # No other release may stand in.

    @property
    def version(self) -> tuple[int, ...]:
        """Go calls the first release of a series `1.20`, and conda-forge has no fourth number of Java."""
        return (*(version_in(self.text) or ()), 0, 0, 0)[:3]

    @property
    def is_prerelease(self) -> bool:
        return bool(re.match(r"[0-9.]+-?(a|b|rc|ea)", self.text))

    def first_numbers(self, count: int = 3) -> VersionRange:
        """A required release may be given as a whole series, such as `3.11`."""
        numbers = version_in(self.text) if self.required else None
        return parse_range(dotted((numbers or self.version)[:count]))


@dataclass(frozen=True)
class CiVersions:
    logged: JobVersions = field(default_factory=JobVersions)
    required: Mapping[str, str] = field(default_factory=dict)
    assumed_image: str = ""  # For when the log names none, and this machine's versions mean nothing.

    @property
    def image(self) -> str:
        return self.logged.runner.partition(" ")[0].removesuffix("-arm") or self.assumed_image

    def release(self, name: str, wanted: VersionRange, series: int) -> ExactRelease | None:
        """The release that a step which accepts `wanted` got. `series` numbers name a release series."""
        if name in self.required:
            release = ExactRelease(self.required[name], required=True)
            if wanted.contains(release.version):
                return release
        texts: tuple[str, ...] = (
            self.logged.toolchains.get(name, ""),
            *self.logged.earlier_toolchains.get(name, ()),
        )
        if name == "rust":  # A step gets its nightly and beta releases only by those names.
            texts = tuple(text for text in texts if "-" not in text)
        releases = (ExactRelease(text) for text in texts if text)
        # A commit that leaves the series open did not get the one that a later commit names.
        fitting = (
            release
            for release in releases
            if wanted.contains(release.version)
            and not (release.text in self.logged.by_number and wanted.spans_series(series))
        )
        return max(fitting, key=lambda release: release.version, default=None)

    def preinstalled(self, name: str) -> VersionRange | None:
        """The series that CI's runner has with no set-up step, when we know that runner."""
        return image_series(self.image, name)


def image_series(image: str, name: str) -> VersionRange | None:
    series = _IMAGES.get(image, {}).get(name)
    return parse_range(series) if series else None
