"""What is known of a plant, and the messages that say it."""

import asyncio
import secrets
import time
from collections import deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from math import isfinite
from typing import Any, Literal

from cnc_bridge.adapters.mqtt.topics import VERSION, Post, Topics, level, to_json
from cnc_bridge.plant import Event, Value
from cnc_bridge.signals import SignalTable

MAX_UNSENT = 10_000  # alarms
STALLED_AFTER = 2.0  # s
_LISTED = 100  # alarms in the retained list
_STATUS_LASTS = 15  # s, so that a broker with persistence does not bring back the `online` of a dead run

State = Literal["online", "stalled", "offline", "ended"]


@dataclass(frozen=True)
class Reading:
    elapsed: float
    time: float
    values: Mapping[str, Value]
    forced: Collection[str]
    message: str = ""
    faults: Sequence[str] = ()


class Telemetry:
    """Only the newest reading is kept, so memory does not depend on the broker."""

    def __init__(
        self, topics: Topics, name: str, table: SignalTable, writable: Collection[str], reading: Reading
    ) -> None:
        self.topics, self._name, self.table, self.writable = topics, name, table, writable
        self.run = secrets.token_hex(6)
        self.urgent = asyncio.Event()  # an alarm or the end waits
        self.ended = asyncio.Event()
        self._started = _now()
        self._levels = {signal: level(signal) for signal in reading.values}
        self._told: dict[str, tuple[Value, bool]] = {}
        self._unsent: deque[dict[str, Any]] = deque()
        self._latest: deque[dict[str, Any]] = deque(maxlen=_LISTED)
        self._dropped: tuple[int, dict[str, Any]] = 0, {}  # how many, and the last of them
        self._end: tuple[State, str, bool | None] | None = None
        self.alarm_count = 0
        self.read(reading)

    def read(self, reading: Reading) -> None:
        self.reading, self._heard, self._read_at = reading, time.monotonic(), _now()

    def alarm(self, event: Event, elapsed: float) -> None:
        """The oldest are kept, because the first alarm is the cause of the rest."""
        self.alarm_count += 1
        alarm = {"number": self.alarm_count, **asdict(event), "elapsed": elapsed, "at": _now(), "run": self.run}
        self._latest.append(alarm)
        if self._dropped[0] or len(self._unsent) >= MAX_UNSENT:
            self._dropped = self._dropped[0] + 1, alarm
        else:
            self._unsent.append(alarm)
        self.urgent.set()

    def end(self, message: str, ok: bool | None) -> None:
        """A run that has come to no verdict is `offline`."""
        self._end = "offline" if ok is None else "ended", message, ok
        self.ended.set()
        self.urgent.set()

    @property
    def over(self) -> bool:
        return self._end is not None

    @property
    def state(self) -> State:
        if self._end:
            return self._end[0]
        return "stalled" if time.monotonic() - self._heard > STALLED_AFTER else "online"

    @property
    def unsent(self) -> int:
        return len(self._unsent) + self._dropped[0]

    @property
    def signal_topics(self) -> set[str]:
        return {self.topics.signal + each for each in self._levels.values()}

    def status(self) -> Post:
        state, message, ok = self._end or (self.state, self.reading.message, None)
        if state == "stalled":
            message = "The plant does not answer"
        data = self._status(state, message) | self._stamp() | {"at": _now(), "faults": list(self.reading.faults)}
        data |= {} if ok is None else {"ok": ok}
        return Post(self.topics.status, to_json(data), expiry=None if self._end else _STATUS_LASTS)

    def will(self) -> Post:
        return Post(self.topics.status, to_json(self._status("offline", "The broker has lost the plant")))

    def signal_list(self) -> Post:
        """A new connection starts with it, and then gets every value again."""
        self._told = {}
        lists = self.table.describe()
        for entry in (*lists["inputs"], *lists["outputs"]):
            signal = entry.get("alias_of", entry["name"])
            entry["topic"] = self.topics.signal + self._levels[signal]
            if signal in self.writable:
                entry["set"] = self.topics.set + level(entry["name"])
            for limit in {"minimum", "maximum"} & entry.keys():
                if not isfinite(entry[limit]):
                    del entry[limit]
        return Post(self.topics.signals, to_json({"run": self.run, **lists}))

    def changed_signals(self) -> list[Post]:
        reading, stamp, posts = self.reading, self._stamp(), []
        for name, value in reading.values.items():
            if self._told.get(name) != (now := (value, name in reading.forced)):
                self._told[name] = now
                data = {"value": value, "forced": now[1], **stamp}
                posts.append(Post(self.topics.signal + self._levels[name], to_json(data)))
        return posts

    def whole_state(self) -> Post:
        data = {"values": dict(self.reading.values), "forced": sorted(self.reading.forced), **self._stamp()}
        return Post(self.topics.state, to_json(data))

    def alarm_list(self) -> Post:
        data = {"run": self.run, "count": self.alarm_count, "latest": list(self._latest)}
        return Post(self.topics.alarms, to_json(data))

    def next_alarms(self, most: int) -> list[Post]:
        """They stay until `delivered`, so that a connection that breaks loses none."""
        lost, last = self._dropped
        if lost and len(self._unsent) < MAX_UNSENT:
            message = f"{lost} alarms up to this number are lost, as the broker did not take them in time"
            self._unsent.append(last | {"kind": "events_lost", "message": message, "nodes": [], "lost": lost})
            self._dropped = 0, {}
        return [Post(self.topics.alarm, to_json(alarm), retain=False) for alarm in islice(self._unsent, most)]

    def delivered(self, alarms: Sequence[Post]) -> None:
        for _ in alarms:
            self._unsent.popleft()

    def _status(self, state: State, message: str) -> dict[str, Any]:
        about = {"plant": self._name, "run": self.run, "started": self._started, "version": VERSION}
        return {"state": state, "message": message, **about}

    def _stamp(self) -> dict[str, Any]:
        times = {"time": round(self.reading.time, 9), "elapsed": round(self.reading.elapsed, 9)}
        return times | {"at": self._read_at, "run": self.run}


def _now() -> int:
    """Milliseconds since 1970, which is what JavaScript and Grafana take."""
    return time.time_ns() // 1_000_000
