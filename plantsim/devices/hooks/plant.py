"""All that a function before or after a step can reach."""

from collections.abc import Mapping, Sequence
from math import isfinite
from types import MappingProxyType
from typing import Any

from cnc_bridge.errors import printable, unknown_name
from cnc_bridge.plant import Value
from plantsim.devices.device import Rig
from plantsim.devices.plugins.handles import Joint, Node, Part
from plantsim.devices.plugins.plant import LONGEST_MESSAGE, as_word
from plantsim.engines.bodies import Body, Frame
from plantsim.engines.bodies import Part as Loose
from plantsim.engines.engine import NO_FORCE
from plantsim.geometry.transform import Vector, apply, vector

_OWNER = "/hooks"  # no device has this name


def three_numbers(value: Any, what: str) -> Vector:
    try:
        x, y, z = value
        if isfinite(x) and isfinite(y) and isfinite(z):
            return float(x), float(y), float(z)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{what} must be three finite numbers, not {repr(value)[:80]}")


class Plant:
    """The running plant. Everything but `values` is SI."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._pushes: list[tuple[Body, Vector, Vector, Vector]] = []  # for the next step
        self._acting: list[Body] = []  # in the latest, each under an owner of its own

    @property
    def time(self) -> float:
        return self._rig.time

    @property
    def dt(self) -> float:
        return self._rig.dt

    @property
    def step(self) -> float:
        """`dt`, as a scene and a plug-in call it."""
        return self._rig.dt

    @property
    def values(self) -> Mapping[str, Value]:
        """Every signal, in the scene's units. Outputs are those of the latest cycle."""
        return MappingProxyType(self._rig.board.values)

    @property
    def parts(self) -> list[Part]:
        return [Part(body) for body in self._rig.world.parts]

    def node(self, name: str) -> Node:
        """A node of the scene, or a part that is in the plant. Of a sawn one, the piece that keeps its name."""
        return Node(self._frame(name))

    def joint(self, name: str) -> Joint:
        """By the name of its node."""
        joints = self._rig.world.joints
        if name not in joints:
            raise LookupError(unknown_name("joint", str(name), joints))
        return Joint(self._frame(name), joints[name])

    def push(
        self, name: str, force: Sequence[float], at: Sequence[float] | None = None, torque: Sequence[float] = NO_FORCE
    ) -> None:
        """On a node or a part, for the next step, in the world's frame. Without `at`, on its body's centre of mass."""
        if not (body := self._frame(name).body).movable:
            raise ValueError(f"the node {name!r} cannot move, so a force on it would do nothing")
        point = vector(apply(body.pose, body.inertial.centre)) if at is None else three_numbers(at, "a point")
        self._pushes.append((body, three_numbers(force, "a force"), point, three_numbers(torque, "a torque")))

    def alarm(self, kind: str, message: str) -> None:
        self._rig.alarm(as_word("kind of alarm", kind), printable(str(message)[:LONGEST_MESSAGE]))

    def _frame(self, name: str) -> Frame:
        world = self._rig.world
        frame = world.frames.get(name)
        if frame is None or (isinstance(frame.body, Loose) and frame.body not in world.parts):  # it may be sawn
            frame = next((part.frames[0] for part in world.parts if part.name == name), frame)
        if frame is None:
            raise LookupError(unknown_name("node or part", str(name), [*world.frames, *(p.name for p in world.parts)]))
        return frame

    def _hand_over(self) -> None:
        """The pushes, to the engine. One that is the same as in the step before lets its body sleep."""
        pushes, engine = self._pushes, self._rig.engine
        for index, body in enumerate(self._acting):
            if index >= len(pushes) or pushes[index][0] is not body:
                engine.push(f"{_OWNER}{index}", body, NO_FORCE, NO_FORCE)
        for index, push in enumerate(pushes):
            engine.push(f"{_OWNER}{index}", *push)
        self._acting, self._pushes = [push[0] for push in pushes], []
