"""Calls a user's functions in the plant, checks what they return, and says where they fail."""

from collections.abc import Callable
from math import isfinite
from typing import Any, ClassVar

from cnc_bridge.errors import InputError
from plantsim.devices.device import Device, Rig
from plantsim.devices.drives.axis import Axis
from plantsim.devices.hooks.functions import Hooks, given, place_of
from plantsim.devices.hooks.plant import Plant, three_numbers
from plantsim.devices.plugins.faults import FAULTS, located


class HookError(Exception):
    """A user's function has failed, and what follows would be neither the user's model nor ours."""


def _number(value: Any, what: str) -> float:
    try:
        if isfinite(value) and not isinstance(value, bool):
            return float(value)
    except (TypeError, OverflowError):
        pass
    raise ValueError(f"{what} must be a finite number, not {repr(value)[:80]}")


_OF_DRIVES, _OF_CUTTING = ("control_law", "joint_motion"), ("cutting_force", "tool_bending")
_CHECKS: dict[str, Callable[[Any, str], Any]] = {
    **dict.fromkeys(_OF_DRIVES, _number),
    **dict.fromkeys(_OF_CUTTING, three_numbers),
}


class HookHost(Device):
    """It is made before the scene's devices, which look for their modules as they are built."""

    alarms: ClassVar = {"hook": "A [hook](hooks.md#errors) raises an exception, or returns what cannot be used"}

    def __init__(self, rig: Rig, hooks: Hooks) -> None:
        self.name, self.rig, self.stepping, self._active = "hooks", rig, True, False  # it is none of the scene's
        self._functions, self._plant = given(hooks), Plant(rig)
        self._calls = {name: self._guarded(name, function) for name, function in self._functions.items()}
        self._before = self._calls.get("before_step")
        rig.swapped.update({name: call for name, call in self._calls.items() if name in _CHECKS})

    def connect(self) -> None:
        rig, plant = self.rig, self._plant
        servos = any(isinstance(each, Axis) and each.servo and each.servo.loop for each in rig.devices.values())
        spindles = any(spec.type == "milling_spindle" for spec in rig.scene.devices)
        for name, function in self._functions.items():
            if name in _OF_DRIVES and not servos:
                raise InputError(f"the hook {name} needs physics mode, and an axis with 'servo'", *place_of(function))
            if name in _OF_CUTTING and not spindles:
                raise InputError(f"the hook {name} needs a milling_spindle in the scene", *place_of(function))
        if setup := self._functions.get("setup"):
            try:
                setup(plant)
            except FAULTS as error:
                raise _located(error, "setup", setup) from error
        if after := self._calls.get("after_step"):
            rig.after_step.append(lambda: after(plant))
        if after or self._before:
            self.wake()

    def before_step(self) -> None:
        if self._before:
            self._before(self._plant)
        self._plant._hand_over()

    def end_cycle(self) -> bool:
        return True  # nothing is known of what the user's code depends on

    def _guarded(self, name: str, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        check = _CHECKS.get(name)

        def call(argument: Any) -> Any:
            try:
                answer = function(argument)
                return check(answer, "what it returns") if check and answer is not None else None
            except FAULTS as error:
                self.rig.alarm("hook", str(_located(error, name, function)))
                raise HookError from error

        return call


def _located(error: BaseException, name: str, function: object) -> InputError:
    path, line = place_of(function)
    return located(error, f"the hook {name} has failed", path or name, line)
