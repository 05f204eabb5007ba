"""Inputs that are set from the broker, and the answers to that."""

import asyncio
import json
from collections import deque
from contextlib import suppress
from typing import Any

from cnc_bridge.adapters.adapter import Served
from cnc_bridge.adapters.mqtt.telemetry import Telemetry
from cnc_bridge.adapters.mqtt.topics import Post, level, to_json
from cnc_bridge.async_peer import AsyncPeer
from cnc_bridge.errors import unknown_name
from cnc_bridge.protocol import BridgeError

MAX_WAITING = 100  # writes
MAX_BYTES = 1000  # of one
_MAX_ANSWERS = 1000
_MAX_LEVEL = 1000  # characters of a topic's last level that is still answered
_FORM = f'a write is a JSON number, true, false or {{"value": ..., "id": ...}}, in at most {MAX_BYTES} bytes'


class _Refused(Exception):
    """A code and a message."""


class Writes:
    """It joins the plant only for the first write, so that monitoring alone leaves no mark there."""

    def __init__(self, served: Served, telemetry: Telemetry) -> None:
        self._served, self._telemetry = served, telemetry
        lists = telemetry.table.describe()
        self._names = {level(entry["name"]): entry["name"] for entry in (*lists["inputs"], *lists["outputs"])}
        self._waiting: deque[tuple[str, object, str, Any]] = deque()  # level, id, input, value
        self._answers: deque[Post] = deque(maxlen=_MAX_ANSWERS)
        self._work = asyncio.Event()
        self._orphaned = False
        self._peer: AsyncPeer | None = None

    def take(self, place: str, payload: bytes, retained: bool) -> None:
        """`place` is the topic's last level."""
        if not payload or len(place) > _MAX_LEVEL:  # an empty one only deletes a retained message
            return
        identity = None
        try:
            identity, value = _parse(payload)
            if retained:
                raise _Refused("retained", "a retained message is never written; publish it without that flag")
            name = self._input(place)
            self._telemetry.table.check_inputs({name: value})
            if len(self._waiting) >= MAX_WAITING:
                raise _Refused("backlog", f"{MAX_WAITING} writes are waiting for the plant")
        except (_Refused, BridgeError) as refusal:
            self._refuse(place, identity, *refusal.args)
        else:
            self._waiting.append((place, identity, name, value))
            self._work.set()

    def answers(self) -> list[Post]:
        return [self._answers.popleft() for _ in range(len(self._answers))]

    def lose_broker(self) -> None:
        """Nobody can now stop what was started from there, so the plant is to."""
        while self._waiting:
            place, identity, *_ = self._waiting.popleft()
            self._refuse(place, identity, "connection_lost", "the broker was lost before this was written")
        self._orphaned = True
        self._work.set()

    async def run(self) -> None:
        try:
            while await self._work.wait():
                self._work.clear()
                if self._orphaned:
                    self._orphaned = False
                    await self._leave()
                while self._waiting and not self._orphaned:
                    await self._write(*self._waiting.popleft())
        finally:
            await self._leave()

    def _input(self, place: str) -> str:
        if (name := self._names.get(place)) is None:
            raise _Refused("unknown_signal", unknown_name("signal", place, self._names))
        signal = self._telemetry.table.resolve(name).name
        if signal not in self._telemetry.writable:
            raise _Refused("read_only", f"{name!r} is not among the inputs that --mqtt-write allows")
        return signal

    async def _write(self, place: str, identity: object, name: str, value: Any) -> None:
        served = self._served
        try:
            if self._peer is None:
                self._peer = await AsyncPeer.join(
                    served.host, served.port, name="mqtt", subscribe=[], token=served.token
                )
            await self._peer.write({name: value})
        except BridgeError as refusal:
            self._refuse(place, identity, refusal.code, refusal.message)
            if refusal.code in ("connection_lost", "timeout", "bad_reply", "displaced"):
                await self._leave()
            return
        with suppress(BridgeError):  # the write stands, and the status tells of a plant that has gone
            await self._peer.run_clock(True)
        self._answer(place, identity, {"ok": True, "value": value, "forced": name in self._telemetry.reading.forced})

    async def _leave(self) -> None:
        peer, self._peer = self._peer, None
        if peer:
            await peer.close()

    def _refuse(self, place: str, identity: object, code: str, message: str) -> None:
        self._answer(place, identity, {"ok": False, "code": code, "message": message})

    def _answer(self, place: str, identity: object, outcome: dict[str, Any]) -> None:
        telemetry = self._telemetry
        data = outcome | ({} if identity is None else {"id": identity}) | {"run": telemetry.run}
        self._answers.append(Post(telemetry.topics.answer + place, to_json(data), retain=False))
        telemetry.urgent.set()


def _parse(payload: bytes) -> tuple[object, object]:
    """The id and the value."""
    try:
        data = json.loads(payload) if len(payload) <= MAX_BYTES else None
    except (ValueError, RecursionError):
        data = None
    identity, value = (data.get("id"), data.get("value")) if isinstance(data, dict) else (None, data)
    if data is None or not isinstance(identity, str | int | None):
        raise _Refused("bad_message", _FORM + "; an id is text or a whole number")
    return identity, value
