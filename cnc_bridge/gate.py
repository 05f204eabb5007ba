"""Holds each connection to the server's `Access` before anything of the plant is told."""

import asyncio
from collections.abc import Iterable
from ipaddress import IPv6Address

from cnc_bridge.access import Access, plain_address, same_secret
from cnc_bridge.connection import Connection
from cnc_bridge.protocol import BridgeError, Message

TRY_INTERVAL = 0.1  # s from a wrong token to the next try of the same address


class Gate:
    """After a wrong token, the tries of that address wait their turn. Nobody is ever barred.

    A right token waits like a wrong one, or the speed of the answer would tell them apart.
    """

    def __init__(self, access: Access, key: str, kept_names: Iterable[str]) -> None:
        self._access, self._key, self._kept_names = access, key, tuple(kept_names)
        self._queues: dict[object, list[Connection]] = {}

    def greet(self, connection: Connection) -> None:
        """Turn a stranger away at once. One on this machine is heard first, since it may have the key."""
        listed = self._access.allow.admits(connection.host)
        connection.trust(listed and self._access.token is None)
        if not listed and not connection.is_local:
            connection.hang_up(_not_listed(connection))

    def lets_in(self, connection: Connection, request: Message) -> bool:
        """If not, the connection has been ended, or will bring the request again."""
        token, wanted, origin = request.get("token"), self._access.token, origin_of(connection)
        if self._has_key(connection, request):
            return True
        if not self._access.allow.admits(connection.host):
            connection.hang_up(_not_listed(connection))
        elif wanted is None:
            return True
        elif not isinstance(token, str):
            connection.hang_up(BridgeError("denied", "this plant needs a token, and none was given"))
        elif (queue := self._queues.get(origin)) is not None:
            connection.put_off(request)
            queue[:] = [*(each for each in queue if not each.ended), connection]
        elif same_secret(token, wanted):
            return True
        else:
            self._queues[origin] = []
            asyncio.get_running_loop().call_later(TRY_INTERVAL, self._reopen, origin)
            connection.hang_up(BridgeError("denied", "the token is wrong"))
        return False

    def check_name(self, connection: Connection, request: Message) -> None:
        """A client under an adapter's name would get its inputs, and could take its place."""
        if (name := request.get("name")) in self._kept_names and not self._has_key(connection, request):
            raise BridgeError("busy", f"the name {name!r} is that of one of this plant's adapters")

    def _has_key(self, connection: Connection, request: Message) -> bool:
        token = request.get("token")
        return connection.is_local and isinstance(token, str) and same_secret(token, self._key)

    def _reopen(self, origin: object) -> None:
        for connection in self._queues.pop(origin):
            connection.resume()


def origin_of(connection: Connection) -> object:
    """One IPv6 machine can have a whole /64 to choose its addresses from."""
    address = plain_address(connection.host)
    return address.packed[:8] if isinstance(address, IPv6Address) else address


def _not_listed(connection: Connection) -> BridgeError:
    return BridgeError("denied", f"{connection.host} is not among this plant's allowed clients")
