"""Imports MuJoCo, or says how to get it."""

from typing import Any

from cnc_bridge.errors import InputError

_OLDEST = 4, 2


def _load() -> Any:
    how = "install it with: pip install 'plantsim[mujoco]'"
    try:
        import mujoco
    except (ImportError, OSError, RuntimeError) as error:  # the last is its answer to a MUJOCO_GL that it does not know
        raise InputError(f"the engine 'mujoco' needs MuJoCo, which cannot be loaded ({error}); {how}") from None
    if tuple(map(int, mujoco.__version__.split(".")[:2])) < _OLDEST:
        raise InputError(f"the engine 'mujoco' needs MuJoCo 4.2 or later, and this is {mujoco.__version__}; {how}")
    # It would print them, and write a log into the working folder. The stepper reads their counts instead.
    mujoco.set_mju_user_warning(lambda _: None)
    return mujoco


mj = _load()
