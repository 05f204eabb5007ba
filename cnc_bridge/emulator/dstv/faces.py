"""The face and reference letters, which a data line may leave to the lines before it."""

from dataclasses import dataclass

from cnc_bridge.emulator.dstv.lines import Line
from cnc_bridge.emulator.dstv.part import FLANGE_FACES, WEB_FACES


@dataclass
class Letters:
    face: str = ""  # holds to the end of the block
    reference: str = "u"  # holds to the end of the file

    def take(self, line: Line, face: str, reference: str) -> None:
        if face and face not in WEB_FACES + FLANGE_FACES:
            raise line.error(f"the face must be v, h, o or u, not {face!r}")
        if reference not in ("", "o", "s", "u"):
            raise line.error(f"the reference letter after x must be o, s or u, not {reference!r}")
        if not (face or self.face):
            raise line.error("the first line of a block must name its face: v, h, o or u")
        self.face = face or self.face
        self.reference = reference or self.reference
