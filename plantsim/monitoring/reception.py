"""Pieces a plant together from what a broker delivers, which may be old, incomplete, or not the plant's at all."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from math import inf

from cnc_bridge.adapters.mqtt.topics import Topics, json_object
from cnc_bridge.errors import printable
from cnc_bridge.plant import Event
from plantsim.live.alarms import LATEST, decode_alarm, encode_alarm
from plantsim.live.remote import SILENT_AFTER
from plantsim.monitoring.curves import Curves
from plantsim.monitoring.packing import unpack
from plantsim.snapshots.codec import Changes, DecodeError, Fields, Plain, decode_layout
from plantsim.snapshots.snapshot import Snapshot
from plantsim.snapshots.source import Alarm

CATCHING_UP = "Catching up with the plant"

_MAX_CHANGES = 1_000_000  # of signals, that wait for the window
_DRIFT = 1e-3  # by which two machines' clocks may differ in pace


class Run:
    """One run of one plant. Its snapshot is always one that the plant has had."""

    def __init__(self, opening: Fields, clock: Callable[[], float]) -> None:
        self.name, self.title, self.layout = opening.text("run"), opening.text("title"), opening.raw("layout")
        layout = decode_layout(self.layout)
        self._changes, self._clock = Changes(layout), clock
        self._curves = Curves(len(layout.inputs) + len(layout.outputs), _MAX_CHANGES)
        self._alarms: deque[Alarm] = deque(maxlen=LATEST)
        self._number, self._alarm_number = -1, 0
        self._told: Snapshot | None = None
        self._offset, self._sent = inf, -inf  # the least that our clock has been ahead of the sender's, and as of when
        self._status = ""
        self.snapshot: Snapshot | None = None
        self.ended = False
        self.announced = -1  # the number of the newest update, whether it could be applied or not
        self.heard = -inf  # when that was sent, by our clock

    @property
    def behind(self) -> bool:
        return self._number < self.announced

    def take_key(self, key: Fields) -> None:
        if (number := key.count("number")) > self._number:
            self._advance(key, self._changes.apply(None, key.raw("changes")), self._curves.resume)
        if number == self._number and (key.flag("ended") or self.announced < 0):
            self._status, self.ended = key.text("status"), key.flag("ended")

    def take_update(self, update: Fields) -> None:
        number, sent = update.count("number"), update.number("sent")
        if sent <= self._sent:
            return
        self._offset = min(self._clock() - sent, self._offset + _DRIFT * (sent - self._sent))
        self._sent, self.heard, self.announced = sent, sent + self._offset, number
        if self.snapshot and number == self._number + 1 and "changes" in update:
            self._advance(update, self._changes.apply(self.snapshot, update.raw("changes")), self._curves.add)
        if number == self._number:
            self._status, self.ended = update.text("status"), update.flag("ended")

    def _advance(self, message: Fields, snapshot: Snapshot, plot: Callable[[Fields], None]) -> None:
        """All or nothing."""
        if self.snapshot and snapshot.elapsed < self.snapshot.elapsed:
            raise message.error("goes back in time")
        alarms = [(each.count("number"), decode_alarm(each)) for each in message.maps("alarms")]
        known = message.number("known", 0)
        if "signals" in message:
            plot(message.map("signals"))
        self._curves.reach(known)
        self.snapshot, self._number = snapshot, message.count("number")
        for number, alarm in alarms:
            if (missed := number - self._alarm_number - 1) > 0:
                lost = Event(alarm.event.time, "events_lost", f"{missed} alarms before this are not shown")
                self._alarms.append(Alarm(alarm.elapsed, lost))
            if missed >= 0:
                self._alarms.append(alarm)
                self._alarm_number = number

    def update(self) -> Plain:
        """What is new since the last call, as a plant would tell a watcher."""
        assert self.snapshot
        update: Plain = {"type": "update", "status": self._status, "ended": self.ended}
        if self.snapshot is not self._told:
            update["changes"], self._told = self._changes.between(self._told, self.snapshot), self.snapshot
        alarms = [encode_alarm(self._alarms.popleft()) for _ in range(len(self._alarms))]
        return update | {"signals": self._curves.take(), "alarms": alarms}


class Reception:
    def __init__(self, topics: Topics, clock: Callable[[], float] = time.monotonic) -> None:
        self._topics, self._clock = topics, clock
        self.run: Run | None = None
        self.settled = False  # the viewer shows that run, and cannot change to another
        self.status: Plain = {}
        self.outage = ""
        self.damage = ""  # the last thing that could not be read

    def hear(self, topic: str, payload: bytes, retained: bool) -> None:
        topics = self._topics
        try:
            if topic == topics.status:
                self.status = json_object(payload)
            elif topic == topics.layout and payload and not self.settled:
                opening = unpack(payload, "the layout")
                if not self.run or opening.text("run") != self.run.name:
                    self.run = Run(opening, self._clock)
            elif topic == topics.key and payload and self.run:
                if (key := unpack(payload, "a key")).text("run") == self.run.name:
                    self.run.take_key(key)
            elif topic == topics.update and not retained and self.run:
                with suppress(DecodeError):  # it is as good as lost, and the next one shows that
                    if (update := unpack(payload, "an update")).text("run") == self.run.name:
                        self.run.take_update(update)
        except DecodeError as error:
            self.damage = str(error)

    @property
    def expects_more(self) -> bool:
        """Whether the status says that the plant is there."""
        return self.status.get("state") == "online"

    def trouble(self) -> str:
        """Why the snapshot is not live, if it is not. Nothing that is retained can make it so."""
        run, state = self.run, self.status.get("state")
        assert run
        if run.ended:
            return "" if run.announced >= 0 else "This run had ended before the viewer came"
        if self.outage:
            return f"The broker is lost: {self.outage}"
        silence = self._clock() - run.heard
        if self.status.get("run") != run.name:
            if state and silence > SILENT_AFTER:
                return "Another run has taken this one's place; open the viewer again to follow it"
        elif state in ("offline", "stalled"):
            return printable(str(self.status.get("message"))[:300])
        if silence > SILENT_AFTER:
            return f"No word from the plant for {silence:.0f} s" if silence < inf else "No word from the plant"
        return CATCHING_UP if run.behind else ""
