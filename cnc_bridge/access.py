"""Who may connect: the rule for listening addresses, lists of allowed clients, and shared tokens."""

import hmac
import os
import socket
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from pathlib import Path

from cnc_bridge.errors import InputError
from cnc_bridge.textfile import read_text

TOKEN_VARIABLE = "PLANTSIM_TOKEN"
TOKEN_LENGTHS = range(8, 1025)


class AllowList:
    """Addresses and networks, such as `192.168.0.5`, `10.1.0.0/16` or `fd00::/8`. An empty list admits everyone."""

    def __init__(self, entries: Iterable[str] = ()) -> None:
        texts = [entries] if isinstance(entries, str) else entries
        self._networks = tuple(_network(part.strip()) for text in texts for part in text.split(","))

    def __bool__(self) -> bool:
        return bool(self._networks)

    @property
    def entries(self) -> list[str]:
        """What makes the same list again, in another process."""
        return [str(network) for network in self._networks]

    def admits(self, host: str) -> bool:
        address = plain_address(host)
        return not self._networks or (address is not None and any(address in each for each in self._networks))


@dataclass(frozen=True)
class Access:
    """A client must pass all that is given. `waived` lets a server with neither listen beyond loopback."""

    token: str | None = field(default=None, repr=False)
    allow: AllowList = field(default_factory=AllowList)
    waived: bool = False

    def __post_init__(self) -> None:
        if self.token is not None:
            _check_token(self.token, None)

    @property
    def protected(self) -> bool:
        return self.token is not None or bool(self.allow) or self.waived


def plain_address(host: str) -> IPv4Address | IPv6Address | None:
    """Without a zone, and IPv4 where IPv6 only wraps it. None for what is no address."""
    try:
        address = ip_address(host.partition("%")[0])
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach what listens at `host`. A name counts if all its addresses do."""
    if (address := plain_address(host)) is not None:
        return address.is_loopback
    try:
        found = socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        return False
    return all((each := plain_address(str(entry[4][0]))) is not None and each.is_loopback for entry in found)


def require_protection(host: str, protected: bool, server: str, remedy: str) -> None:
    if not protected and not is_loopback(host):
        raise InputError(f"{server} on {host!r} would be open to everyone who can reach it; {remedy}")


def find_token(path: str | os.PathLike[str] | None = None) -> str | None:
    """The token in the file if one is named, else the one in the environment. Blanks around it do not count."""
    if path is not None:
        return _check_token(read_text(Path(path), 1 << 20).content.strip(), path)
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    return _check_token(token, TOKEN_VARIABLE) if token else None


def same_secret(given: str, secret: str) -> bool:
    """Takes a time that tells nothing of the secret, not even its length."""
    return hmac.compare_digest(sha256(given.encode()).digest(), sha256(secret.encode()).digest())


def _check_token(token: str, place: str | os.PathLike[str] | None) -> str:
    if len(token) not in TOKEN_LENGTHS or not token.isprintable():
        raise InputError(f"a token is one line of {TOKEN_LENGTHS[0]} to {TOKEN_LENGTHS[-1]} characters", place)
    return token


def _network(text: str) -> IPv4Network | IPv6Network:
    try:
        network = ip_network(text, strict=False)
    except ValueError:
        raise InputError(
            f"the allowed client {text[:80]!r} is no address or network, such as 192.168.0.5 or 192.168.0.0/24"
        ) from None
    if plain_address(text.partition("/")[0]) != plain_address(str(network.network_address)):
        raise InputError(f"the allowed client {text!r} is unclear: give the one address, or the network {network}")
    if isinstance(network, IPv6Network) and (wrapped := network.network_address.ipv4_mapped):
        return IPv4Network((wrapped, network.prefixlen - 96))
    return network
