"""Installs conda-forge packages: `conda_worker.py CACHE PREFIX SPEC...`.

A program of its own, so that it has the rights of tested code and ends with the run.
"""

import os
import sys
from pathlib import Path

NO_SUCH_VERSION = 3


async def install(cache: Path, prefix: Path, specs: list[str]) -> int:
    import rattler
    from rattler.exceptions import SolverError

    try:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=cache / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
    except SolverError as error:
        print(error)
        return NO_SUCH_VERSION
    await rattler.install(
        records, prefix, cache_dir=cache / "packages", execute_link_scripts=False, show_progress=False
    )
    return 0


if __name__ == "__main__":
    import asyncio  # Slow to load, and the search imports this file too.

    try:
        code = asyncio.run(install(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
    except Exception as failure:  # rattler's errors share no base class.
        print(" ".join(str(failure).split()))
        code = 1
    sys.stdout.flush()
    os._exit(code)  # rattler's threads can crash an interpreter that is shutting down.
