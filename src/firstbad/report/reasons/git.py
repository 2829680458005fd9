"""Why a commit cannot be checked out."""

from firstbad.errors import Cause, Untestable


def no_lfs_files() -> Untestable:
    return Untestable(
        "its Git LFS files cannot be fetched; install git-lfs and check the remote", Cause.CHECKOUT
    )
