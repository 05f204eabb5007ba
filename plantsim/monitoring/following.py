"""Following a plant from a broker, to which nothing is ever published from here."""

import asyncio
import secrets
import time
from contextlib import suppress
from threading import Condition, Thread

from cnc_bridge.adapters.mqtt.broker import Broker
from cnc_bridge.adapters.mqtt.connection import Outage, connected
from cnc_bridge.adapters.mqtt.topics import Topics
from cnc_bridge.errors import InputError, printable
from cnc_bridge.protocol import VERSION, BridgeError, Message
from plantsim.live.framing import frames
from plantsim.live.remote import Remote
from plantsim.monitoring.reception import Reception
from plantsim.snapshots.codec import DecodeError

PATIENCE = 3.0  # s for a sign of life, once the broker has let us in
_CATCHING_UP = 25.0  # s for a key, from a plant that is alive
_TICK = 0.1  # s
_RETRY = 0.5  # s


def follow(broker: Broker, patience: float = PATIENCE) -> Remote:
    """A plant that has gone is shown as it last was, and is `stale`. Raises InputError."""
    channel = _Channel(broker)
    try:
        channel.settle(patience)
        remote = _Follower(channel)
    except BaseException as error:
        channel.finish()
        if isinstance(error, Outage | DecodeError | BridgeError | OSError):
            raise InputError(printable(f"cannot follow {broker}: {error}")) from None
        raise
    remote.title += f" at {broker}"
    return remote


class _Follower(Remote):
    def __init__(self, channel: "_Channel") -> None:
        self._broker = channel
        super().__init__(channel)

    @property
    def stale(self) -> bool:  # type: ignore[override]
        return bool(self._broker.trouble) or super().stale

    @property
    def status(self) -> str:  # type: ignore[override]
        if not (trouble := self._broker.trouble):
            return super().status
        return f"{trouble}. {super().status if self.ended else 'This is its last known state'}"


class _Channel:
    """Answers a `Remote` as a plant would, from what a thread of its own hears of the broker."""

    def __init__(self, broker: Broker) -> None:
        self._broker, self._topics = broker, Topics(broker.prefix)
        self._reception = Reception(self._topics)
        self._news = Condition()
        self._opening: list[Message] = []
        self._subscribed: float | None = None  # when first
        self._closed = False
        self.trouble = ""  # as of the last update that was handed out
        Thread(target=lambda: asyncio.run(self._listen()), name="broker", daemon=True).start()

    def settle(self, patience: float) -> None:
        """Wait for the best picture that is to be had. Raises Outage if there is none."""
        reception = self._reception
        with self._news:
            while not self._has_waited(patience):
                if reception.outage and self._subscribed is None:
                    raise Outage(reception.outage)
                self._news.wait(_TICK)
            if not (run := reception.run) or not run.snapshot:
                if reception.damage:
                    raise Outage(f"what is published there cannot be read: {reception.damage}")
                if reception.status:
                    raise Outage("the plant publishes nothing for viewers there; was it given --mqtt-no-view?")
                raise Outage("no plant publishes under that prefix; give the address that `serve --mqtt` has")
            reception.settled = True
        greeting = {"type": "watching", "version": VERSION, "title": run.title}
        self._opening = [greeting, {"type": "layout", "layout": run.layout}]

    def _has_waited(self, patience: float) -> bool:
        if self._subscribed is None:
            return False
        reception, run, waited = self._reception, self._reception.run, time.monotonic() - self._subscribed
        if run and run.snapshot and not (reception.trouble() and reception.expects_more):
            return bool(reception.status) or waited > patience
        return waited > patience + _CATCHING_UP * bool(run and run.announced >= 0)

    def receive(self) -> bytes:
        if self._opening:
            return b"".join(frames(self._opening.pop(0)))
        with self._news:
            if self._closed:
                return b""
            assert self._reception.run
            update, self.trouble = self._reception.run.update(), self._reception.trouble()
        return b"".join(frames(update))

    def send(self, data: bytes) -> None:
        """All that a `Remote` sends here is `next`, and it reads only after that."""

    def interrupt(self) -> None:
        self._closed = True

    def finish(self) -> None:
        self._closed = True

    async def _listen(self) -> None:
        while not self._closed:
            try:
                await self._attend()
            except Exception as error:  # whatever it is, the picture must not go on looking live
                self._reception.outage = str(error) or type(error).__name__
                await asyncio.sleep(_RETRY)

    async def _attend(self) -> None:
        topics, reception = self._topics, self._reception
        async with connected(self._broker, f"plantview{secrets.token_hex(6)}", self._hear) as connection:
            opening = [] if reception.settled else [topics.layout]
            for topic in (topics.status, *opening, topics.key, topics.update):  # the last answer follows all the rest
                await connection.subscribe(topic)
            reception.outage, self._subscribed, keyed = "", self._subscribed or time.monotonic(), True
            while not self._closed:
                await connection.pause(_TICK)
                if keyed != (wanted := not reception.settled or bool(reception.trouble())):
                    keyed = wanted  # keys are most of the traffic, and of no use while every update arrives
                    await (connection.subscribe if wanted else connection.unsubscribe)(topics.key)
            with suppress(Outage):
                await connection.leave()

    def _hear(self, topic: str, payload: bytes, retained: bool) -> None:
        with self._news:
            self._reception.hear(topic, payload, retained)
            self._news.notify_all()
