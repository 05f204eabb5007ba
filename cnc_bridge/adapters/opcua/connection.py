"""One client's connection: asyncua decodes and answers, and this decides which requests get that far."""

import asyncio
import math
import time
from collections.abc import Callable
from typing import Any

from asyncua import ua
from asyncua.common.connection import TransportLimits
from asyncua.common.utils import Buffer, ServiceError
from asyncua.server.internal_server import InternalServer
from asyncua.server.uaprocessor import UaProcessor
from asyncua.ua.ua_binary import header_from_binary, uatcp_to_binary

from cnc_bridge.adapters.opcua.admission import Refused, check_certificate, check_mode
from cnc_bridge.adapters.opcua.session import MAX_REQUEST, Services, Session
from cnc_bridge.listening import address_text

MAX_CONNECTIONS = 64
SESSIONLESS = 30.0  # s for which a connection is kept without a session

_CHUNK = 65535  # bytes
_LIMITS = TransportLimits(_CHUNK, _CHUNK, 256, MAX_REQUEST)
_WRONG_LOGIN = 0.5  # s for which the answer is held back
_Codes = ua.StatusCodes


def _requests(names: str) -> frozenset[ua.NodeId]:
    return frozenset(
        ua.NodeId(getattr(ua.ObjectIds, f"{name}Request_Encoding_DefaultBinary")) for name in names.split()
    )


_SESSIONLESS = _requests("FindServers GetEndpoints CloseSecureChannel")
_CREATE = _requests("CreateSession")
_IN_SESSION = _requests(
    "ActivateSession CloseSession Read Write Browse TranslateBrowsePathsToNodeIds RegisterNodes UnregisterNodes "
    "CreateSubscription ModifySubscription SetPublishingMode DeleteSubscriptions TransferSubscriptions Publish "
    "Republish CreateMonitoredItems ModifyMonitoredItems SetMonitoringMode DeleteMonitoredItems"
)


class _SessionMaker:
    """Stands in for the server before a processor, which asks that for its session."""

    def __init__(self, server: InternalServer, make: Callable[[], Session]) -> None:
        self._server, self._make = server, make

    def create_session(self, *_: object, **__: object) -> Session:
        return self._make()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._server, name)


class _Processor(UaProcessor):  # type: ignore[misc]
    session: Session | None

    def __init__(
        self, server: InternalServer, transport: Any, services: Services, client: str, tell: Callable[[str], None]
    ) -> None:
        maker: Any = _SessionMaker(server, lambda: Session(server, services, client, self._mode))
        super().__init__(maker, transport, _LIMITS)
        self._security, self._client, self._tell = services.security, client, tell

    @property
    def _mode(self) -> Any:
        return self._connection.security_policy.Mode

    def open_secure_channel(self, algohdr: Any, seqhdr: Any, body: Any) -> None:
        policy: Any = self._connection.security_policy
        if policy.Mode != ua.MessageSecurityMode.None_:
            check_certificate(self._security, policy.peer_certificate)
        super().open_secure_channel(algohdr, seqhdr, body)

    async def _process_message(self, typeid: ua.NodeId, requesthdr: Any, seqhdr: Any, body: Any) -> Any:
        try:
            self._admit(typeid, requesthdr.AuthenticationToken)
            return await super()._process_message(typeid, requesthdr, seqhdr, body)
        except Refused as refusal:
            self._tell(f"refused {self._client}: {refusal.reason}")
            if refusal.code == _Codes.BadUserAccessDenied:
                await asyncio.sleep(_WRONG_LOGIN)
            raise

    def _admit(self, request: ua.NodeId, token: ua.NodeId) -> None:
        if not self._connection.is_open():
            raise ServiceError(_Codes.BadSecureChannelIdInvalid)
        session = None if self.session is None or self.session.closed else self.session
        if request in _IN_SESSION:
            if session is None or token != session.auth_token:
                raise ServiceError(_Codes.BadSessionIdInvalid)
        elif request in _CREATE:
            check_mode(self._security, self._mode)
            if session and session.is_activated():
                raise ServiceError(_Codes.BadTooManySessions)
            self._publish_requests.clear()
        elif request not in _SESSIONLESS:
            raise ServiceError(_Codes.BadServiceUnsupported)

    async def _session_watchdog_loop(self) -> None:
        """`Connection.look_after` keeps the time."""


class Connection:
    """Takes one message at a time, and none while the client leaves its answers unread, so memory is bounded."""

    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        server: InternalServer,
        policies: list[Any],
        services: Services,
        tell: Callable[[str], None],
    ) -> None:
        self._reader, self._writer, self._services, self._tell = reader, writer, services, tell
        self.host, port = writer.get_extra_info("peername")[:2]
        self._client = address_text(self.host, port)
        self._processor = _Processor(server, writer.transport, services, self._client, tell)
        self._processor.set_policies(policies)
        self._heard = self._had_session = time.monotonic()
        self._silent = False

    @property
    def session(self) -> Session | None:
        session = self._processor.session
        return session if session and session.is_activated() else None

    async def run(self) -> None:
        try:
            while await self._take_message():
                await self._writer.drain()
                await asyncio.sleep(0)  # a client that sends ahead must not shut the others out
        except (OSError, EOFError):
            pass
        except Refused as refusal:
            self.refuse(refusal.code, refusal.reason)
        except Exception:  # asyncua raises all kinds for what it cannot decode or decrypt
            reason = "it does not speak OPC UA, or uses a security policy or a certificate that is not this server's"
            self.refuse(_Codes.BadSecurityChecksFailed, reason)
        finally:
            self.close()

    def refuse(self, status: int, reason: str) -> None:
        """The reason may name files, so the client gets only the status."""
        self._tell(f"refused {self._client}: {reason}")
        self._writer.write(uatcp_to_binary(ua.MessageType.Error, ua.ErrorMessage(ua.StatusCode(status), "")))
        self.close()

    def close(self) -> None:
        if self._processor.session:
            self._processor.session.end()
        self._writer.transport.abort()

    def look_after(self, alarm: Callable[[str, str], None]) -> None:
        """Stop what a silent client drives, and drop a connection that is of no more use."""
        now, session = time.monotonic(), self.session
        if session is None:
            if now - self._had_session > SESSIONLESS:
                self.close()
            return
        self._had_session, silence = now, now - self._heard
        timeout = session.session_timeout or SESSIONLESS
        limit = min(self._services.watchdog, timeout)
        # Only at the second look, in case it was this process that was held up.
        confirmed, self._silent = self._silent, silence > limit
        if confirmed and self._silent:
            if self._services.writing.silence(session.writer):
                alarm("watchdog", f"{session.writer.label} has been silent for {limit:g} s, so its drives are stopped")
            if silence > timeout:
                self.close()

    async def _take_message(self) -> bool:
        head = await self._reader.readexactly(8)
        size = int.from_bytes(head[4:], "little")
        if head[:3] not in (b"HEL", b"OPN", b"MSG", b"CLO"):
            raise Refused(_Codes.BadTcpMessageTypeInvalid, "it does not speak OPC UA")
        if not 8 < size <= _CHUNK:
            raise Refused(_Codes.BadTcpMessageTooLarge, f"it has sent a chunk of {size} bytes; the limit is {_CHUNK}")
        data = Buffer(head + await self._reader.readexactly(size - 8))
        if self._writer.is_closing():
            return False
        self._heard = math.inf  # while the client waits for its answer, it is not silent
        goes_on = await self._processor.process(header_from_binary(data), data)
        self._heard = time.monotonic()
        return bool(goes_on)
