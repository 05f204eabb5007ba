"""What a scene was made from, so that the same scene can be made again without the disk."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from cnc_bridge.errors import InputError
from cnc_bridge.textfile import read_bytes

Use = Literal["include", "mesh"]


@dataclass(eq=False, repr=False)
class Sources:
    """Each file is found and read once, and goes by the path under which it was first found."""

    files: dict[Path, bytes] = field(default_factory=dict)  # the main file first
    links: dict[tuple[Use, str, str], Path] = field(default_factory=dict)  # by the file that names it, and that name
    sealed: bool = False  # whether these are all there is, and the paths are only labels
    overrides: dict[str, Any] = field(default_factory=dict)
    loaded: dict[str, Any] = field(default_factory=dict)  # attributes of the scene that a program may set afterwards
    placed: set[str] = field(default_factory=set)  # the nodes that it has given another pose
    _first: dict[Path, Path] = field(default_factory=dict)

    def find(self, use: Use, owner: str, name: str, search: Callable[[], Path]) -> Path:
        if (use, owner, name) not in self.links:
            if self.sealed:
                raise InputError(f"the recording does not hold the file {name[:200]!r}")
            self.links[use, owner, name] = self.spelling(search())
        return self.links[use, owner, name]

    def spelling(self, path: Path) -> Path:
        """The same for all the ways to spell a path."""
        return path if self.sealed else self._first.setdefault(path.resolve(), path)

    def read(self, path: Path, max_bytes: int) -> bytes:
        if not self.sealed and path not in self.files:
            self.files[path] = read_bytes(path, max_bytes)
        if len(self.files[path]) > max_bytes:
            raise InputError(f"the file is larger than the limit of {max_bytes // 2**20} MiB", path)
        return self.files[path]
