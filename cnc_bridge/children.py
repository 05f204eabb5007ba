"""What the Python processes that either side starts have in common."""

import os
import sys


def child_environment() -> dict[str, str]:
    """With `python -P`, a child then finds the modules that this process finds, and no others."""
    return {"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}


def ending(status: int) -> str:
    return f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"
