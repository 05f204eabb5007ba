"""The MQTT adapter's process: a watcher of the plant that passes on what it sees."""

import asyncio
import time
from collections.abc import Callable
from contextlib import closing

from cnc_bridge.access import is_loopback
from cnc_bridge.adapters.mqtt.publisher import Publisher
from cnc_bridge.adapters.mqtt.telemetry import Reading, Telemetry
from cnc_bridge.adapters.mqtt.topics import Topics
from cnc_bridge.adapters.mqtt.writes import Writes
from cnc_bridge.adapters.parent import GRACE, Parent
from cnc_bridge.protocol import VERSION, BridgeError, FrameWriter, Message
from cnc_bridge.signals import SignalTable
from plantsim.live.alarms import decode_alarm
from plantsim.live.framing import MessageReader
from plantsim.monitoring.broadcast import Broadcast
from plantsim.monitoring.settings import Mqtt
from plantsim.snapshots.codec import Changes, DecodeError, Fields, decode_layout
from plantsim.snapshots.snapshot import Snapshot

_LEAST_RATE = 4.0  # updates a second from the plant, so that alarms are prompt at any rate limit


class _Watch:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer, self._messages = reader, writer, MessageReader()

    async def ask(self, request: Message | None) -> Fields:
        if request:
            self._writer.write(FrameWriter().frame(request))
        while (message := self._messages.read()) is None:
            if not (data := await self._reader.read(1 << 18)):
                raise ConnectionError("it closed the connection")
            self._messages.feed(data)
        if message.get("type") == "error":
            raise ConnectionError(message.get("message"))
        return Fields(message, "update")

    def close(self) -> None:
        self._writer.close()


async def run(settings: Mqtt, parent: Parent) -> None:
    served, broker = parent.served, settings.broker
    if broker.password and not (broker.tls or is_loopback(broker.host)):
        parent.warn(f"the password goes to {broker} unencrypted; mqtts:// would protect it")
    with closing(_Watch(*await asyncio.open_connection(served.host, served.port))) as watch:
        title = (await watch.ask({"type": "watch", "version": VERSION, "token": served.token})).text("title")
        layout = decode_layout((await watch.ask(None)).raw("layout"))
        changes, first = Changes(layout), await watch.ask({"type": "next"})
        snapshot = changes.apply(None, first.raw("changes"))
        topics, table = Topics(broker.prefix), SignalTable(layout.inputs, layout.outputs, layout.aliases)
        telemetry = Telemetry(topics, title, table, set(settings.writable), _reading(first, snapshot))
        picture = None
        if settings.view:
            picture = Broadcast(topics, telemetry.run, title, layout, changes, settings.rate, snapshot)

        def take(update: Fields) -> None:
            nonlocal snapshot
            if "changes" in update and update is not first:
                snapshot = changes.apply(snapshot, update.raw("changes"))
            telemetry.read(_reading(update, snapshot))
            for alarm in map(decode_alarm, update.maps("alarms")):
                telemetry.alarm(alarm.event, alarm.elapsed)
            if picture:
                picture.take(update, snapshot)

        take(first)
        writes = Writes(served, telemetry)
        publishing = asyncio.create_task(
            Publisher(broker, settings.rate, telemetry, writes, picture).run(parent.ready, parent.warn)
        )
        following = asyncio.create_task(_follow(watch, take, 1 / max(settings.rate, _LEAST_RATE), telemetry))
        tasks = [publishing, following, asyncio.create_task(writes.run())]
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.result()
        await asyncio.wait([publishing], timeout=GRACE - 0.5)
        if not (publishing.done() and publishing.result()):
            lost = f", nor of {telemetry.unsent} alarm{'s' * (telemetry.unsent > 1)}" if telemetry.unsent else ""
            parent.tell(f"{broker} was not told of the run's end{lost}")
    if telemetry.state == "offline" and not parent.stopping.is_set():
        parent.warn(f"publishing has stopped for good: {following.result()}")
    await parent.stopping.wait()


async def _follow(watch: _Watch, take: Callable[[Fields], None], period: float, telemetry: Telemetry) -> str:
    """Gives the last word."""
    try:
        while True:
            asked = time.monotonic()
            take(update := await watch.ask({"type": "next"}))
            if update.flag("ended"):
                break
            if not update.flag("more"):
                await asyncio.sleep(asked + period - time.monotonic())
        message, ok = telemetry.reading.message, update.flag("ok") if "ok" in update else None
    except (OSError, BridgeError, DecodeError) as error:
        message, ok = f"The plant is lost: {getattr(error, 'strerror', None) or error}", None
    telemetry.end(message, ok)
    return message


def _reading(update: Fields, snapshot: Snapshot) -> Reading:
    message, faults = update.optional_text("status") or "", [*map(str, snapshot.faults)]
    return Reading(snapshot.elapsed, snapshot.time, snapshot.values, frozenset(snapshot.unforced), message, faults)
