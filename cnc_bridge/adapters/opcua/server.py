"""The server: asyncua's standard nodes and endpoints, with the plant's nodes and this package's connections."""

import asyncio
import functools
import gc
import math
import socket
from datetime import UTC, datetime
from typing import Any

from asyncua import Server, ua

from cnc_bridge.adapters.opcua.certificates import default_uri
from cnc_bridge.adapters.opcua.connection import MAX_CONNECTIONS, Connection
from cnc_bridge.adapters.opcua.decoding import bound_decoding
from cnc_bridge.adapters.opcua.mirror import Mirror
from cnc_bridge.adapters.opcua.nodes import NAMESPACES, PlantNodes
from cnc_bridge.adapters.opcua.reading import Reading
from cnc_bridge.adapters.opcua.security import Security
from cnc_bridge.adapters.opcua.session import Services
from cnc_bridge.adapters.opcua.writing import Writing
from cnc_bridge.adapters.parent import Parent
from cnc_bridge.async_peer import AsyncPeer
from cnc_bridge.link import Welcome
from cnc_bridge.release import release

_Policy = ua.SecurityPolicyType
_POLICIES = [
    _Policy.Aes256Sha256RsaPss_SignAndEncrypt,
    _Policy.Aes128Sha256RsaOaep_SignAndEncrypt,
    _Policy.Basic256Sha256_SignAndEncrypt,
    _Policy.Aes256Sha256RsaPss_Sign,
    _Policy.Aes128Sha256RsaOaep_Sign,
    _Policy.Basic256Sha256_Sign,
]
_PRODUCT = "urn:plantsim"
_LOOK = 0.1  # s between two looks at silent clients
_FAREWELL = 1.2  # s at most for subscribers to hear that the plant has gone


class PlantServer:
    def __init__(self, security: Security, url: str, title: str, watchdog: float, parent: Parent) -> None:
        self._security, self._url, self._parent = security, url, parent
        self._watchdog = watchdog or math.inf
        self._connections: dict[Connection, None] = {}
        self._mirror: Mirror | None = None
        bound_decoding()
        self._library = library = Server()
        library.name, library.product_uri = f"plantsim {title}", _PRODUCT
        library.application_type = ua.ApplicationType.Server
        library.iserver.min_session_timeout_ms = 1000
        library.set_endpoint(url)
        library.set_identity_tokens([ua.UserNameIdentityToken if security.users else ua.AnonymousIdentityToken])
        library.set_security_policy(_POLICIES if security.identity else [_Policy.NoSecurity])
        if security.identity:
            library.iserver.certificate = security.identity.certificate
            library.iserver.private_key = security.identity.key

    async def load_standard_nodes(self) -> None:
        library, identity = self._library, self._security.identity
        await library.init()
        await library.set_application_uri(identity.uri if identity else default_uri())
        await library.set_build_info(_PRODUCT, "plantsim", "plantsim", release(), "0", datetime.now(UTC))
        for namespace in NAMESPACES:
            await library.register_namespace(namespace)
        await library._setup_server_nodes()
        await library.iserver.start()
        # asyncua walks the tree of reference types anew for each reference that a client browses.
        view: Any = library.iserver.view_service
        view._suitable_reftype = functools.lru_cache(4096)(view._suitable_reftype)

    def add_plant_nodes(self, welcome: Welcome) -> PlantNodes:
        return PlantNodes(self._library.iserver.node_mgt_service, welcome)

    async def serve(self, peer: AsyncPeer, nodes: PlantNodes, listener: socket.socket) -> None:
        """Until it is cancelled, or raises the BridgeError of a lost plant."""
        server, parent = self._library.iserver, self._parent
        self._mirror = mirror = Mirror(peer, nodes, parent.warn)
        writing = Writing(peer, server.aspace, nodes, mirror, parent.tell)
        self._services = Services(self._security, Reading(server.aspace, nodes, mirror), writing, self._watchdog)
        gc.freeze()
        gc.enable()
        await mirror.update(0.0)
        accepting = await asyncio.start_server(self._accept, sock=listener)
        looking = asyncio.create_task(self._look_after_connections())
        parent.ready(self._url)
        try:
            await mirror.follow()
        finally:
            accepting.close()
            looking.cancel()

    async def say_farewell(self) -> None:
        """Subscribers get the bad status first, or they might go on showing their last values."""
        if self._mirror:
            self._mirror.lose()
        loop = asyncio.get_running_loop()
        end = loop.time() + _FAREWELL
        while loop.time() < end and any(one.session and one.session.has_news for one in self._connections):
            await asyncio.sleep(0.02)
        for connection in list(self._connections):
            connection.close()
        await asyncio.sleep(0.01)

    async def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        assert self._mirror
        if writer.get_extra_info("peername") is None:  # it has gone already
            writer.close()
            return
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        library = self._library
        connection = Connection(reader, writer, library.iserver, library._policies, self._services, self._parent.tell)
        if not self._security.allow.admits(connection.host):
            connection.refuse(ua.StatusCodes.BadSecurityChecksFailed, "its address is not among those of --allow")
            return
        if len(self._connections) >= MAX_CONNECTIONS:
            surplus = next((one for one in self._connections if not one.session), connection)
            surplus.refuse(ua.StatusCodes.BadTcpServerTooBusy, f"the limit is {MAX_CONNECTIONS} connections")
            if surplus is connection:
                return
            del self._connections[surplus]
        self._connections[connection] = None
        try:
            async with self._mirror.watched():
                await connection.run()
        finally:
            self._connections.pop(connection, None)

    async def _look_after_connections(self) -> None:
        while True:
            await asyncio.sleep(_LOOK)
            for connection in self._connections:
                connection.look_after(self._parent.alarm)
