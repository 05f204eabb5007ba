"""The way of faulty signals between devices and controllers.

    controller -> link -> force -> wire -> device -> wire -> link -> force -> controller

A binary sensor's wire is passed in every step, before its edges are counted and latched. All else once a cycle.
"""

from collections.abc import Iterable, Sequence
from functools import partial

from cnc_bridge.plant import Event, Value
from plantsim.devices.device import Rig
from plantsim.devices.faults.stages import Image, Stage

# These cross the link with the outputs. No signal has a space in its name.
ALARMS, TIME = "alarms sent", "sent at"
MAX_HELD = 10_000  # alarms behind a faulty link; later ones never reach the controller


class Wiring:
    def __init__(self, rig: Rig) -> None:
        self._rig, self._board = rig, rig.board
        self._link_in: list[Stage] = []
        self._link_out: list[Stage] = []
        self._wires_in: list[Stage] = []
        self._wires_out: list[Stage] = []
        self._switches: dict[str, list[Stage]] = {}
        self._inputs: dict[str, None] = {}  # those that pass any stage
        self._outputs: dict[str, None] = {}
        self.held_alarms: list[Event] = []  # that the link has yet to deliver
        self._sent = self._arrived = self._delivered = 0  # alarms
        self._answered_at = 0.0

    @property
    def answer_time(self) -> float:
        """When the outputs that controllers see now were sent."""
        return self._answered_at if self._link_out else self._rig.time

    def at_device(self) -> Image:
        """The signals that a device has otherwise than the other end of its wire, as the device has them."""
        board, switches = self._board, self._rig.switches
        both = board.at_device | {name: switches[name].sensed for name in self._switches}
        far = board.values | {name: value for name, value in board.behind.items() if name in board.outputs}
        return {name: value for name, value in both.items() if value != far[name]}

    def entering(self, names: Iterable[str]) -> Image:
        """What a further stage on these signals' wires gets now."""
        board, switches = self._board, self._rig.switches
        return {
            name: switches[name].level
            if name in switches
            else board.misread.get(name, board.at_device.get(name, self._far(name)))
            for name in names
        }

    def _far(self, name: str) -> Value:
        board = self._board
        return board.values[name] if name in board.inputs else board.behind.get(name, board.values[name])

    def link_images(self) -> tuple[Image, Image]:
        """What leaves the link now, at the plant's end and at the controller's. An operator's hand needs no link."""
        board = self._board
        now = board.values | board.behind | (self._link_in[-1].shown if self._link_in else {})
        written = {name: now[name] for name, signal in board.inputs.items() if not signal.by_hand}
        return written, {name: now[name] for name in board.outputs} | {ALARMS: self._arrived, TIME: self.answer_time}

    def add(self, stage: Stage) -> None:
        self._wire_of(stage).append(stage)
        self._rewire()

    def remove(self, stage: Stage) -> None:
        self._wire_of(stage).remove(stage)
        self._rewire()

    def add_link(self, inwards: Stage, outwards: Stage) -> None:
        self._link_in.append(inwards)
        self._link_out.append(outwards)
        self._rewire()

    def remove_link(self, inwards: Stage, outwards: Stage) -> None:
        self._link_in.remove(inwards)
        self._link_out.remove(outwards)
        self._rewire()

    def _wire_of(self, stage: Stage) -> list[Stage]:
        name = next(iter(stage.shown))
        if name in self._rig.switches:
            return self._switches.setdefault(name, [])
        return self._wires_in if name in self._board.inputs else self._wires_out

    def _rewire(self) -> None:
        board = self._board
        for name, stages in list(self._switches.items()):
            self._rig.switches[name].lead_through(partial(self._pass_switch, name) if stages else None)
            if not stages:
                del self._switches[name]
        inputs, outputs = _names(self._link_in, self._wires_in), _names(self._link_out, self._wires_out)
        for name in self._inputs | inputs:
            board.inputs[name].lead_through(self._overwrite if name in inputs else None)
        for name in self._outputs | outputs:
            board.outputs[name].detach(name in outputs)
        self._inputs, self._outputs = inputs, outputs
        self.send_outputs()

    def _pass_switch(self, name: str, level: bool) -> bool:
        image: Image = {name: level}
        for stage in self._switches[name]:
            stage(image, self._rig.steps)
        return bool(image[name])

    def _overwrite(self, name: str, value: Value) -> bool:
        wires = () if name in self._board.behind else self._wires_in  # they carry the forced value
        kept = [stage.overwrite(name, value) for stage in (*self._link_in, *wires) if name in stage.shown]
        return all(kept)

    def send_inputs(self) -> None:
        """At the start of a cycle."""
        board, now = self._board, self._rig.steps
        image = {name: board.behind.get(name, board.values[name]) for name in self._inputs}
        for stage in self._link_in:
            stage(image, now)
        image |= {name: board.values[name] for name in board.behind if name in image}
        for stage in self._wires_in:
            stage(image, now)
        for name, value in image.items():
            if value != board.at_device[name]:
                board.inputs[name].receive(value)

    def send_outputs(self, alarms: Sequence[Event] = ()) -> None:
        """At the end of a cycle."""
        board, now = self._board, self._rig.steps
        alarms = alarms[: MAX_HELD - len(self.held_alarms)]
        self.held_alarms += alarms
        self._sent += len(alarms)
        image = {name: board.at_device[name] for name in self._outputs}
        image[ALARMS], image[TIME] = self._sent, self._rig.time
        for stage in self._wires_out:
            stage(image, now)
        board.misread = {name: image[name] for name in _names(self._wires_out) if image[name] != board.at_device[name]}
        for stage in self._link_out:
            stage(image, now)
        self._arrived, self._answered_at = int(image.pop(ALARMS)), image.pop(TIME)
        for name in board.behind.keys() & image.keys():
            board.behind[name] = image.pop(name)
        board.values.update(image)
        board.written += image

    def deliver_alarms(self) -> list[Event]:
        count = max(self._arrived - self._delivered, 0)
        self._delivered += count
        arrived = self.held_alarms[:count]
        del self.held_alarms[:count]
        return arrived


def _names(*chains: Iterable[Stage]) -> dict[str, None]:
    return {name: None for chain in chains for stage in chain for name in stage.shown if name not in (ALARMS, TIME)}
