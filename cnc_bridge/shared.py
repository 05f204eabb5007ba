"""One plant between a controller and its peers."""

import inspect
from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from cnc_bridge.inbox import Inbox
from cnc_bridge.ownership import Ownership, Party
from cnc_bridge.plant import Event, Plant, SignalInfo, Value
from cnc_bridge.protocol import Message
from cnc_bridge.session import time_told
from cnc_bridge.signals import SignalTable

_MAX_DEPARTED = 64  # peers whose last writes still wait for a cycle


class SharedPlant:
    """The `Plant` that the controller and the clock see: its cycles take the peers' writes along."""

    def __init__(self, plant: Plant, owners: Mapping[str, Iterable[str]]) -> None:
        self.plant = plant
        self.signals = SignalTable(plant.inputs, plant.outputs, plant.aliases)
        self.ownership = Ownership(self.signals, owners)
        self.controller: Party | None = None
        self.inboxes: dict[Party, Inbox] = {}
        self.resets = 0
        self.listeners: list[Callable[[Sequence[Event]], None]] = []  # told whenever something may have changed
        self._departed: deque[Inbox] = deque(maxlen=_MAX_DEPARTED)
        self._names = frozenset(signal.name for signal in plant.inputs)
        self._setpoints = frozenset(signal.name for signal in plant.inputs if signal.setpoint)

    @property
    def cycle(self) -> float:
        return self.plant.cycle

    @property
    def time(self) -> float:
        return self.plant.time

    @property
    def answer_time(self) -> float:
        """The time for a state. A plant with a faulty link gives that of its stale outputs."""
        return time_told(self.plant)

    @property
    def inputs(self) -> Sequence[SignalInfo]:
        return self.plant.inputs

    @property
    def outputs(self) -> Sequence[SignalInfo]:
        return self.plant.outputs

    @property
    def aliases(self) -> Mapping[str, str]:
        return self.plant.aliases

    @property
    def values(self) -> Mapping[str, Value]:
        return self.plant.values

    @property
    def forced(self) -> Mapping[str, Value]:
        return getattr(self.plant, "forced", {})

    @property
    def unforced(self) -> Mapping[str, Value]:
        return getattr(self.plant, "unforced", {})

    @property
    def faults(self) -> list[str]:
        return [*map(str, getattr(self.plant, "faults", ()))]

    @property
    def ease(self) -> Callable[[Collection[str]], None] | None:
        return getattr(self.plant, "ease", None)

    @property
    def alarm(self) -> Callable[[str, str], None] | None:
        return getattr(self.plant, "alarm", None)

    def describe(self) -> Message:
        """The signals with their meanings, which a controller is spared: its buffer may be small."""
        return self.signals.describe(getattr(self.plant, "meanings", None))

    def advance(self, changes: Mapping[str, Value]) -> Sequence[Event]:
        if not (self._departed or self.inboxes or self.listeners):
            return self.plant.advance(changes)
        stopping: set[str] = set()
        if written := self._take_writes(stopping):
            changes = written | dict(changes)
        events = self.plant.advance(changes)
        self.tell(events)
        self.stop(stopping)
        return events

    def halt(self) -> None:
        """Stop what is the controller's, and what is nobody's."""
        own = self.controller.inputs if self.controller else ()
        self._halt(frozenset(self.ownership.owners).difference(own))

    def reset(self) -> None:
        """Owners stay. Writes that were waiting were meant for the plant as it was."""
        self._departed.clear()
        for inbox in self.inboxes.values():
            inbox.batches.clear()
        self.plant.reset()
        self.resets += 1
        self.tell()

    def announce(self, event: Event) -> None:
        """Hand the peers an event that comes from no cycle."""
        self.tell((event,))

    def tell(self, events: Sequence[Event] = ()) -> None:
        for listener in self.listeners:
            listener(events)

    def stop(self, names: Collection[str]) -> None:
        """Stop only what these inputs drive."""
        if names:
            self._halt(self._names.difference(names))

    def add_peer(self, name: str, declared: Collection[str]) -> Party:
        party = self.ownership.enter(name, declared)
        self.inboxes[party] = Inbox(self._setpoints)
        return party

    def write(self, party: Party, changes: Mapping[str, Value]) -> None:
        unowned = self.ownership.check(party, changes)
        self.inboxes[party].put(changes, lambda name: self.unforced.get(name, self.values[name]))
        if unowned:
            self.ownership.claim(party, unowned)
            self.tell()

    def halt_peer(self, party: Party, release: bool, only: Collection[str] | None = None) -> None:
        """Its waiting writes were accepted, so they are still applied, and what they start is stopped again."""
        owned = frozenset(party.inputs if only is None else party.inputs.intersection(only))
        if batches := self.inboxes[party].batches:
            batches[-1].then_stop |= owned
        if release:
            self.ownership.release(party, keep=party.declared | (party.inputs - owned))
        self.stop(owned)

    def remove_peer(self, party: Party) -> None:
        self.halt_peer(party, release=False)
        self.ownership.release(party)
        if (inbox := self.inboxes.pop(party)).batches:
            self._departed.append(inbox)

    def _take_writes(self, stopping: set[str]) -> dict[str, Value]:
        changes: dict[str, Value] = {}
        waiting: list[tuple[Party | None, Inbox]] = [(None, inbox) for inbox in self._departed]
        for party, inbox in (*waiting, *self.inboxes.items()):
            if not inbox.batches:
                continue
            batch = inbox.batches.popleft()
            # What a peer has given up may have found a new owner since.
            others = set[str]().union(
                *(each.inputs for each in (self.controller, *self.inboxes) if each and each is not party)
            )
            changes |= {name: value for name, value in batch.changes.items() if name not in others}
            stopping |= batch.then_stop - others
            if party is None and not inbox.batches:
                self._departed.remove(inbox)
        return changes

    def _halt(self, spare: frozenset[str]) -> None:
        halt: Callable[..., Any] = self.plant.halt
        if spare and "spare" in inspect.signature(halt).parameters:
            halt(spare=spare)
        else:  # a plant that cannot stop in part stops as a whole
            halt()
        self.tell()
