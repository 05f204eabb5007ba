"""The sequences of a drill-saw line's single units."""

from cnc_bridge.emulator.dstv import Profile
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.motion import Axis
from cnc_bridge.emulator.plc import Io, Sequence, SequenceError, together
from cnc_bridge.emulator.program import APPROACH, Bore, Sawing

_STAND_OFF = 25.0  # mm that a tool keeps from a moving bar
_RELEASE = 15.0  # mm that a jaw backs off between two stops
_JAW_SECONDS = 15.0
_MOTOR_SECONDS = 10.0


class Clamp:
    def __init__(self, io: Io, name: str) -> None:
        self._io, self._name = io, name

    def close(self) -> Sequence:
        io, name = self._io, self._name
        io[f"{name}.close"] = True
        yield from io.wait(lambda: io[f"{name}.holding"] or io[f"{name}.empty"], _JAW_SECONDS, f"{name} to close")
        if not io[f"{name}.holding"]:
            raise SequenceError("no_part", f"{name} closed on nothing")

    def release(self) -> Sequence:
        return self._open(_RELEASE, "released")

    def open(self) -> Sequence:
        return self._open(0.0, "open")

    def _open(self, opening: float, answer: str) -> Sequence:
        self._io[f"{self._name}.close"] = False
        self._io[f"{self._name}.opening"] = opening
        yield from self._io.wait_for(f"{self._name}.{answer}", _JAW_SECONDS, f"{self._name} to open")


class Vise:
    """A datum jaw that comes up to y = 0, and a jaw that presses the bar against it."""

    def __init__(self, io: Io) -> None:
        self._datum, self._jaw = Axis(io, "datum", 0, 0), Clamp(io, "vise")

    def close(self) -> Sequence:
        yield from self._datum.position_at(0.0)
        yield from self._jaw.close()

    def release(self) -> Sequence:
        yield from self._jaw.release()
        yield from self._datum.position_at(-_RELEASE)

    def open(self) -> Sequence:
        yield from together(self._jaw.open(), self._datum.position_at(self._datum.home))


class Drill:
    def __init__(self, io: Io, face: str, line: LineData) -> None:
        self._io, self._face, self._name, self._drill_feed = io, face, f"drill_{face}", line.drill_feed
        self._cross = Axis(io, f"{self._name}_cross", line.rapid_speed, line.rapid_acceleration)
        self._feed = Axis(io, f"{self._name}_feed", line.rapid_speed, line.rapid_acceleration)

    def drill(self, bores: list[Bore], profile: Profile) -> Sequence:
        io, name = self._io, self._name
        clear = _STAND_OFF + {"v": profile.width, "o": profile.height, "u": 0.0}[self._face]
        for bore in bores:
            io[f"{name}.diameter"], io[f"{name}.run"] = bore.diameter, True
            yield from together(self._cross.move(bore.cross), self._feed.move(clear), self._ready(bore.diameter))
            yield from self._feed.move(bore.start, settle=False)
            yield from self._feed.move(bore.end, self._drill_feed)
            yield from self._feed.move(clear)

    def _ready(self, diameter: float) -> Sequence:
        io, name = self._io, self._name
        yield from io.wait(
            lambda: io[f"{name}.at_speed"] and abs(io[f"{name}.tool_diameter"] - diameter) < 1e-6,
            _MOTOR_SECONDS,
            f"{name} to turn with a drill of {diameter:g} mm",
        )

    def park(self) -> Sequence:
        self._io[f"{self._name}.run"] = False
        yield from self._feed.move(self._feed.home)


class Saw:
    def __init__(self, io: Io, line: LineData) -> None:
        self._io = io
        self._mitre = Axis(io, "saw_mitre", 0, 0, window=0.0005)
        self._feed = Axis(io, "saw_feed", line.rapid_speed * 0.75, line.rapid_acceleration)

    def swivel(self, angle: float) -> Sequence:
        return self._mitre.position_at(angle)

    def cut(self, sawing: Sawing, profile: Profile) -> Sequence:
        io, cuts = self._io, self._io["saw.cuts"]
        io["saw.run"] = True
        yield from together(
            self._feed.move(profile.width + APPROACH), io.wait_for("saw.at_speed", _MOTOR_SECONDS, "the blade")
        )
        yield from self._feed.move(-APPROACH / 2, sawing.feed)
        yield from io.wait(lambda: io["saw.cuts"] > cuts, 1.0, "the saw to report a finished cut (saw.cuts)")
        yield from self._feed.move(profile.width + _STAND_OFF)
        io["saw.run"] = False

    def park(self) -> Sequence:
        return self._feed.move(self._feed.home)


class Conveyor:
    def __init__(self, io: Io, line: LineData) -> None:
        self._io, self._speed = io, line.roller_speed

    def run_until(self, ways: tuple[str, ...], signal: str, distance: float, what: str) -> Sequence:
        io = self._io
        for way in ways:
            io[f"{way}.speed"], io[f"{way}.run"] = self._speed, True
        yield from io.wait_for(signal, 1.5 * distance / self._speed + 5, what)
        for way in ways:
            io[f"{way}.run"] = False
        yield from io.wait(lambda: not any(io[f"{way}.running"] for way in ways), _MOTOR_SECONDS, "the rollers to stop")


def take(io: Io, sink: str) -> Sequence:
    count = io[f"{sink}.count"]
    io[f"{sink}.take"] = True
    yield from io.wait(lambda: io[f"{sink}.count"] > count, 60.0, f"{sink} to take a piece")
    io[f"{sink}.take"] = False
