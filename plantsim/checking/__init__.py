"""What `plantsim check` does."""

from plantsim.checking.files import check

__all__ = ["check"]
