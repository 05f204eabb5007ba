"""What an adapter is to the process that starts it, and the plain data that passes between the two."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from cnc_bridge.plant import Plant


class Adapter:
    """An adapter's settings: a frozen dataclass whose module imports nothing heavy. It is pickled to the process."""

    name: ClassVar[str]  # of the party on the native protocol, and of the extra that installs it
    module: ClassVar[str]  # has `async def run(settings, parent: Parent)`, and is imported in that process only
    needs: ClassVar[tuple[str, ...]] = ()  # the packages that the extra brings, as they are imported

    def prepare(self, plant: Plant) -> "Adapter":
        """The settings to send, with files read. This runs before any process starts, and may raise InputError."""
        return self


@dataclass(frozen=True)
class Served:
    """The plant that an adapter joins, and what the user has said of access to all of its servers."""

    title: str  # the scene's name
    host: str
    port: int
    token: str | None = field(default=None, repr=False)
    allow: tuple[str, ...] = ()  # addresses and networks
    insecure: bool = False  # a server may listen beyond loopback with no protection


@dataclass(frozen=True)
class Verdict:
    ok: bool
    text: str  # "OK", or "FAILED, 2 alarms"
    result: Mapping[str, Any]  # as `--json` prints it
