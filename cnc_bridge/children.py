"""What the Python processes that either side starts have in common."""

import os
import sys


def child_environment() -> dict[str, str]:
    """With `python -P`, a child then finds the modules that this process finds, and no others."""
    return {"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
