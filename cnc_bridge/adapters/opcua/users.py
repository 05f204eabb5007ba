"""The file of user names and passwords. No error quotes a line of it, since any line may hold a password."""

import hashlib
import hmac
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cnc_bridge.errors import InputError
from cnc_bridge.textfile import read_text

_MAX_BYTES = 2**20
_MAX_PASSWORD = 128  # bytes of UTF-8, which still fit one RSA block beside the nonce
_MAY_WRITE = {"readwrite": True, "readonly": False}


@dataclass(frozen=True)
class User:
    name: str
    may_write: bool
    digest: bytes = field(default=b"", repr=False)


ANONYMOUS = User("", may_write=True)


def read_users(path: Path) -> dict[str, User]:
    """Lines of `name:password`. Those under `[read-only]` may not write, until a `[read-write]`."""
    users: dict[str, User] = {}
    may_write = True
    for number, line in enumerate(read_text(path, _MAX_BYTES).content.split("\n"), 1):
        line = line.strip().lstrip("\ufeff")
        if not line or line.startswith("#"):
            continue
        if heading := re.fullmatch(r"\[([^\]]*)\]\s*(#.*)?", line):
            word = re.sub(r"[\s_-]", "", heading[1].lower())
            if word not in _MAY_WRITE and word != "format1":
                raise InputError("a heading is [read-only], [read-write] or [format 1]", path, number)
            may_write = _MAY_WRITE.get(word, may_write)
            continue
        name, _, password = (_composed(part.strip()) for part in line.partition(":"))
        if not name or not password or name.startswith("["):
            raise InputError("a line is a user's name, a colon and a password, as in plc:secret", path, number)
        if len(password.encode()) > _MAX_PASSWORD:
            raise InputError(f"a password has at most {_MAX_PASSWORD} bytes", path, number)
        if name in users:
            raise InputError("an earlier line has the same user", path, number)
        users[name] = User(name, may_write, _digest(password))
    if not users:
        raise InputError("there are no users in it; a line is name:password", path)
    return users


def log_in(users: Mapping[str, User], name: str, password: str) -> User | None:
    user = users.get(_composed(name))
    fits = hmac.compare_digest(_digest(_composed(password)), user.digest if user else bytes(32))
    return user if fits else None


def _composed(text: str) -> str:
    """An accented letter has two spellings, and editors and clients differ in which they use."""
    return unicodedata.normalize("NFC", text)


def _digest(password: str) -> bytes:
    return hashlib.sha256(password.encode()).digest()
