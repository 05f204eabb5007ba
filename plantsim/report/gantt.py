"""The Gantt chart of the units."""

from collections.abc import Sequence

from plantsim.report.markup import Html, html, left_out, note, seconds, tag
from plantsim.report.notes import Span
from plantsim.report.outcome import Unit
from plantsim.report.story import Story
from plantsim.report.timeline import Timeline

MAX_UNITS = 60
_PER_CHART = 20
_HEIGHT = 100


def gantt(story: Story, timeline: Timeline) -> Html | None:
    outcome, work = story.outcome, story.notes.work
    if not (outcome and outcome.use):
        return None
    busiest = sorted(outcome.use, key=lambda unit: -unit.seconds)[:MAX_UNITS]
    units = [unit for unit in outcome.use if unit in busiest]
    spans = [(work or {}).get(unit.name, ()) for unit in units]
    lanes = [_lane(timeline, *each) for each in zip(units, spans, strict=True)]
    joined = any(end - start > busy + 1e-6 for each in spans for start, end, busy in each)
    fewer = len(outcome.use) - len(units)
    return html(
        note(
            f"A bar is time at work. Shares are of the {seconds(outcome.cycle_time_s)} from the first work to the last."
        ),
        (timeline.chart(lanes[first : first + _PER_CHART]) for first in range(0, len(lanes), _PER_CHART)),
        left_out("Short bars that lie close together are joined. Their height is the share of that time at work.")
        if joined
        else None,
        left_out("The recording does not say when each unit was at work.") if work is None else None,
        left_out(f"{fewer:,} units that worked less are not drawn.") if fewer else None,
    )


def _lane(timeline: Timeline, unit: Unit, spans: Sequence[Span]) -> Html:
    bars = "".join(
        f"M{start / timeline.cycle:.1f} 0v-{_HEIGHT * min(busy / (end - start), 1):.0f}H{end / timeline.cycle:.1f}V0z"
        for start, end, busy in spans
        if end > start
    )
    name = tag("b", unit.name), tag("span.sum", f"{unit.seconds:,.1f} s", tag("span", f"{unit.share:.0%}"))
    return timeline.lane("unit", name, tag("path.bar", d=Html(bars)), -_HEIGHT - 25, _HEIGHT + 50)
