"""Opens a server's port, or says in plain words why that cannot be done."""

import errno
import os
import socket
from collections.abc import Callable

from cnc_bridge.errors import InputError


def address_text(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def listen(host: str, port: int, vet: Callable[[str], None] | None = None, server: str = "") -> socket.socket:
    """Bind one address, IPv4 if the host has one: with port 0, several would each get a different port.

    `vet` is shown that address first, and may refuse it. `server` says in an error which of several this is.
    """
    refusal = f"{server}: cannot listen on {address_text(host, port)}".removeprefix(": ")
    if not 0 <= port <= 0xFFFF:
        raise InputError(f"{refusal}: a port is from 0 to 65535")
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        raise InputError(f"{refusal}: {host!r} is no known host name or address") from None
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    if vet is not None:
        vet(str(address[0]))
    try:
        return socket.create_server(address, family=family)
    except OSError as error:
        reasons = {
            errno.EADDRINUSE: "the port is in use; choose another, or 0 for any free one",
            errno.EADDRNOTAVAIL: "that is not an address of this machine",
        }
        code = error.errno or 0
        raise InputError(f"{refusal}: {reasons.get(code) or os.strerror(code)}") from None
