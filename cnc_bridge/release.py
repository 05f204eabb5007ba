"""The version of the installed project."""

from importlib.metadata import PackageNotFoundError, version


def release() -> str:
    try:
        return version("plantsim")
    except PackageNotFoundError:  # run from a bare checkout
        return "unknown"
