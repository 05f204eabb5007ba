"""Lanes over one time axis, with the alarms and faults marked across them.

A lane is a picture that stretches, in which x counts cycles. All text is HTML, and keeps its size at any width.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import floor, log10

from plantsim.report.markup import Content, Html, html, number, seconds, tag
from plantsim.report.story import Story

_COLUMNS = 2000  # marks that lie nearer than this share of the run are drawn as one
_FLAGS = 9  # in one row, at most


@dataclass(frozen=True)
class Mark:
    label: str
    start: float
    end: float
    text: str


class Timeline:
    def __init__(self, story: Story) -> None:
        self.cycle = story.recording.layout.cycle if story.recording else 0.01
        self.last = round(story.end / self.cycle)
        self.cycles = self.last + self.last // 100 + 1  # a margin, so that what happens in the last cycle shows
        self.end = self.cycles * self.cycle
        self._kinds = [(kind, name, sorted(marks, key=lambda each: each.start)) for kind, name, marks in _marks(story)]
        self._head = html(self._flag_row(*kind) for kind in self._kinds if kind[2])

    def definitions(self) -> Html:
        """Once in the page: what each chart draws across its lanes, and what the script needs to know."""
        paths = {kind: self._paths(kind, marks) for kind, _, marks in self._kinds if marks}
        groups = tag("g", paths.pop("gap", None), id="gaps"), tag("g", paths.values(), id="marks")
        sizes = {"data_cycles": str(self.cycles), "data_last": str(self.last), "data_cycle": str(self.cycle)}
        return tag("svg", tag("defs", groups), id="run", aria_hidden="true", **sizes)

    def chart(self, lanes: Iterable[Content], title: Content = None) -> Html:
        """Marks lie under the curves, so that none hides a spike. Gaps lie over them."""
        ticks = (tag("span", f"{number(time)} s", style=f"--at:{time / self.end:.6f}") for time in _ticks(self.end))
        under = tag("div.under", tag("div.ticks", ticks), self._picture(tag("use", href="#marks"), 0, 1))
        over = tag("div.over", self._picture(tag("use", href="#gaps"), 0, 1))
        return tag("div.chart", under, tag("div.lane.ruler", tag("div.name", title)), self._head, lanes, over)

    def lane(self, kind: str, name: Content, drawn: Content, top: int, height: int, *more: Content) -> Html:
        track = tag("div.track", self._picture(drawn, top, height) if drawn else None, more)
        return tag(f"div.lane.{kind}", tag("div.name", name), track)

    def _picture(self, drawn: Content, top: int, height: int) -> Html:
        return tag("svg", drawn, viewBox=f"0 {top} {self.cycles} {height}", preserveAspectRatio="none")

    def _paths(self, kind: str, marks: Sequence[Mark]) -> Html:
        lines = {floor(mark.start / self.end * _COLUMNS): mark.start for mark in reversed(marks)}.values()
        bands: list[list[float]] = []
        for mark in marks:
            if bands and mark.end > mark.start and mark.start - bands[-1][1] < self.end / _COLUMNS:
                bands[-1][1] = max(bands[-1][1], mark.end)
            elif mark.end > mark.start:
                bands.append([mark.start, mark.end])
        areas = "".join(f"M{start / self.cycle:.1f} 0V1H{end / self.cycle:.1f}V0z" for start, end in bands)
        return html(
            tag(f"path.band.{kind}", d=Html(areas)) if areas else None,
            tag(f"path.mark.{kind}", d=Html("".join(f"M{time / self.cycle:.1f} 0V1" for time in lines))),
        )

    def _flag_row(self, kind: str, name: str, marks: Sequence[Mark]) -> Html:
        """Marks that would cover one another share a flag, which stands at the first."""
        groups: list[list[Mark]] = []
        for mark in marks:
            if groups and mark.start - groups[-1][0].start < self.end / _FLAGS:
                groups[-1].append(mark)
            else:
                groups.append([mark])
        flags = (
            tag(
                "span.flag",
                first.label + (f" +{len(others):,}" if others else ""),
                style=f"--at:{min(first.start / self.end, 1):.6f}",
                title=f"{seconds(first.start)}: {first.text[:200]}",
            )
            for first, *others in groups
        )
        return tag(f"div.lane.flags.{kind}", tag("div.name", name), tag("div.track", flags))


def _marks(story: Story) -> Iterator[tuple[str, str, list[Mark]]]:
    def until(end: float | None) -> float:
        return story.end if end is None else end

    gaps = story.recording.gaps if story.recording else []
    yield "gap", "Not recorded", [Mark("gap", start, end, "nothing is recorded") for start, end in gaps]
    yield "reset", "Last reset", [Mark("reset", story.reset, story.reset, "reset")] if story.reset else []
    yield (
        "force",
        "Forced signals",
        [Mark("■ forced", each.start, until(each.end), each.signal) for each in story.forces],
    )
    faults = [
        Mark(f"◆ F{k}", each.start, until(each.end), each.text)
        for k, each in enumerate(story.faults, 1)
        if each.start is not None
    ]
    yield "fault", "Faults", faults
    checks = [
        Mark(f"✗ C{k}", each.time, each.time, each.text)
        for k, each in enumerate(story.checks, 1)
        if not each.passed and each.time is not None
    ]
    yield "check", "Failed checks", checks
    alarms = [
        Mark(f"▲ A{k}", each.elapsed, each.elapsed, f"{each.event.kind}: {each.event.message}")
        for k, each in enumerate(story.alarms, 1)
    ]
    yield "alarm", "Alarms", alarms


def _ticks(end: float) -> list[float]:
    power = 10.0 ** floor(log10(end / 10))
    step = next(power * times for times in (1, 2, 5, 10, 20) if end / (power * times) <= 10)
    return [k * step for k in range(11) if k * step < 0.96 * end]
