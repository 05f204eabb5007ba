"""A door in a machine's fence, with its safety switch and its lock."""

from math import radians
from typing import Annotated, Literal

from plantsim.devices.device import Rig
from plantsim.devices.drives.servo import acceleration_of, closing_speed
from plantsim.devices.panel.interlock import Interlock, InterlockSettings
from plantsim.scene.fields import JointName, Lower, Positive, setting
from plantsim.scene.model import DeviceSpec

# An operator's speed and force, and the opening at which the switch breaks, in SI.
_DEFAULTS = {"prismatic": (0.5, 200.0, 0.002), "revolute": (radians(90), 100.0, radians(0.2))}
_ARRIVED = 1e-5  # m or rad


class GuardDoorSettings(InterlockSettings):
    locking: bool = setting("It has guard locking: a spring locks the closed door, and `unlock` frees it", False)
    auto_reset: bool = setting("`ok` returns without a `reset`, as for a flap that nobody can step through", False)
    joint: JointName | None = setting("The door's leaf. Its joint needs `limits`, which are closed and open", None)
    closes: Annotated[Literal["upper", "lower"], Lower] = setting("The limit at which it is closed", "lower")
    speed: Positive | None = setting("Of the operator's hand", None, unit="position/s", shown="500 mm/s, 90°/s")
    force: Positive | None = setting(
        "Of that hand; at most the joint's `max_force`", None, unit="force", shown="200 N, 100 N m"
    )


class GuardDoor(Interlock):
    """A door with a safety switch and its relay. `open` is what the operator tries to do, and the outputs are what a
    safety PLC sees. It stops devices as an [`emergency_stop`](#emergency_stop) does.

    Without a `joint` the door opens and closes at once. With one, the operator moves the leaf, and the switch is closed
    within 2 mm or 0.2° of the end. So a part that lies in the way keeps the machine stopped. The lock holds with the
    joint's `max_force`. A leaf whose joint starts away from the closed end is a door that has been left open.
    """

    settings_type = GuardDoorSettings
    example = """
        nodes:
          - {name: ram, mass: 50, joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 1500], max_force: 5000}}
          - name: leaf
            position: [0, -1000, 1000]
            mass: 25
            joint: {type: revolute, axis: [0, 0, -1], limits: [0, 100], max_force: 2000}
            shapes: [{box: [800, 30, 1900], position: [400, 0, 0]}]
        devices:
          - {name: x, type: axis, joint: ram}
          - {name: door, type: guard_door, joint: leaf, locking: true}
    """

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: GuardDoorSettings) -> None:
        super().__init__(spec, rig, settings, settings.auto_reset)
        self._leaf = _Leaf(self, settings) if settings.joint else None
        for key in ("closes", "speed", "force"):
            if key in settings.model_fields_set and not self._leaf:
                raise self.error(key, "this needs a 'joint'")
        closed = self._leaf is None or self._leaf.closed
        self._is_locked = settings.locking and closed
        self._open = self.add_input("open", not closed, about="The operator pulls it open; false, pushes it shut")
        self._open.by_hand = True
        self._closed = self.add_output("closed", closed, about="The door's switch")
        self._unlock = self._locked = None
        if settings.locking:
            self._unlock = self.add_input("unlock", False, about="With `locking`: the controller frees the door")
            self._locked = self.add_output("locked", closed, about="With `locking`: it is closed and cannot be opened")
        self.add_relay(closed, "The relay: false from opening or unlocking until that is undone and `reset` has risen")
        self.stepping = self._leaf is not None

    def start_cycle(self) -> None:
        if self._unlock and self._unlock.value:
            self._is_locked = False

    def before_step(self) -> None:
        assert self._leaf
        self._leaf.move(bool(self._open.value) and not self._is_locked, self._is_locked)

    def end_cycle(self) -> bool:
        closed = self._leaf.closed if self._leaf else self._is_locked or not self._open.value
        self._closed.set(closed)
        was_locked = self._is_locked
        if self._unlock and self._locked:
            self._is_locked = closed and not self._unlock.value
            self._locked.set(self._is_locked)
        self.switch_relay(self._is_locked if self._unlock else closed)
        return self._leaf is not None and (self._leaf.joint.awake or was_locked != self._is_locked)


class _Leaf:
    def __init__(self, door: GuardDoor, settings: GuardDoorSettings) -> None:
        assert settings.joint
        self._rig = door.rig
        joint = self.joint = door.claim(settings.joint, "joint")
        if joint.spec.limits is None:
            raise door.error("joint", f"the joint {settings.joint.name!r} needs limits, which are closed and open")
        self._closed_at, self._open_at = joint.spec.limits[:: 1 if settings.closes == "lower" else -1]
        speed, force, self._gap = _DEFAULTS[joint.spec.type]
        if abs(self._open_at - self._closed_at) <= self._gap:
            raise door.error("joint", f"the limits of {settings.joint.name!r} are too near for the switch to open")
        self._speed = settings.speed * door.joint_scale(joint) if settings.speed else speed
        self._force = min(settings.force or force, joint.spec.max_force)
        self._braking = acceleration_of(joint, self._rig.scene.gravity, self._force) / 2
        self._command: tuple[float, float] | None = None

    @property
    def closed(self) -> bool:
        return abs(self.joint.position - self._closed_at) <= self._gap

    def move(self, opening: bool, locked: bool) -> None:
        left = (self._open_at if opening else self._closed_at) - self.joint.position
        velocity = closing_speed(left, self._braking, self._rig.dt) if abs(left) > _ARRIVED else 0.0
        command = (min(max(velocity, -self._speed), self._speed), self.joint.spec.max_force if locked else self._force)
        if command != self._command:
            self._command = command
            self._rig.commands.drive(self.joint, *command)
