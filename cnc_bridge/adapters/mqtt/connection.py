"""One connection to a broker, with failures sorted into those that may pass and those that will not."""

import asyncio
import logging
import socket
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

import aiomqtt
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.subscribeoptions import SubscribeOptions

from cnc_bridge.adapters.mqtt.broker import Broker
from cnc_bridge.adapters.mqtt.topics import Post
from cnc_bridge.errors import printable

PATIENCE = 5.0  # s for the broker to answer

_KEEPALIVE = 5  # s; the broker sends the will after one and a half times this in silence
_DOWNLOAD = 300.0  # s for an answer that may come behind big retained messages; the keepalive notices silence
_LEAST_RATE = 20_000  # bytes a second, which a big message adds to the patience
_AT_ONCE = 100
_IN_FLIGHT = 10  # the least that common brokers take
_WRONG_VERSION, _UNAVAILABLE = 132, (136, 137, 159)  # reason codes of MQTT 5, which paho gives for 3.1.1 too
_QUIET = logging.Logger("mqtt", logging.CRITICAL + 1)

Result = TypeVar("Result")
Listener = Callable[[str, bytes, bool], None]  # a message's topic and payload, and whether it is a retained one


class Outage(Exception):
    """The broker is down, slow or out of reach."""


class Refusal(Outage):
    """Trying again will not help until someone changes something."""


class _Unwelcome(Outage):
    """What a broker does that knows no MQTT 5, among others."""


class Connection:
    """Every method raises Outage, after which the connection is of no more use."""

    def __init__(self, client: "_Client", modern: bool) -> None:
        self._client, self._modern = client, modern

    async def subscribe(self, topic: str, as_published: bool = False) -> None:
        """With `as_published`, MQTT 5 marks a message as retained also if it is passed on at once."""
        options = SubscribeOptions(retainAsPublished=as_published) if self._modern else None
        (code,) = await self._answered(self._client.subscribe(topic, options=options), _DOWNLOAD)
        if getattr(code, "is_failure", False):
            raise Refusal(f"it refuses a subscription to {topic}: {code}")

    async def unsubscribe(self, topic: str) -> None:
        await self._answered(self._client.unsubscribe(topic), _DOWNLOAD)

    async def publish(self, posts: Sequence[Post]) -> None:
        """In order and at QoS 1. It returns when the broker has them all, so nothing piles up on the way."""
        for start in range(0, len(posts), _AT_ONCE):
            some = posts[start : start + _AT_ONCE]
            size, topic = max((len(post.payload), post.topic) for post in some)
            if size + len(topic.encode()) + 20 > self._client.largest:
                raise Refusal(f"it takes messages of {self._client.largest:,} bytes, and {topic} needs {size:,}")
            patience = PATIENCE + sum(len(post.payload) for post in some) / _LEAST_RATE
            await self._answered(asyncio.gather(*map(self._publish, some)), patience)
            if self._client.refused:
                raise Refusal(f"it refuses what is published: {self._client.refused}")

    async def pause(self, seconds: float, wake: asyncio.Event | None = None) -> None:
        with suppress(TimeoutError):
            await self._client.unless_lost((wake or asyncio.Event()).wait(), seconds)

    async def leave(self) -> None:
        """Without this, the broker publishes the will."""
        await self._answered(self._client.__aexit__(None, None, None))

    async def _publish(self, post: Post) -> None:
        properties = None
        if self._modern and post.expiry:
            properties = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
            properties.MessageExpiryInterval = post.expiry
        await self._client.publish(post.topic, post.payload, 1, post.retain, properties)

    async def _answered(self, call: Awaitable[Result], patience: float = PATIENCE) -> Result:
        try:
            return await self._client.unless_lost(call, patience)
        except TimeoutError:
            raise Outage(f"it has not answered for {patience:.0f} s") from None
        except aiomqtt.MqttError:
            raise Outage("the connection is lost") from None


@asynccontextmanager
async def connected(
    broker: Broker, name: str, listener: Listener, will: Post | None = None, largest: int | None = None, bulk: int = 0
) -> AsyncIterator[Connection]:
    """By MQTT 5, or else 3.1.1.

    `largest` is the size in bytes of a message that is still worth getting, and `bulk` that of the largest to be sent.
    """
    keepalive = _KEEPALIVE + bulk // (2 * _LEAST_RATE)  # paho hangs up after twice this, even while it is sending
    for modern in (True, False):
        client = _Client(broker, name, listener, will, largest, keepalive, modern)
        try:
            try:
                await client.enter()
            except _Unwelcome as failure:
                if modern:
                    continue
                raise (Refusal if broker.tls else Outage)(*failure.args) from None
            yield Connection(client, modern)
            return
        finally:
            client.abort()


class _Client(aiomqtt.Client):
    """aiomqtt drops the reason codes of acknowledgements, leaves its socket open when a broker does not answer, and
    always says goodbye, which cancels the will. Hence these overrides.
    """

    def __init__(
        self,
        broker: Broker,
        name: str,
        listener: Listener,
        will: Post | None,
        largest: int | None,
        keepalive: int,
        modern: bool,
    ) -> None:
        properties = None
        if modern and largest:
            properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
            properties.MaximumPacketSize = largest
        super().__init__(
            broker.host,
            broker.port,
            username=broker.user,
            password=broker.password,
            identifier=name,
            logger=_QUIET,
            protocol=aiomqtt.ProtocolVersion.V5 if modern else aiomqtt.ProtocolVersion.V311,
            will=will and aiomqtt.Will(will.topic, will.payload, 1, will.retain),
            timeout=float("inf"),
            keepalive=keepalive,
            max_inflight_messages=_IN_FLIGHT,
            properties=properties,
            tls_context=broker.tls_context() if broker.tls else None,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        )
        self._broker, self._listener = broker, listener
        self._lost: asyncio.Future[None] = asyncio.Future()
        self.refused = ""
        self.largest = 1 << 28  # bytes of a message that the broker takes
        self._disconnected.add_done_callback(self._lose)

    async def enter(self) -> None:
        try:
            await self.unless_lost(self.__aenter__(), PATIENCE)
        except TimeoutError:
            raise Outage(f"it has not answered for {PATIENCE:.0f} s") from None
        except aiomqtt.MqttCodeError as error:
            raise self._turned_away(error.rc) from None
        except aiomqtt.MqttError as error:
            raise _unreachable(error.__context__ or error) from None
        except UnicodeError:
            raise Refusal("that is no host's name") from None
        except Outage:
            if self._connected.done() and isinstance(reason := _retrieve(self._connected), aiomqtt.MqttCodeError):
                raise self._turned_away(reason.rc) from None
            hint = "it may want another client certificate" if self._broker.tls else "its port may be for mqtts://"
            raise _Unwelcome(f"it hung up without an answer; {hint}") from None

    async def unless_lost(self, call: Awaitable[Result], seconds: float) -> Result:
        task, lost = asyncio.ensure_future(call), self._lost
        try:
            await asyncio.wait((task, lost), timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            if task.done():
                return task.result()
            raise Outage("the connection is lost") if lost.done() else TimeoutError
        finally:
            task.cancel()
            task.add_done_callback(_retrieve)

    def _turned_away(self, reason: Any) -> Outage:
        if (code := getattr(reason, "value", reason)) == _WRONG_VERSION:
            return _Unwelcome("it speaks neither MQTT 5 nor 3.1.1")
        who = printable(f"the user {self._broker.user!r}") if self._broker.user else "a client without --mqtt-user"
        return Outage(f"it says: {reason}") if code in _UNAVAILABLE else Refusal(f"it refuses {who}: {reason}")

    def abort(self) -> None:
        """paho then reads the end of the stream, and cleans up."""
        self._listener = lambda *_: None
        if isinstance(connection := self._client.socket(), socket.socket):
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)

    def _lose(self, cause: "asyncio.Future[None] | None" = None) -> None:
        if cause:
            _retrieve(cause)
        if not self._lost.done():
            self._lost.set_result(None)

    def _on_connect(self, client: Any, userdata: Any, flags: Any, reason_code: Any, properties: Any = None) -> None:
        self.largest = getattr(properties, "MaximumPacketSize", self.largest)
        super()._on_connect(client, userdata, flags, reason_code, properties)

    def _on_disconnect(self, client: Any, userdata: Any, flags: Any, reason_code: Any, properties: Any = None) -> None:
        self._loop.call_soon_threadsafe(self._lose)
        if not self._connected.cancelled():
            super()._on_disconnect(client, userdata, flags, reason_code, properties)

    def _on_publish(self, client: Any, userdata: Any, mid: int, reason_code: Any, properties: Any) -> None:
        if reason_code.is_failure:
            self.refused = str(reason_code)
        super()._on_publish(client, userdata, mid, reason_code, properties)

    def _on_message(self, client: Any, userdata: Any, message: Any) -> None:
        """With no queue between, nothing piles up here, and retained messages are in before the next answer is."""
        self._listener(message.topic, bytes(message.payload), bool(message.retain))


def _unreachable(cause: BaseException) -> Outage:
    if isinstance(cause, ssl.SSLCertVerificationError):
        return Refusal(f"its certificate is not accepted: {cause.verify_message.rstrip('.')}; see --mqtt-ca")
    if isinstance(cause, ssl.SSLEOFError | ConnectionResetError):
        return Outage("it hung up during the TLS handshake; its port may be for mqtt://")
    if isinstance(cause, ssl.SSLError):
        return Refusal(f"TLS fails: {(cause.reason or 'no reason given').replace('_', ' ').lower()}")
    if isinstance(cause, ConnectionRefusedError):
        return Outage("nothing listens there")
    return Outage(printable(getattr(cause, "strerror", None) or str(cause)))


def _retrieve(future: "asyncio.Future[Any]") -> BaseException | None:
    """asyncio prints an exception that nobody has asked for."""
    return None if future.cancelled() else future.exception()
