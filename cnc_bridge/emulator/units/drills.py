"""The three spindles of the drill portal, and the probes on them."""

from collections.abc import Generator, Iterable

from cnc_bridge.emulator.bores import Bore, OffSize, Tool
from cnc_bridge.emulator.dstv import Profile
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.motion import Axis
from cnc_bridge.emulator.pieces import SMALLEST_DRILL
from cnc_bridge.emulator.plc import Io, Sequence, SequenceError, together
from cnc_bridge.emulator.program import Stop, in_tool_order
from cnc_bridge.emulator.rolling import limits_of
from cnc_bridge.emulator.units.load import check_idle, under_load

STAND_OFF = 25.0  # mm that a tool keeps from a moving bar
_TOOL_SECONDS = 60.0  # for a change and the run-up
_PROBING = 0.2  # mm a cycle
_PROBE_MARGIN = 2.0  # mm that a probe searches beyond the rolling tolerance


class Drill:
    def __init__(self, io: Io, face: str, line: LineData) -> None:
        self._io, self.face, self._name, self._line = io, face, f"drill_{face}", line
        self._cross, self._feed = self._axis("cross"), self._axis("feed")
        self._along = self._axis("x") if line.has_x_axes else None
        self._wanted = self.tool

    def _axis(self, name: str) -> Axis:
        return Axis(self._io, f"{self._name}_{name}", self._line.rapid_speed, self._line.rapid_acceleration)

    @property
    def tool(self) -> Tool:
        """The one that is loaded. Only a spindle with an x axis is ever given an end mill."""
        io, name = self._io, self._name
        return round(io[f"{name}.tool_diameter"], 6), bool(self._along and io[f"{name}.tool_is_mill"])

    def ask_for(self, tool: Tool) -> None:
        io, name = self._io, self._name
        self._wanted, io[f"{name}.diameter"], io[f"{name}.run"] = tool, tool[0], True
        if self._along:
            io[f"{name}.mill"] = tool[1]

    def fit_into(self, room: float) -> Sequence:
        """Have a tool that is no wider than that."""
        if self._wanted[0] > room:
            self.ask_for((max(room, SMALLEST_DRILL), False))
        if self.tool[0] > room:
            yield from self._ready(self._wanted)

    def hover(self, along: float, cross: float, profile: Profile) -> Sequence:
        moves = [self._cross.move(cross), self._feed.move(self._clear_of(profile))]
        return together(*moves, *([self._along.move(along)] if self._along else []))

    def make(self, bores: Iterable[Bore], profile: Profile) -> Sequence:
        for bore in bores:
            self.ask_for(bore.tool)
            yield from together(self.hover(bore.along, bore.cross, profile), self._ready(bore.tool))
            if self._line.supervised:
                check_idle(self._io, self._name)
            yield from self._feed.move(bore.start, settle=False)
            cutting = self._cut(bore)
            if self._line.supervised:
                wall, what = profile.web if self.face == "v" else profile.flange, "end mill" if bore.path else "drill"
                cutting = under_load(self._io, self._name, cutting, wall, what)
            yield from cutting
            yield from self._feed.move(self._clear_of(profile))

    def _cut(self, bore: Bore) -> Sequence:
        yield from self._feed.move(bore.end, self._line.drill_feed)
        for point in bore.path:
            assert self._along
            yield from self._along.move_with(self._cross, point, self._line.mill_feed)

    def probe(
        self, along: float, cross: float, nominal: float, scatter: float, profile: Profile, what: str
    ) -> Generator[None, None, float]:
        """How far a surface lies from its nominal place on the feed axis."""
        io, probe, stylus = self._io, f"{self._name}_probe", self._line.probe_length
        scatter += _PROBE_MARGIN
        yield from self.hover(along, cross, profile)
        yield from self._feed.move(nominal + stylus + scatter)
        io[f"{probe}.deploy"] = True
        yield
        if io[f"{probe}.touched"]:
            seen = f"{what} is over {scatter:g} mm nearer than it should be ({probe}.touched)"
            raise SequenceError("not_found", f"{seen}: the bar has another section, or the probe is stuck on")
        what += f" ({probe}.rises): the bar has another section, or the probe has failed"
        touched_at = yield from self._feed.latch(-2 * scatter, _PROBING / max(io.cycle, 0.01), probe, what)
        io[f"{probe}.deploy"] = False
        # The drills' strokes follow this, so a wild value would ram them into the bar.
        if abs(off := touched_at - stylus - nominal) > scatter + _PROBE_MARGIN:
            seen = f"the probe has latched a place {off:.0f} mm off, outside its search ({probe}.rise_position)"
            raise SequenceError("sensor_fault", f"{seen}: its latch has failed")
        yield from self._feed.move(self._clear_of(profile))
        return off

    def park(self) -> Sequence:
        self._io[f"{self._name}.run"] = False
        yield from self._feed.move(self._feed.home)

    def _clear_of(self, profile: Profile) -> float:
        return STAND_OFF + {"v": profile.width, "o": profile.height, "u": 0.0}[self.face]

    def _ready(self, tool: Tool) -> Sequence:
        (diameter, is_mill), io = tool, self._io
        yield from io.wait(
            lambda: io[f"{self._name}.at_speed"] and abs(self.tool[0] - diameter) < 1e-5 and self.tool[1] == is_mill,
            _TOOL_SECONDS,
            f"{self._name} to turn with {'an end mill' if is_mill else 'a drill'} of {diameter:g} mm"
            f" ({self._name}.at_speed, {self._name}.tool_diameter)",
            "its motor or its tool changer has failed",
        )


class Portal:
    """Each method takes the stops that are still to come, the present one first."""

    def __init__(self, io: Io, line: LineData) -> None:
        self._drills = {face: Drill(io, face, line) for face in "vuo"}

    def prepare(self, stops: tuple[Stop, ...], profile: Profile) -> Sequence:
        """While the bar travels, each spindle changes to its next tool, and goes to its first place at this stop."""
        moves = []
        for drill in self._drills.values():
            index = next((index for index, stop in enumerate(stops) if _own(drill, stop)), None)
            if index is not None:
                first = next(bore for near in (False, True) for bore in _round(drill, stops[index:], near))
                drill.ask_for(first.tool)
                moves += [drill.hover(first.along, first.cross, profile)] if index == 0 else []
        yield from together(*moves)

    def work(self, stops: tuple[Stop, ...], profile: Profile) -> Sequence:
        """The three work at once, except for a web hole so near a flange that two could meet."""
        for near_flange in (False, True):
            yield from together(
                *(drill.make(_round(drill, stops, near_flange), profile) for drill in self._drills.values())
            )

    def probe(self, along: float, profile: Profile) -> Generator[None, None, OffSize]:
        """The height from side o, and the web of an I from above. The bar must be clamped, and have no holes yet."""
        limits, found = limits_of(profile), {"o": 0.0, "v": 0.0}

        def touch(face: str, cross: float, nominal: float, scatter: float, what: str) -> Sequence:
            if face == "v":  # the tool follows the probe down between the flanges
                yield from self._drills[face].fit_into(profile.height - 2 * (profile.flange + limits.under + 1))
            found[face] = yield from self._drills[face].probe(along, cross, nominal, scatter, profile, what)

        level = (profile.web if profile.code == "L" else profile.width) / 2  # an angle has only its lying leg there
        touches = [touch("o", level, profile.height, max(limits.under, limits.over), "the bar's side o")]
        if profile.code == "I":
            touches.append(touch("v", profile.height / 2, (profile.width + profile.web) / 2, limits.web, "the web"))
        yield from together(*touches)
        return OffSize(found["o"], found["v"])

    def park(self) -> Sequence:
        return together(*(drill.park() for drill in self._drills.values()))


def _own(drill: Drill, stop: Stop) -> list[Bore]:
    return [bore for bore in stop.bores if bore.drill == drill.face]


def _round(drill: Drill, stops: tuple[Stop, ...], near_flange: bool) -> list[Bore]:
    """What one spindle makes in one of the two rounds of a stop."""
    own = _own(drill, stops[0])
    later = [] if near_flange else [bore for bore in own if bore.near_flange]
    later = later or next(filter(None, (_own(drill, stop) for stop in stops[1:])), [])
    bores = [bore for bore in own if bore.near_flange == near_flange]
    return in_tool_order(bores, drill.tool, [bore.tool for bore in later])
