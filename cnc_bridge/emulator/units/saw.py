"""The mitre saw."""

from cnc_bridge.emulator.bores import APPROACH
from cnc_bridge.emulator.dstv import Profile
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.motion import Axis, Positioner
from cnc_bridge.emulator.plc import Io, Sequence, together
from cnc_bridge.emulator.program import Sawing
from cnc_bridge.emulator.units.drills import STAND_OFF
from cnc_bridge.emulator.units.load import check_idle, under_load

_RUN_UP_SECONDS = 10.0


class Saw:
    def __init__(self, io: Io, line: LineData) -> None:
        self._io, self._supervised = io, line.supervised
        self._mitre = Positioner(io, "saw_mitre", window=0.0005)
        self._feed = Axis(io, "saw_feed", line.rapid_speed * 0.75, line.rapid_acceleration)
        self._pusher_height = line.pusher_height if line.pusher else 0.0

    def swivel(self, angle: float) -> Sequence:
        return self._mitre.move(angle)

    def cut(self, sawing: Sawing, profile: Profile) -> Sequence:
        io, cuts = self._io, self._io["saw.cuts"]
        io["saw.run"] = True
        running_up = io.wait_for("saw.at_speed", _RUN_UP_SECONDS, "the blade", "its motor or the signal has failed")
        yield from together(self._feed.move(profile.width + APPROACH), running_up)
        cutting = self._feed.move(-APPROACH / 2, sawing.feed)
        if self._supervised:
            check_idle(io, "saw")
            cutting = under_load(io, "saw", cutting, profile.web, "blade")
        yield from cutting
        what, cause = "the saw to report a finished cut (saw.cuts)", "the blade has broken in the cut"
        yield from io.wait(lambda: io["saw.cuts"] > cuts, 1.0, what, cause)
        yield from self._feed.move(max(profile.width, self._pusher_height) + STAND_OFF)
        io["saw.run"] = False

    def park(self) -> Sequence:
        return self._feed.move(self._feed.home)
