"""What each fault acts on in one plant, and why it cannot act."""

import re
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from math import ceil

from cnc_bridge.errors import InputError, printable, unknown_name
from cnc_bridge.plant import Value, device_of
from plantsim.devices.device import Rig
from plantsim.devices.fluid.axis import HydraulicAxis
from plantsim.devices.handling.feeder import Feeder
from plantsim.devices.handling.source import Source
from plantsim.devices.names import Names
from plantsim.devices.tools.milling_spindle import MillingSpindle
from plantsim.devices.tools.spindle import Spindle
from plantsim.devices.tools.tool_drive import ToolDrive
from plantsim.engines.bodies import JointState
from plantsim.snapshots.faults import KINDS, LINK, ON_JOINTS, ON_LINK, ON_SIGNALS, PARTS, STOCK, Fault, Setting

Breakable = ToolDrive | MillingSpindle
_MOST_WRONG = 100.0  # m of a bar's length


class Targets:
    """A refusal is an InputError."""

    def __init__(self, rig: Rig, names: Names) -> None:
        self._rig, self._names = rig, names

    def check(self, fault: Fault) -> Fault:
        """The same fault with its target's own name, and with every setting that has a default."""
        kind, target = self.place(fault)
        with _naming(kind, target):
            return Fault(kind, target, self._settings(kind, target, fault.settings))

    def place(self, fault: Fault) -> tuple[str, str]:
        """Its kind and its target, by their own names."""
        if not isinstance(fault, Fault):
            raise InputError(f"a fault is given as Fault(kind, target, settings), not as {reprlib.repr(fault)}")
        if not (isinstance(fault.kind, str) and isinstance(fault.target, str) and isinstance(fault.settings, Mapping)):
            raise InputError("a fault has a kind and a target, which are texts, and a mapping of settings")
        kind = re.sub("[ -]", "_", fault.kind.lower())
        if kind not in KINDS:
            raise InputError(unknown_name("kind of fault", fault.kind, KINDS))
        target = fault.target or KINDS[kind].target
        if not target:
            raise InputError(f"the fault {kind} needs a target")
        if kind in ON_SIGNALS and target not in self._rig.devices:
            target = self._names.aliases.get(target, target)
        with _naming(kind, target):
            self._check_target(kind, target)
        return kind, target

    def applicable(self) -> dict[str, tuple[str, ...]]:
        """The kinds that each target takes. Parts that have yet to come are not named."""
        rig, found = self._rig, dict[str, tuple[str, ...]]()
        groups: tuple[tuple[Iterable[str], Iterable[str]], ...] = (
            ((*rig.devices, *rig.board.values), ON_SIGNALS),
            ({**rig.devices, **rig.world.joints}, ON_JOINTS),
            ([name for name, device in rig.devices.items() if isinstance(device, Breakable)], ("broken_tool",)),
            ([STOCK, *(name for name, device in rig.devices.items() if isinstance(device, Source))], ("wrong_length",)),
            ([PARTS, *(part.name for part in rig.world.parts)], ("oily",)),
            ([LINK], ON_LINK),
        )
        for targets, kinds in groups:
            for target in targets:
                if taken := tuple(kind for kind in kinds if self._takes(kind, target)):
                    found[target] = found.get(target, ()) + taken
        return found

    def _takes(self, kind: str, target: str) -> bool:
        try:
            self._check_target(kind, target)
        except InputError:
            return False
        return True

    def _check_target(self, kind: str, target: str) -> None:
        if kind in ON_SIGNALS:
            self.signals(target)
        elif kind in ON_JOINTS:
            self._check_joints(kind, target)
        elif kind in ON_LINK and target != LINK:
            raise InputError(f"its target is {LINK!r}; a single signal takes stuck or delay")
        elif kind not in ON_LINK:
            checks: dict[str, Callable[[str], object]] = {
                "oily": self._check_part,
                "broken_tool": self.tool,
                "wrong_length": self.sources,
            }
            checks[kind](target)

    def signals(self, target: str) -> list[str]:
        """One signal, or those of a sensor, with its reading first."""
        rig = self._rig
        if target in rig.board.values:
            return [target]
        if target not in rig.devices:
            raise InputError(
                unknown_name("signal or sensor", target, [*rig.board.values, *rig.devices, *self._names.aliases])
            )
        switches = [name for name in rig.switches if device_of(name) == target]
        if len(switches) == 1 or target in rig.gauges:
            return rig.gauges.get(target, switches)
        own = switches or [name for name in rig.board.values if device_of(name) == target]
        raise InputError(f"this is not a single sensor, so name one of its signals: {', '.join(own[:12])}")

    def pulse_steps(self, target: str, seconds: float) -> int:
        """Only a binary sensor's wire is passed in every step. On another, less than a cycle could go unseen."""
        grain = 1 if self.signals(target)[0] in self._rig.switches else self._rig.steps_per_cycle
        return grain * max(ceil(round(seconds / (grain * self._rig.dt), 6)), 1)

    def joints(self, target: str) -> list[JointState]:
        """Those that a device drives, or that of a node."""
        rig = self._rig
        if owned := [joint for joint in rig.world.joints.values() if joint.owner == target]:
            return owned
        if isinstance(axis := rig.devices.get(target), HydraulicAxis):
            return [axis.joint]
        if target in rig.world.joints:
            return [rig.world.joints[target]]
        if target in rig.devices or target in rig.world.frames:
            raise InputError("this neither has nor drives a joint")
        owners = [joint.owner for joint in rig.world.joints.values() if joint.owner]
        raise InputError(unknown_name("drive or joint", target, {*owners, *rig.world.joints}))

    def _check_joints(self, kind: str, target: str) -> None:
        rig, joints = self._rig, self.joints(target)
        owner = joints[0].owner
        idle = not owner or (bool(joints[0].surface) and not _has_inputs(rig, owner))
        if idle and kind != "jammed":
            raise InputError("nothing drives it, so it can only be jammed")
        if rig.engine.has_forces:
            return
        if kind == "weak":
            raise InputError("kinematics mode has no forces, so this needs physics mode")
        if idle:
            raise InputError("in kinematics mode a joint that nothing drives never moves, so this needs physics mode")
        if joints[0].surface and len(joints) < len(self.joints(owner)):
            raise InputError(
                f"in kinematics mode the rest of {owner} carries a part on without friction, so this needs physics mode"
            )

    def _check_part(self, target: str) -> None:
        rig = self._rig
        stems = ["bar"] if any(isinstance(device, Source) for device in rig.devices.values()) else []
        stems += [kind.name for each in rig.devices.values() if isinstance(each, Feeder) for kind in each.kinds]
        known = [part.name for part in (*rig.world.parts, *rig.workshop.taken)]
        if not (stems or known):
            raise InputError("this plant has no parts")
        whole = re.sub(r"\.[1-9][0-9]{0,8}$", "", target)
        coming = re.fullmatch(r"(.*)_[1-9][0-9]{0,8}", whole)
        if not (target == PARTS or whole in known or (coming and coming[1] in stems)):
            raise InputError(unknown_name("part", target, [PARTS, *known, *(f"{stem}_1" for stem in stems)]))
        if not rig.engine.has_forces:
            raise InputError("kinematics mode has no friction, so this needs physics mode")

    def tool(self, target: str) -> Breakable:
        tools = {name: device for name, device in self._rig.devices.items() if isinstance(device, Breakable)}
        if target not in tools:
            raise InputError(unknown_name("spindle or saw", target, tools))
        return tools[target]

    def sources(self, target: str) -> list[Source]:
        sources = {name: device for name, device in self._rig.devices.items() if isinstance(device, Source)}
        if target in sources:
            return [sources[target]]
        if target != STOCK or not sources:
            raise InputError(unknown_name("source of bars", target, sources))
        return list(sources.values())

    def _settings(self, kind: str, target: str, given: Mapping[str, Value]) -> dict[str, Value]:
        known = {setting.name: setting for setting in KINDS[kind].settings}
        for key in given:
            if key not in known:
                raise InputError(unknown_name("setting", str(key), known))
        settings: dict[str, Value] = {}
        for key, setting in known.items():
            if key == "value" and key in given:
                settings[key] = self._names.check_force(self.signals(target)[0], given[key])[1]
            elif key in given:
                settings[key] = _number(setting, given[key])
            elif setting.required:
                raise InputError(f"it needs the setting {key!r}")
            elif setting.default is not None:
                settings[key] = _number(setting, setting.default)
        if kind == "chatter":
            width = self.pulse_steps(target, settings["width"]) * self._rig.dt
            if round(settings["rate"] * width, 9) >= 1:
                raise InputError(f"pulses of {width:g} s would leave no gaps: rate times width must be under 1")
        if kind == "wrong_length" and abs(settings["by"]) > (most := _MOST_WRONG / self._rig.board.length.si):
            raise InputError(f"by must be a number from {-most:g} to {most:g}, not {settings['by']:g}")
        if "diameter" in settings and not isinstance(self.tool(target), Spindle | MillingSpindle):
            raise InputError("a saw has only one blade, and no diameter")
        return settings


@contextmanager
def _naming(kind: str, target: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"fault {kind} {printable(target[:80])}: {error.cause}") from None


def _has_inputs(rig: Rig, device: str) -> bool:
    return any(device_of(name) == device for name in rig.board.inputs)


def _number(setting: Setting, given: object) -> Value:
    if isinstance(given, bool) or not isinstance(given, int | float) or not setting.low <= given <= setting.high:
        raise InputError(
            f"{setting.name} must be a number from {setting.low:g} to {setting.high:g}, not {reprlib.repr(given)}"
        )
    if setting.name == "seed" and given != int(given):
        raise InputError(f"the seed must be a whole number, not {given:g}")
    return int(given) if setting.name == "seed" else float(given)
