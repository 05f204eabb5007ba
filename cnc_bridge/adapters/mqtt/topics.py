"""The names of topics, and the JSON on them."""

import json
from hashlib import blake2b
from typing import Any, NamedTuple

VERSION = 1

_RESERVED = frozenset("/+#$%")
_MAX_LEVEL = 200  # characters


class Post(NamedTuple):
    """A message for the broker. Retained and empty, it deletes what the topic holds."""

    topic: str
    payload: bytes
    retain: bool = True
    expiry: int | None = None  # s after which a broker of MQTT 5 drops it


class Topics:
    def __init__(self, prefix: str) -> None:
        root = f"{prefix}/v{VERSION}"
        self.status, self.signals, self.state = f"{root}/status", f"{root}/signals", f"{root}/state"
        self.alarm, self.alarms = f"{root}/alarm", f"{root}/alarms"
        self.layout, self.key, self.update = f"{root}/view/layout", f"{root}/view/key", f"{root}/view/update"
        # A signal's level follows these.
        self.signal, self.set, self.answer = f"{root}/signal/", f"{root}/set/", f"{root}/answer/"


def level(name: str) -> str:
    """A name as one level of a topic. No two names give the same one."""
    text = "".join(each if each.isprintable() and each not in _RESERVED else _escaped(each) for each in name)
    if 0 < len(text) <= _MAX_LEVEL:
        return text
    return f"{text[: _MAX_LEVEL - 40]}%~{blake2b(text.encode(), digest_size=16).hexdigest()}"


def _escaped(character: str) -> str:
    return "".join(f"%{byte:02X}" for byte in character.encode(errors="surrogatepass"))


def to_json(data: object) -> bytes:
    return json.dumps(data, separators=(",", ":"), allow_nan=False).encode()


def json_object(payload: bytes) -> dict[str, Any]:
    """Empty for anything but a JSON object of modest size: anyone may have published it."""
    try:
        data = json.loads(payload) if len(payload) <= 1 << 17 else None
    except (ValueError, RecursionError):
        data = None
    return data if isinstance(data, dict) else {}
