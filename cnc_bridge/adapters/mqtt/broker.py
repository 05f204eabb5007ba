"""Where a broker is, and how to get in. This needs no MQTT library."""

import os
import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from cnc_bridge.errors import InputError, printable
from cnc_bridge.listening import address_text
from cnc_bridge.textfile import read_bytes, read_text

DEFAULT_PREFIX = "plantsim"
PASSWORD_VARIABLE = "PLANTSIM_MQTT_PASSWORD"
FORM = "mqtt[s]://HOST[:PORT][/PREFIX]"

_URL = re.compile(r"(mqtts?)://(?:\[([0-9A-Fa-f:.]+)\]|([\w.-]{1,253}))(?::([0-9]{1,5}))?(?:/(.*))?", re.I | re.S)
_MAX_PREFIX = 200  # characters
_MAX_FILE = 1 << 20


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    tls: bool = False
    prefix: str = DEFAULT_PREFIX
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    authority: str | None = None  # a file of certificates to trust, in place of the system's
    certificate: str | None = None
    key: str | None = None  # if it is not in the certificate's file

    def __str__(self) -> str:
        return f"mqtt{'s' * self.tls}://{address_text(self.host, self.port)}/{self.prefix}"

    def tls_context(self) -> ssl.SSLContext:
        """It checks the broker's certificate and name. Raises InputError."""
        for path in filter(None, (self.authority, self.certificate, self.key)):
            read_bytes(Path(path), _MAX_FILE)  # OpenSSL would not say which file it misses
        try:
            context = ssl.create_default_context(cafile=self.authority)
        except OSError:
            raise InputError("this holds no certificate in PEM form", self.authority) from None
        if self.certificate:
            try:
                context.load_cert_chain(self.certificate, self.key, self._no_passphrase)
            except OSError:
                key = self.key or "the same file"
                raise InputError(f"this is no PEM certificate with its key in {key}", self.certificate) from None
        return context

    def _no_passphrase(self) -> NoReturn:
        raise InputError("the key is encrypted; give one without a passphrase", self.key or self.certificate)


def parse_url(url: str) -> Broker:
    if "@" in url:  # the error must not repeat it
        raise InputError("a broker's address holds no user or password; give --mqtt-user and --mqtt-password-file")
    if not (parts := _URL.fullmatch(url)):
        raise InputError(printable(f"a broker's address is {FORM}, not {url[:80]!r}"))
    scheme, ipv6, host, port, path = parts.groups()
    tls, prefix = len(scheme) == 5, (path or "").removesuffix("/") or DEFAULT_PREFIX
    if port and not 0 < int(port) <= 0xFFFF:
        raise InputError(f"a broker's port is from 1 to 65535, not {port}")
    if len(prefix) > _MAX_PREFIX or not prefix.isprintable() or re.search(r"[+#?]|^[$/]|//|/$", prefix):
        rule = f"up to {_MAX_PREFIX} characters, with no +, # or ?, no empty level, and no $ at its start"
        raise InputError(printable(f"a prefix of topics has {rule}, unlike {prefix[:80]!r}"))
    return Broker(ipv6 or host, int(port or (8883 if tls else 1883)), tls, prefix)


def find_password(path: str | None) -> str | None:
    """The file's one line, or else what the environment has."""
    password = os.environ.get(PASSWORD_VARIABLE) or None
    if path is not None:
        password = read_text(Path(path), _MAX_FILE).content.rstrip("\n")
    if password is not None and not (0 < len(password) <= 16_000 and password.isprintable()):
        raise InputError("a password is one line of 1 to 16,000 printable characters", path or PASSWORD_VARIABLE)
    return password
