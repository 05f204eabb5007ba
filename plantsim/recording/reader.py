"""An open recording. Nothing here needs an engine."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

from cnc_bridge.errors import InputError, printable
from cnc_bridge.plant import Event, Value
from cnc_bridge.wording import first_few
from plantsim.cutting.deviation.chart import Chart
from plantsim.recording.cursor import Cursor
from plantsim.recording.format import FILE_NAME, Channel, Flag, Kind, Message, parse, unpack
from plantsim.recording.forms import FormReader
from plantsim.recording.interventions import decode_intervention
from plantsim.recording.state import State, checked_values
from plantsim.recording.store import Store
from plantsim.recording.sweeps import SweepReader
from plantsim.snapshots.actions import Force, Inject, Intervention
from plantsim.snapshots.codec import DecodeError, Fields
from plantsim.snapshots.codec.milling import decode_chart
from plantsim.snapshots.faults import Fault
from plantsim.snapshots.snapshot import Snapshot
from plantsim.snapshots.source import Alarm

Action = Mapping[str, Value] | Literal["halt", "reset"] | Intervention

_NAMED = 5  # forced signals in the notice
_ACTING = frozenset((Channel.CONTROLLER, Channel.INTERVENTIONS))


@dataclass(frozen=True)
class Cycle:
    actions: tuple[Action, ...]  # since the cycle before, in order
    snapshot: Snapshot  # at its end, without contacts
    alarms: tuple[Event, ...]  # the plant's own
    after_gap: bool  # whether cycles and actions are missing before it


def open_recording(path: str | PathLike[str]) -> "Recording":
    """A recording, or the `--out` folder that holds one. Every byte is checked; raises InputError."""
    path = Path(path)
    if os.path.isdir(path):
        if not os.path.lexists(path / FILE_NAME):
            raise InputError(f"this folder holds no {FILE_NAME}", path)
        path /= FILE_NAME
    return Recording(path)


class Recording:
    """For one thread at a time. Content that makes no sense raises InputError when it is reached."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.store = Store(path)
        self.layout = self.store.layout
        self.release = self.store.scan.release  # of the plantsim that wrote it
        self._forms, self._sweeps = FormReader(self.store.shapes), SweepReader(self.store)
        self._deviation: Chart | None = None
        self.growing = self.store.scan.growing
        self.forced: dict[str, None] = {}  # the signals that were forced at any time
        self.faults: dict[Fault, None] = {}  # those that were active at any time
        self._searched = 0  # blocks
        try:
            self.refresh()  # its run may have ended during the first scan
        except BaseException:
            self.close()
            raise

    def refresh(self) -> None:
        """Take in what its run has written since."""
        held = self.store.scan.growing
        self.store.refresh()
        self.growing = held and not self.complete
        for _, action in self.interventions(self._searched):
            if isinstance(action, Force):
                self.forced[action.signal] = None
            elif isinstance(action, Inject):
                self.faults[action.fault] = None
        self._searched = len(self.store.flags)

    @property
    def complete(self) -> bool:
        return self.store.scan.complete

    @property
    def cut_off(self) -> bool:
        return not (self.complete or self.growing)

    @property
    def end(self) -> float:
        """In elapsed seconds, which run on through a reset."""
        return self.store.pace.seconds(self.store.lasts[-1])

    @property
    def gaps(self) -> list[tuple[float, float]]:
        """The recorded times on either side of each."""
        return [(self.store.pace.seconds(start), self.store.pace.seconds(end)) for start, end in self.store.gaps]

    @property
    def notice(self) -> str:
        """What a user must be told of it, if anything."""
        notes = []
        if self.growing:
            notes.append("the recording is still being written")
        elif self.cut_off:
            notes.append(f"the recording is cut off after {self.end:.10g} s")
        if count := len(self.store.gaps):
            start, end = (f"{self.store.pace.seconds(cycle):.10g}" for cycle in self.store.gaps[0])
            many = "a gap," if count == 1 else f"{count} gaps, the first"
            notes.append(f"{'it' if notes else 'the recording'} has {many} from {start} to {end} s")
        if self.forced:
            notes.append(f"signals were forced in this run: {first_few(self.forced, _NAMED)}")
        if self.faults:
            notes.append(printable(f"this run had faults: {first_few(map(str, self.faults), _NAMED)}"))
        return "; ".join(notes)

    @property
    def result(self) -> dict[str, Any] | None:
        """As `--json` printed it. None if the run did not get that far."""
        if Kind.RESULT not in self.store.attachments:
            return None
        with self.store.attachment(Kind.RESULT) as data:
            if not isinstance(result := parse(data), dict):
                raise DecodeError("it is not a map")
            return result

    def belongs_to(self, result: Mapping[str, Any]) -> bool:
        """Where a run could not be recorded, the file at its path is an older run's."""
        stored = self.result or {}
        return all(stored.get(key) == result[key] for key in ("trace", "wall_s"))

    def origin(self) -> object:
        """What the plant can be built from again, unchecked."""
        if Kind.RECIPE not in self.store.attachments:
            return None
        with self.store.attachment(Kind.RECIPE) as data:
            return unpack(data)

    def notes(self) -> object:
        """What the report shows beside the result, unchecked."""
        if Kind.NOTES not in self.store.attachments:
            return None
        with self.store.attachment(Kind.NOTES) as data:
            return unpack(data)

    def deviation(self) -> Chart | None:
        """Of the finished part from its target, if the run had one."""
        if self._deviation is None and Kind.DEVIATION in self.store.attachments:
            with self.store.attachment(Kind.DEVIATION) as data:
                self._deviation = decode_chart(Fields(unpack(data), "deviation"))
        return self._deviation

    def inspected(self, last: Snapshot) -> Snapshot:
        """The last cycle's snapshot, with the last cut and the deviation, which come only with the inspection."""
        if not (self.complete and last.sweeps):
            return last
        return replace(last, sweeps=replace(last.sweeps, count=last.sweeps.log.count), deviation=self.deviation())

    def cursor(self) -> Cursor:
        return Cursor(self.store, self._forms, self._sweeps)

    def alarms(self, first_block: int = 0) -> Iterator[Alarm]:
        """In the order in which they were recorded."""
        store = self.store
        for block in range(first_block, len(store.flags)):
            if store.flags[block] & Flag.ALARMS:
                with store.reading(block):
                    found = [_alarm(message)[0] for message in store.messages(block, Channel.ALARMS)]
                yield from found

    def interventions(self, first_block: int = 0) -> Iterator[tuple[float, Intervention | None]]:
        """Each with its elapsed time. None is one that a later release has added."""
        store = self.store
        for block in range(first_block, len(store.flags)):
            if store.flags[block] & Flag.INTERVENTIONS:
                with store.reading(block):
                    messages = store.messages(block, Channel.INTERVENTIONS)
                    found = [(message.time / 1e9, decode_intervention(message.data)) for message in messages]
                yield from found

    def cycles(self) -> Iterator[Cycle]:
        """Every recorded cycle, after the state at 0, which has no actions."""
        store, state = self.store, State(self.store, self._forms, self._sweeps)
        actions: list[Action] = []
        before = -1
        for block, (first, last) in enumerate(zip(store.firsts, store.lasts, strict=True)):
            with store.reading(block):
                messages, index = store.messages(block), 0
                for cycle in range(first, last + 1):
                    until = store.pace.nanoseconds(cycle)
                    alarms = []
                    later: list[Action] = []  # they come after this cycle
                    while index < len(messages) and (message := messages[index]).time <= until:
                        index += 1
                        state.apply(message)
                        if message.channel in _ACTING:
                            (later if message.time == until else actions).extend(decode_actions([message]))
                        elif message.channel == Channel.ALARMS:
                            alarms.append(_alarm(message))
                    snapshot = state.snapshot(cycle)
                    own = tuple(each.event for each, plant in alarms if plant and each.elapsed == snapshot.elapsed)
                    yield Cycle(tuple(actions), snapshot, own, cycle > before + 1)
                    actions, before = later, cycle
                actions += decode_actions(messages[index:])

    def close(self) -> None:
        self.store.scan.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _alarm(message: Message) -> tuple[Alarm, bool]:
    """And whether it is the plant's own."""
    fields = Fields(parse(message.data), "alarm")
    event = Event(fields.number("time"), fields.text("kind"), fields.text("message"), fields.texts("nodes"))
    return Alarm(fields.number("elapsed"), event), fields.flag("plant")


def decode_actions(messages: Iterable[Message]) -> Iterator[Action]:
    for message in messages:
        if message.channel == Channel.CONTROLLER:
            yield decode_action(message)
        elif message.channel == Channel.INTERVENTIONS and (intervention := decode_intervention(message.data)):
            yield intervention


def decode_action(message: Message) -> Action:
    fields = Fields(parse(message.data), "controller")
    action = fields.choice("action", ("set", "halt", "reset"))
    if action == "set":
        return checked_values({name: fields.raw("values")[name] for name in fields.map("values").names()})
    return "halt" if action == "halt" else "reset"
