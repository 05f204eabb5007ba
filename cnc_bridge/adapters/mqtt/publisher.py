"""Keeps a broker told of a plant, through whatever happens to the broker."""

import asyncio
import random
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from cnc_bridge.adapters.mqtt.broker import Broker
from cnc_bridge.adapters.mqtt.connection import Connection, Outage, Refusal, connected
from cnc_bridge.adapters.mqtt.telemetry import Telemetry
from cnc_bridge.adapters.mqtt.topics import Post, json_object
from cnc_bridge.adapters.mqtt.writes import Writes
from cnc_bridge.errors import InputError, printable

HEARTBEAT = 1.0  # s between messages on `status`, and the least between those on `state` and `alarms`

_PROBE = 3 * HEARTBEAT  # to tell another run that is online from one that only left word that it was
_RETRY = (0.1, 2.0)  # s, at first and at most
_STEADY = 10.0  # s of publishing after which the next outage is news again
_LARGEST_INCOMING = 1 << 17  # bytes
_MAX_LEFTOVERS = 100_000


class Picture(Protocol):
    """The viewer's topics."""

    bulk: int  # bytes of the largest message, as far as that is known beforehand

    def opening(self) -> list[Post]:
        """What a new connection starts with."""

    def news(self, last: bool) -> list[Post]:
        """What is due now."""


class Publisher:
    def __init__(
        self, broker: Broker, rate: float, telemetry: Telemetry, writes: Writes, picture: Picture | None
    ) -> None:
        self._broker, self._period = broker, 1 / rate
        self._telemetry, self._topics, self._writes, self._picture = telemetry, telemetry.topics, writes, picture
        self._ours = telemetry.signal_topics
        self._leftovers: set[str] = set()
        self._claimed = False  # the retained status says that another run is online
        self._rival: str | None = None  # the plant of another run that has been heard
        self._online_since: float | None = None

    async def run(self, ready: Callable[[], None], warn: Callable[[str], None]) -> bool:
        """Until the plant's end, and says whether the broker was told of that.

        A refusal of the first attempt is an InputError. Any other outcome of it is followed by `ready`.
        """
        first, warned, delay = True, set[object](), _RETRY[0]

        def settle() -> None:
            nonlocal first
            if first:
                first = False
                ready()

        while True:
            last = self._telemetry.over
            try:
                await self._attend(settle)
                return True
            except Outage as outage:
                if first and isinstance(outage, Refusal):
                    raise InputError(f"cannot publish to {self._broker}: {outage}") from None
                if self._online_since is not None and time.monotonic() - self._online_since > _STEADY:
                    warned, delay = set(), _RETRY[0]
                if (kind := str(outage) if isinstance(outage, Refusal) else Outage) not in warned:
                    warned.add(kind)
                    warn(f"cannot publish to {self._broker}: {outage}; the plant runs on, and MQTT resumes when it can")
            self._online_since = None
            settle()
            self._writes.lose_broker()
            if last:
                return False
            with suppress(TimeoutError):  # at random, so that of two rivals one comes first
                await asyncio.wait_for(self._telemetry.ended.wait(), delay * random.uniform(0.5, 1))
            delay = min(2 * delay, _RETRY[1])

    async def _attend(self, settle: Callable[[], None]) -> None:
        telemetry = self._telemetry
        self._leftovers, self._claimed, self._rival = set(), False, None
        name = f"plantsim{telemetry.run}"  # the same each time, so that the broker drops a connection that hangs
        will, bulk = telemetry.will(), self._picture.bulk if self._picture else 0
        async with connected(self._broker, name, self._hear, will, _LARGEST_INCOMING, bulk) as connection:
            await self._look_around(connection)
            await connection.subscribe(self._topics.set + "+", as_published=True)
            await connection.publish(self._opening())
            self._online_since = time.monotonic()
            settle()
            await self._keep_up(connection)
            await connection.leave()

    async def _look_around(self, connection: Connection) -> None:
        await connection.subscribe(self._topics.status)
        await connection.subscribe(self._topics.signal + "+")
        await connection.unsubscribe(self._topics.signal + "+")
        until = time.monotonic() + _PROBE
        while self._claimed and self._rival is None and time.monotonic() < until:
            await connection.pause(0.05)
        await self._give_way(connection)

    async def _give_way(self, connection: Connection) -> None:
        """Two that publish at once both hear the other and go. The first to come back writes everything anew."""
        if self._rival is not None:
            await connection.leave()
            raise Refusal(f"another run, of the plant {self._rival!r}, publishes there; give each its own prefix")

    def _opening(self) -> list[Post]:
        """The status comes last: when it says `online`, all that is retained is of this run."""
        telemetry, topics = self._telemetry, self._topics
        posts = [Post(topic, b"") for topic in sorted(self._leftovers)]
        posts += [telemetry.signal_list(), *telemetry.changed_signals(), telemetry.whole_state()]
        posts += self._picture.opening() if self._picture else [Post(topics.layout, b""), Post(topics.key, b"")]
        return [*posts, telemetry.alarm_list(), *([] if telemetry.over else [telemetry.status()])]

    async def _keep_up(self, connection: Connection) -> None:
        telemetry = self._telemetry
        began = time.monotonic()
        signals_due, state_due, beat_due = began + self._period, began + max(self._period, HEARTBEAT), began + HEARTBEAT
        stated, listed = None, 0
        while True:
            await self._give_way(connection)
            telemetry.urgent.clear()
            alarms = telemetry.next_alarms(100)
            now, last = time.monotonic(), telemetry.over and telemetry.unsent == len(alarms)
            posts = [*alarms, *self._writes.answers()]
            if last or now >= signals_due:
                posts += telemetry.changed_signals()
                signals_due = now + self._period
            if self._picture and telemetry.state != "stalled":
                posts += self._picture.news(last)
            if last or (now >= state_due and stated != telemetry.reading):
                posts.append(telemetry.whole_state())
                state_due, stated = now + max(self._period, HEARTBEAT), telemetry.reading
            if last or (now >= beat_due and not telemetry.over):
                posts += [telemetry.alarm_list()] * (listed != telemetry.alarm_count) + [telemetry.status()]
                beat_due, listed = now + HEARTBEAT, telemetry.alarm_count
            await connection.publish(posts)
            telemetry.delivered(alarms)
            if last:
                return
            if not telemetry.unsent:
                await connection.pause(min(signals_due, now + HEARTBEAT / 4) - time.monotonic(), telemetry.urgent)

    def _hear(self, topic: str, payload: bytes, retained: bool) -> None:
        if topic.startswith(self._topics.set):
            self._writes.take(topic.removeprefix(self._topics.set), payload, retained)
        elif topic == self._topics.status:
            status = json_object(payload)
            if status.get("run") == self._telemetry.run or status.get("state") not in ("online", "stalled"):
                self._claimed = False
            elif retained:
                self._claimed = True
            else:
                self._rival = printable(str(status.get("plant"))[:60])
        elif retained and topic not in self._ours and len(self._leftovers) < _MAX_LEFTOVERS:
            self._leftovers.add(topic)
