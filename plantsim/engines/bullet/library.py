"""Imports PyBullet without its banner."""

import os
import sys
from typing import Any

from cnc_bridge.errors import InputError


def _load() -> Any:
    sys.stderr.flush()
    saved, silence = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(silence, 2)  # the banner comes from C, past `sys.stderr`
        import pybullet
    except ImportError as error:
        raise InputError(
            f"physics mode needs PyBullet, which cannot be loaded ({error}); see docs/install.md"
        ) from None
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(silence)
    return pybullet


bullet = _load()
