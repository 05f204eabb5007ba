"""The adapter's process, from its start to its end."""

import asyncio
import gc
import logging
from contextlib import suppress

from cnc_bridge.adapters.opcua.certificates import names_host
from cnc_bridge.adapters.opcua.security import read_security
from cnc_bridge.adapters.opcua.settings import OpcUa
from cnc_bridge.adapters.parent import Parent
from cnc_bridge.async_peer import AsyncPeer
from cnc_bridge.listening import address_text, listen
from cnc_bridge.operator import Operator

_HUNG = 5.0  # s without a word from this process, after which the plant stops its drives


async def run(settings: OpcUa, parent: Parent) -> None:
    served = parent.served
    security = read_security(settings, served)
    if security.identity and not names_host(security.identity.certificate, settings.host):
        parent.tell(f"the server's certificate does not name {settings.host}, so a client may refuse it")
    with listen(settings.host, settings.port, server="OPC UA") as listener:
        url = f"opc.tcp://{address_text(*listener.getsockname()[:2])}"

        # The standard nodes are a million objects that never go. To look through them for garbage would double the
        # time to start, and later stall the server now and then.
        gc.disable()
        logging.getLogger("asyncua").setLevel(logging.CRITICAL)  # it logs each refusal, with no limit
        from cnc_bridge.adapters.opcua.server import PlantServer

        server = PlantServer(security, url, served.title, settings.watchdog, parent)
        await server.load_standard_nodes()
        # Before it joins, since the time that a large scene's nodes take would count as silence.
        with Operator(served.host, served.port, token=served.token, timeout=None) as plant:
            welcome = plant.signals()
        nodes = server.add_plant_nodes(welcome)
        # With no timeout, a plant that was only held up gets its good values back.
        joining = AsyncPeer.join(
            served.host, served.port, name=settings.name, token=served.token, watchdog=_HUNG, timeout=None
        )
        async with await joining as peer:
            serving = asyncio.create_task(server.serve(peer, nodes, listener))
            stopping = asyncio.create_task(parent.stopping.wait())
            await asyncio.wait([serving, stopping], return_when=asyncio.FIRST_COMPLETED)
            serving.cancel()
            try:
                with suppress(asyncio.CancelledError):
                    await serving
            finally:
                await server.say_farewell()
