"""Peers: connections beside the controller that read the state and write their own inputs, and never set the pace."""

import asyncio
from collections.abc import Callable, Sequence

from cnc_bridge import fields
from cnc_bridge.connection import Connection
from cnc_bridge.control import PATIENCE, Control
from cnc_bridge.journal import Journal
from cnc_bridge.ownership import CONTROLLER, Party, check_name
from cnc_bridge.plant import Event
from cnc_bridge.protocol import MAX_WAIT, BridgeError, Message
from cnc_bridge.session import welcome
from cnc_bridge.shared import SharedPlant

MAX_PEERS = 16
PEER_REQUESTS = ("write", "poll", "clock", "halt")
_REPORT_INTERVAL = 0.005  # s; a fast lockstep run must not pay for a report in every cycle

Act = Callable[[], Message | None]


class Member:
    """One peer. `check` refuses a request, or returns what carries it out."""

    def __init__(self, peers: "Peers", connection: Connection, party: Party, journal: Journal) -> None:
        self._peers, self._plant, self._journal = peers, peers.plant, journal
        self._loop = asyncio.get_running_loop()
        self._status: Message | None = None  # as last reported
        self._pending = 0  # likewise
        self._reported = -MAX_WAIT
        self._wake: asyncio.TimerHandle | None = None  # set while a poll waits
        self._woken = False
        self._watchdog: asyncio.TimerHandle | None = None
        self.connection, self.party = connection, party
        self.wants_clock = False

    def check(self, kind: str, request: Message) -> Act:
        plant, done = self._plant, {"type": "done", "seq": request.get("seq")}
        if kind == "poll":
            wait = fields.seconds(request, "wait", 0.0) or 0.0
            return lambda: self._poll(request.get("seq"), min(wait, MAX_WAIT))
        if kind == "write":
            changes = plant.signals.check_inputs(fields.changes(request))
            plant.write(self.party, changes)  # it only queues them, so all that it raises is a refusal
            return lambda: done
        if kind == "clock":
            run = fields.flag(request, "run", True)
            return _then(done, lambda: self.want_clock(run))
        release, patterns = fields.flag(request, "release", False), request.get("inputs")
        only = None if patterns is None else plant.signals.matching_inputs(patterns)
        return _then(done, lambda: plant.halt_peer(self.party, release, only))

    def want_clock(self, wanted: bool) -> None:
        self.wants_clock = wanted
        self._peers.count_wishes()

    def hear(self, events: Sequence[Event]) -> None:
        self._journal.note(self._plant.time, self._plant.values)
        if events:
            self._journal.add(events)
        if self._wake is not None and not self._woken and self._has_news():
            # On a timer, even if it is due: the controller gets its answer first.
            self._wake.cancel()
            self._woken = True
            self._wake = self._loop.call_at(self._reported + _REPORT_INTERVAL, self.connection.stop_holding)

    def guard(self, limit: float, tripped: bool = False) -> None:
        """Stop what the peer owns, once for each silence of `limit` seconds."""
        if self.connection.ended:
            return
        # A timer that is late was held up by the plant, which has not read the peer's requests in that time either.
        late = max(0.0, self._loop.time() - self._watchdog.when()) if self._watchdog else 0.0
        silence = self.connection.silence - late
        if silence >= limit and not tripped and self.party.inputs:
            try:
                self._plant.halt_peer(self.party, release=False)
                text = f"{self.party.name!r} has been silent for {limit:g} s, and what it owns is stopped"
                self._peers.control.raise_watchdog(Event(self._plant.time, "watchdog", text))
            except BaseException as error:
                self._peers.fail(error)
                return
        tripped = silence >= limit
        self._watchdog = self._loop.call_later(
            limit / 2 if tripped else limit - self.connection.silence, self.guard, limit, tripped
        )

    def close(self) -> None:
        for timer in (self._wake, self._watchdog):
            if timer is not None:
                timer.cancel()

    def _has_news(self) -> bool:
        applied = self._pending and not self._plant.inboxes[self.party].batches
        return bool(self._journal.has_news or applied or self._peers.control.status() != self._status)

    def _poll(self, seq: object, wait: float) -> Message | None:
        if not wait:
            return self._report(seq)
        self.connection.hold(lambda: self._report(seq))
        self._wake, self._woken = self._loop.call_later(wait, self.connection.stop_holding), False
        self.hear(())
        return None

    def _report(self, seq: object) -> Message:
        if self._wake is not None:
            self._wake.cancel()
            self._wake = None
        self._status, self._reported = self._peers.control.status(), self._loop.time()
        self._pending = len(self._plant.inboxes[self.party].batches)
        news = self._journal.take(self._plant.time, self._plant.values)
        return {"type": "report", "seq": seq, **news, "pending": self._pending, **self._status}


class Peers:
    """The peers of one server."""

    def __init__(self, plant: SharedPlant, control: Control, fail: Callable[[BaseException], None]) -> None:
        self.plant, self.control, self.fail = plant, control, fail
        self.members: dict[Connection, Member] = {}

    def check_join(self, connection: Connection, request: Message) -> Act:
        fields.check_version(request)
        plant, name = self.plant, check_name(request.get("name"))
        if name == CONTROLLER:
            raise BridgeError("bad_message", f"a peer cannot be named {CONTROLLER!r}")
        asked = request.get("subscribe")
        everything = [signal.name for signal in (*plant.inputs, *plant.outputs)]
        subscription = plant.signals.subscription(everything if asked is None else asked)
        clock, limit = fields.flag(request, "clock", False), fields.seconds(request, "watchdog", 0.0)
        rival = self._rival(name)
        inputs = plant.signals.matching_inputs(request.get("inputs"))
        plant.ownership.check_entry(name, inputs, rival.party if rival else None, controls=False)

        def join() -> Message:
            if rival is not None:
                text = f"another peer took this one's place after {PATIENCE:g} s of silence"
                rival.connection.hang_up(BridgeError("displaced", text))
            journal = Journal(subscription, plant.values)
            journal.note(plant.time, plant.values)
            member = self.members[connection] = Member(self, connection, plant.add_peer(name, inputs), journal)
            plant.listeners.append(member.hear)
            member.want_clock(clock)
            if limit:
                asyncio.get_running_loop().call_soon(member.guard, max(limit, plant.cycle))  # once the welcome is out
            return welcome(plant, plant.describe()) | {"owners": plant.ownership.owners}

        return join

    def leave(self, connection: Connection, plant_works: bool) -> None:
        member = self.members.pop(connection)
        member.close()
        self.plant.listeners.remove(member.hear)
        if plant_works:
            self.plant.remove_peer(member.party)
            self.count_wishes()

    def count_wishes(self) -> None:
        self.control.want_clock(any(member.wants_clock for member in self.members.values()))

    def _rival(self, name: str) -> Member | None:
        """The silent peer that must give way, if there is no room beside it."""
        if self.plant.controller is not None and self.plant.controller.name == name:
            raise BridgeError("busy", f"the controller has the name {name!r} already")
        members = self.members.values()
        rival = next((member for member in members if member.party.name == name), None)
        refusal = BridgeError("busy", f"a peer named {name!r} is connected already")
        if rival is None and len(members) >= MAX_PEERS:
            rival = max(members, key=lambda member: member.connection.silence)
            refusal = BridgeError("too_many_peers", f"the plant takes {MAX_PEERS} peers at a time")
        if rival is not None and rival.connection.silence < PATIENCE:
            raise refusal
        return rival


def _then(reply: Message, deed: Callable[[], None]) -> Act:
    def act() -> Message:
        deed()
        return reply

    return act
