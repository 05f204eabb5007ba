"""One client's session. It ends with its connection."""

import secrets
from dataclasses import dataclass
from typing import Any

from asyncua import ua
from asyncua.common.utils import ServiceError
from asyncua.crypto.permission_rules import User, UserRole
from asyncua.server.internal_server import InternalServer
from asyncua.server.internal_session import InternalSession, SessionState

from cnc_bridge.adapters.opcua.admission import identify
from cnc_bridge.adapters.opcua.reading import Reading
from cnc_bridge.adapters.opcua.security import Security
from cnc_bridge.adapters.opcua.subscriptions import Subscriptions
from cnc_bridge.adapters.opcua.writing import Writer, Writing

MAX_OPERATIONS = 10_000  # in one request, as the node OperationLimits says
MAX_REQUEST = 2**21  # bytes


@dataclass(frozen=True)
class Services:
    security: Security
    reading: Reading
    writing: Writing
    watchdog: float  # s; infinite if there is none


class Session(InternalSession):  # type: ignore[misc]
    nonce: bytes | None

    def __init__(self, server: InternalServer, services: Services, client: str, mode: ua.MessageSecurityMode) -> None:
        # A client that only waits for notifications must be made to speak well within the watchdog's time.
        self._subscriptions = Subscriptions(services.reading.new_item, min(services.watchdog / 3, 60.0))
        super().__init__(server, server.aspace, self._subscriptions, client, User(UserRole.User))
        self.auth_token = ua.NodeId(secrets.token_bytes(32), 0, ua.NodeIdType.ByteString)
        self.writer = Writer(client)
        self._services, self._mode = services, mode

    @property
    def closed(self) -> bool:
        return self.state is SessionState.Closed

    @property
    def has_news(self) -> bool:
        return any(one.enabled and one.due for one in self._subscriptions.subscriptions.values())

    async def create_session(self, params: ua.CreateSessionParameters, sockname: Any = None) -> ua.CreateSessionResult:
        result = await super().create_session(params, sockname)
        result.MaxRequestMessageSize = MAX_REQUEST
        return result

    def activate_session(self, params: ua.ActivateSessionParameters, peer_certificate: Any) -> ua.ActivateSessionResult:
        assert self.nonce
        user = identify(self._services.security, params.UserIdentityToken, self._mode, self.nonce)
        if not user.may_write:
            self._services.writing.silence(self.writer)  # it may have been another user until now
        self.writer.label = f"{user.name!r} at {self.name}" if user.name else self.name
        self.writer.may_write = user.may_write
        self.nonce, self.state = secrets.token_bytes(32), SessionState.Activated
        self._services.writing.arrive(self.writer)
        return ua.ActivateSessionResult(self.nonce)

    async def close_session(self, delete_subs: bool = True) -> None:
        self.end()

    def end(self) -> None:
        if self.is_activated():
            self._services.writing.leave(self.writer)
        self.state = SessionState.Closed
        self._subscriptions.close()

    async def read(self, params: ua.ReadParameters) -> list[ua.DataValue]:
        _check_count(params.NodesToRead)
        return self._services.reading.read(params.NodesToRead, params.TimestampsToReturn, self.writer.may_write)

    async def write(self, params: ua.WriteParameters) -> list[ua.StatusCode]:
        _check_count(params.NodesToWrite)
        return await self._services.writing.write(self.writer, params.NodesToWrite)

    async def browse(self, params: ua.BrowseParameters) -> list[ua.BrowseResult]:
        _check_count(params.NodesToBrowse)
        return list(await super().browse(params))


def _check_count(operations: list[Any] | None) -> None:
    if not operations:
        raise ServiceError(ua.StatusCodes.BadNothingToDo)
    if len(operations) > MAX_OPERATIONS:
        raise ServiceError(ua.StatusCodes.BadTooManyOperations)
