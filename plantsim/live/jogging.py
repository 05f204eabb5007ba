"""One axis under the hand: a small interpolator, as in a CNC's manual mode. All is in the signals' units."""

from collections import ChainMap
from collections.abc import Mapping
from math import copysign, inf

from cnc_bridge.plant import Value
from plantsim.devices.drives.axis import Axis
from plantsim.devices.drives.servo import Profile
from plantsim.snapshots.source import JogAxis

_RAMP = 0.8  # of the acceleration that the drive allows itself; the rest is for the load and the position loop
_ROUNDING = 1e-8  # more than that of the signals from which a ramp starts


class Jogger:
    """It feeds the drive a path, and so takes it out of profile mode until the axis stands again."""

    def __init__(self, axis: Axis) -> None:
        self.name, self._axis, self.unit = axis.name, axis, axis.position_unit.name
        _, speed, acceleration = axis.envelope
        self._top_speed, self._acceleration = (
            speed / axis.position_unit.si,
            _RAMP * acceleration / axis.position_unit.si,
        )
        board = axis.rig.board
        self._forced = board.behind
        # A forced or faulty position would mislead it.
        self._values: Mapping[str, Value] = ChainMap(board.at_device, board.behind, board.values)
        self._ramp: Profile | None = None
        self._target = self._speed = 0.0
        self._active = False
        self.profile_after: bool | None = None  # the mode to go back to, while it has the axis

    @property
    def limits(self) -> tuple[float, float]:
        """As the encoder counts now. They are rounded inwards, or a change of unit could put one beyond itself."""
        low, high = (limit / self._axis.position_unit.si for limit in self._axis.envelope[0])
        return _inwards(low, 1), _inwards(high, -1)

    @property
    def description(self) -> JogAxis:
        limits = self.limits
        return JogAxis(self.name, f"{self.name}.position", None if inf in limits else limits, self._top_speed)

    @property
    def hindrance(self) -> str:
        """Why it cannot be moved now, if so."""
        if f"{self.name}.setpoint" in self._forced:
            return "has a forced setpoint; release it first"
        if self._read("homing"):
            return "is on its way home"
        if self._read("ready"):
            return ""
        if self._read("fault"):
            return f"has a fault; set {self.name}.reset once its cause is gone"
        return "is not ready yet" if self._read("enable") else f"is not enabled; set {self.name}.enable"

    @property
    def plans_itself(self) -> bool:
        return bool(self._read("profile"))

    def move(self, position: float, share: float) -> None:
        """An infinite position jogs. At a share of 0 it brakes."""
        if not share and not self._active:
            return
        low, high = self.limits
        self._target, self._speed = min(max(position, low), high), share * self._top_speed
        self._active = True
        if self.profile_after is None:
            self.profile_after = self.plans_itself

    def jog(self, share: float) -> None:
        self.move(copysign(inf, share), abs(share))

    def plan(self) -> dict[str, Value]:
        """The inputs for the next cycle."""
        if not self._active:
            return {}
        if self._read("homing") or f"{self.name}.setpoint" in self._forced:  # the setpoint is no longer the hand's
            return self._let_go({})
        if self.hindrance:  # the setpoint follows the axis, so that it does not jump when it is ready again
            self._ramp, self._speed = None, 0.0
            low, high = self.limits
            return {f"{self.name}.setpoint": min(max(self._read("position"), low), high)}
        ramp = self._ramp = self._ramp or self._start_ramp()
        start = ramp.position
        ramp.path_to(self._target, self._speed, self._acceleration)
        changes: dict[str, Value] = {f"{self.name}.setpoint": ramp.position, f"{self.name}.profile": False}
        standing = abs(ramp.position - start) < _ROUNDING and not ramp.velocity
        return self._let_go(changes) if standing else changes

    def _start_ramp(self) -> Profile:
        """From what the drive is doing, which may be a move of its own."""
        rig, (low, high) = self._axis.rig, self.limits
        command = min(max(self._read("position") + self._read("following_error"), low), high)
        velocity = 0.0 if self._read("in_position") else self._read("velocity")
        return Profile(command, velocity, (low, high), rig.steps_per_cycle, rig.dt)

    def _let_go(self, changes: dict[str, Value]) -> dict[str, Value]:
        changes[f"{self.name}.profile"] = bool(self.profile_after)
        self._active, self._ramp, self.profile_after = False, None, None
        return changes

    def _read(self, signal: str) -> float:
        return self._values.get(f"{self.name}.{signal}", 0)


def _inwards(limit: float, direction: int) -> float:
    rounded = round(limit, 9)
    return rounded + direction * 1e-9 if (limit - rounded) * direction > 1e-10 else rounded
