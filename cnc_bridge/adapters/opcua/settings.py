"""What the user says of the OPC UA server."""

from dataclasses import dataclass
from os import PathLike
from typing import ClassVar

from cnc_bridge.adapters.adapter import Adapter
from cnc_bridge.errors import InputError

DEFAULT_PORT = 4840
DEFAULT_WATCHDOG = 10.0  # s; an idle client may speak only once in several seconds

_Path = str | PathLike[str] | None


@dataclass(frozen=True, kw_only=True)
class OpcUa(Adapter):
    """Serves the plant's signals over OPC UA. The fields are the flags `--opcua` and `--opcua-...` of `serve`."""

    name: ClassVar[str] = "opcua"
    module: ClassVar[str] = "cnc_bridge.adapters.opcua.start"
    needs: ClassVar[tuple[str, ...]] = ("asyncua", "cryptography")

    host: str = "127.0.0.1"
    port: int = DEFAULT_PORT  # 0 picks a free one
    users: _Path = None  # a file of name:password
    certificate: _Path = None
    key: _Path = None
    pki: _Path = None  # a folder in which a certificate and key are made once
    trust: _Path = None  # a folder of trusted client certificates
    watchdog: float = DEFAULT_WATCHDOG  # s of silence after which a client's drives stop; 0 for its session's timeout

    def __post_init__(self) -> None:
        if not 0 <= self.port <= 65535:
            raise InputError(f"a port is a number from 0 to 65535, not {self.port}")
        if not 0 <= self.watchdog <= 3600:
            raise InputError(f"--opcua-watchdog must be from 0 to 3600 s, not {self.watchdog:g}")
        for field in ("users", "certificate", "key", "pki", "trust"):
            if getattr(self, field) == "":  # as from a shell variable that is not set
                raise InputError(f"--opcua-{field} has an empty path")
        if (self.certificate is None) != (self.key is None):
            raise InputError("--opcua-certificate and --opcua-key go together")
        if self.certificate and self.pki:
            raise InputError("give either --opcua-pki, or --opcua-certificate and --opcua-key")
        if self.trust and not (self.certificate or self.pki):
            raise InputError("--opcua-trust needs a certificate for the server: give --opcua-pki DIR to have one made")
