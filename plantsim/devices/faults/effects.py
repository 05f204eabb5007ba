"""Makes checked faults act on one plant, and takes them back."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from math import ceil, isclose, prod
from random import Random

from cnc_bridge.plant import SignalInfo, Value
from plantsim.devices.commands import Impairment
from plantsim.devices.device import Rig
from plantsim.devices.faults.stages import Chatter, Delay, Drop, Stage, Stuck
from plantsim.devices.faults.targets import Breakable, Targets
from plantsim.devices.faults.wiring import Wiring
from plantsim.devices.handling.source import Source
from plantsim.devices.tools.milling_spindle import MillingSpindle
from plantsim.devices.tools.spindle import Spindle
from plantsim.devices.tools.tool_drive import ToolDrive
from plantsim.engines.bodies import JointState, Part
from plantsim.snapshots.faults import ON_JOINTS, ON_LINK, ON_SIGNALS, PARTS, Fault

Undo = Callable[[], None]


class Effects:
    """Faults on one thing add up: shares multiply, and a signal passes them in the order of their coming."""

    def __init__(self, rig: Rig, targets: Targets, on_felt: Callable[[Fault], None]) -> None:
        self._rig, self._targets, self._on_felt = rig, targets, on_felt
        self.wiring = Wiring(rig)
        self._undo: dict[Fault, Undo] = {}
        self._on: dict[JointState | Part | Breakable | Source, list[Fault]] = {}
        self._oils: list[Fault] = []
        rig.world.on_part_added.append(self._part_added)
        rig.world.on_part_removed.append(self._part_removed)
        rig.workshop.on_split.append(self._part_split)

    def apply(self, fault: Fault) -> None:
        if fault.kind in ON_SIGNALS:
            stage = self._stage(fault)
            stage.on_felt = partial(self._on_felt, fault)
            self.wiring.add(stage)
            self._undo[fault] = partial(self.wiring.remove, stage)
        elif fault.kind in ON_LINK:
            stages = self._link_stages(fault)
            for stage in stages:
                stage.on_felt = partial(self._on_felt, fault)
            self.wiring.add_link(*stages)
            self._undo[fault] = partial(self.wiring.remove_link, *stages)
        else:
            if fault.kind == "oily":
                self._oils.append(fault)
            for thing in self._things(fault):
                self._on.setdefault(thing, []).append(fault)
                self._update(thing)
            self._undo[fault] = partial(self._take_off, fault)

    def undo(self, fault: Fault) -> None:
        self._undo.pop(fault)()

    def _steps(self, seconds: float) -> int:
        return max(ceil(round(seconds / self._rig.dt, 6)), 1)

    def _random(self, fault: Fault, purpose: str = "") -> Random:
        return self._rig.random(f"fault/{fault.kind}/{fault.target}/{fault.settings.get('seed')}/{purpose}")

    def _stage(self, fault: Fault) -> Stage:
        board, settings, names = self._rig.board, fault.settings, self._targets.signals(fault.target)
        signals = {signal.name: signal for signal in (*board.input_list, *board.output_list)}
        dead, present = {name: _dead(signals[name]) for name in names}, self.wiring.entering(names)
        if fault.kind == "broken_wire":
            return Stuck(dead)
        if fault.kind == "stuck":  # a reading that stands has no speed
            present |= {name: 0.0 for name in names[1:] if signals[name].unit.endswith("/s")}
            return Stuck(present | {names[0]: settings.get("value", present[names[0]])})
        if fault.kind == "delay":
            return Delay(present, self._steps(settings["by"]), 1.0, self._random(fault))
        rig, width = self._rig, self._targets.pulse_steps(fault.target, settings["width"])
        sent_later = names[0] in board.outputs and names[0] not in rig.switches  # at the end of the coming cycle
        first = rig.steps + (rig.steps_per_cycle if sent_later else 0)
        return Chatter(dead, first, width, 1 / settings["rate"] / rig.dt - width, self._random(fault))

    def _link_stages(self, fault: Fault) -> tuple[Stage, Stage]:
        rig, share, (written, told) = self._rig, fault.settings["share"], self.wiring.link_images()
        if fault.kind == "dropped_cycles":  # the same draws both ways, so that a lost request has no answer
            inwards = Drop(written, rig.steps, share, self._random(fault))
            return inwards, Drop(told, rig.steps + rig.steps_per_cycle, share, self._random(fault))
        by = self._steps(fault.settings["by"])
        return Delay(written, by, share, self._random(fault, "in")), Delay(told, by, share, self._random(fault, "out"))

    def _things(self, fault: Fault) -> Iterable[JointState | Part | Breakable | Source]:
        if fault.kind in ON_JOINTS:
            return self._targets.joints(fault.target)
        if fault.kind == "oily":
            return [part for part in self._rig.world.parts if fault.target in (PARTS, part.name)]
        if fault.kind == "broken_tool":
            return [self._targets.tool(fault.target)]
        return self._targets.sources(fault.target)

    def _take_off(self, fault: Fault) -> None:
        self._oils = [each for each in self._oils if each != fault]
        for thing, faults in list(self._on.items()):
            if fault in faults:
                faults.remove(fault)
                self._update(thing)

    def _update(self, thing: JointState | Part | Breakable | Source) -> None:
        rig, faults = self._rig, self._on[thing]
        if isinstance(thing, JointState):
            jammed = any(fault.kind == "jammed" for fault in faults)
            shares = _share(faults, "weak"), _share(faults, "slow")
            rig.commands.impair(thing, Impairment(jammed, *shares, partial(self._feel, faults)) if faults else None)
        elif isinstance(thing, Part):
            for frame in (frame for body in thing.tree() for frame in body.frames):
                rig.engine.scale_friction(frame, _share(faults, "oily"))
            self._feel(faults)
        elif isinstance(thing, ToolDrive):
            thing.cutter.broken = partial(self._is_broken, thing) if faults else None
            thing.cutter.look()
        elif isinstance(thing, MillingSpindle):
            if rig.milling:
                rig.milling.break_off(partial(self._is_broken, thing) if faults else None)
        else:
            thing.length_error = sum(fault.settings["by"] for fault in faults) * rig.board.length.si
            thing.on_laid = partial(self._feel, faults)

    def _feel(self, faults: Iterable[Fault]) -> None:
        for fault in faults:
            self._on_felt(fault)

    def _is_broken(self, tool: Breakable) -> bool:
        loaded = tool.loaded_diameter / self._rig.board.length.si if isinstance(tool, Spindle | MillingSpindle) else 0.0
        breaking = [
            each for each in self._on[tool] if isclose(each.settings.get("diameter", loaded), loaded, rel_tol=1e-4)
        ]
        self._feel(breaking)
        return bool(breaking)

    def _part_added(self, part: Part) -> None:
        if self._oils:
            inherited = self._on.get(part, ())
            self._on[part] = [fault for fault in self._oils if fault in inherited or fault.target in (PARTS, part.name)]
            if self._on[part]:
                self._update(part)

    def _part_removed(self, part: Part) -> None:
        self._on.pop(part, None)

    def _part_split(self, whole: Part, pieces: Sequence[Part]) -> None:
        if whole in self._on:
            self._on |= {piece: list(self._on[whole]) for piece in pieces}


def _share(faults: Iterable[Fault], kind: str) -> float:
    return prod(fault.settings["share"] for fault in faults if fault.kind == kind)


def _dead(signal: SignalInfo) -> Value:
    """What a wire without current gives: 0, or the nearest that an input takes."""
    if signal.type == "bool":
        return False
    value = max(0.0, signal.minimum or 0.0) + min(0.0, signal.maximum or 0.0)
    return int(value) if signal.type == "int" else value
