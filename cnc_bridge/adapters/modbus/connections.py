"""Modbus TCP's connections and frames.

pymodbus's own server takes any number of clients, runs one client's requests side by side, and buffers answers without
limit. Here each client's requests run in order, and one that does not read is not read from.
"""

import asyncio
import socket
import struct
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from cnc_bridge.access import AllowList

MAX_CONNECTIONS = 32
FRAME_TIME = 5.0  # s from a frame's first byte to its last

_HEADER = struct.Struct(">HHHB")  # transaction, protocol, the length of the rest, unit
_LENGTHS = range(2, 255)

Answer = Callable[[str, int, bytes], Awaitable[bytes]]  # is given the client's host, the unit id and the request


class Connections:
    def __init__(self, answer: Answer, allow: AllowList, tell: Callable[[str], None]) -> None:
        self._answer, self._allow, self._tell = answer, allow, tell
        self._last_request: dict[asyncio.StreamWriter, float] = {}  # 0 before the first

    async def start(self, listening: socket.socket) -> None:
        self._server = await asyncio.start_server(self._serve, sock=listening, limit=4096)

    def close(self) -> None:
        self._server.close()
        for writer in self._last_request:
            writer.transport.abort()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
                if (peer := writer.get_extra_info("peername")) and self._admit(peer[0], writer):
                    await self._converse(peer[0], reader, writer)
        finally:
            self._last_request.pop(writer, None)
            writer.transport.abort()

    def _admit(self, host: str, writer: asyncio.StreamWriter) -> bool:
        if not self._allow.admits(host):
            self._tell(f"refused {host}, which is not among the allowed clients")
            return False
        if len(self._last_request) >= MAX_CONNECTIONS:
            # A PLC that is restarted leaves its old connections open, and they must not lock it out.
            idlest = min(self._last_request, key=self._last_request.__getitem__)
            del self._last_request[idlest]
            idlest.transport.abort()
            self._tell(f"over {MAX_CONNECTIONS} connections are open, so the one that was silent longest is closed")
        self._last_request[writer] = 0.0
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return True

    async def _converse(self, host: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while first := await reader.read(1):
            try:
                async with asyncio.timeout(FRAME_TIME):
                    transaction, protocol, length, unit = _HEADER.unpack(first + await reader.readexactly(6))
                    if protocol != 0 or length not in _LENGTHS:
                        self._tell(f"closed a connection from {host}, which does not speak Modbus TCP")
                        return
                    request = await reader.readexactly(length - 1)
            except TimeoutError:
                self._tell(f"closed a connection from {host}, which left a frame unfinished for {FRAME_TIME:g} s")
                return
            if writer not in self._last_request:
                return
            self._last_request[writer] = time.monotonic()
            response = await self._answer(host, unit, request)
            writer.write(_HEADER.pack(transaction, 0, len(response) + 1, unit) + response)
            await writer.drain()
            await asyncio.sleep(0)  # nothing above gives way to other clients while this one has sent ahead
