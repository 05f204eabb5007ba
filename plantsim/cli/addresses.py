"""Ports and addresses among the flags."""

from argparse import ArgumentTypeError


def port_number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= 5 and int(text) <= 65535):
        raise ArgumentTypeError(f"a port is a number from 0 to 65535, not {text!r}")
    return int(text)


def listening_address(text: str) -> tuple[str, int]:
    """`PORT`, on loopback, or `HOST:PORT`."""
    host, colon, port = text.rpartition(":")
    if colon and (not host or "/" in host):
        raise ArgumentTypeError(f"an address is PORT, HOST:PORT or [IPV6]:PORT, not {text[:80]!r}")
    return host.removeprefix("[").removesuffix("]") or "127.0.0.1", port_number(port)
