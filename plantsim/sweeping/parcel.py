"""A sweep's files, for a machine that has none of them."""

from dataclasses import dataclass
from pathlib import Path

from plantsim.scene.mirror import mirrored


@dataclass(frozen=True)
class Parcel:
    files: dict[str, bytes]  # by their absolute path on the sender's machine
    plugins: tuple[str, ...]
    module_folders: tuple[str, ...]  # in which the import system finds those that are modules

    def unpack(self, root: Path) -> None:
        """`root` stands for the root of the sender's disk, so the files find each other by the same names."""
        for path, data in self.files.items():
            place = root
            for part in mirrored(root, path).relative_to(root).parts:
                place.mkdir(exist_ok=True)  # also a folder that the path only passes through, before a `..`
                place = place / part if part != ".." else place if place == root else place.parent
            place.write_bytes(data)
