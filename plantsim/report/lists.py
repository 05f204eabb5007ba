"""The tables of checks, faults, forces and alarms, and the facts that identify a run."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from cnc_bridge.plant import Event
from plantsim.report.markup import Content, Html, badge, html, left_out, note, number, seconds, table, tag
from plantsim.report.story import MAX_EVENTS, Story
from plantsim.results.checks import shown
from plantsim.results.milling import ProgramAlarm
from plantsim.snapshots.faults import FaultSpan

MAX_ROWS = 300


def checks(story: Story) -> Html | None:
    if not (judgement := story.notes.judgement):
        return None
    rows: list[Sequence[Content]] = [
        (
            f"C{k}",
            badge(check.passed, "passed" if check.passed else "failed"),
            (check.text, tag("small", f"line {check.line}") if check.line else None),
            (check.message, (tag("code.value", f"{name} = {shown(value)}") for name, value in check.values.items())),
            "" if check.time is None else seconds(check.time),
        )
        for k, check in sorted(enumerate(judgement.checks, 1), key=lambda each: each[1].passed)
    ]
    measures = [tag("div", tag("dt", name), tag("dd", shown(value))) for name, value in judgement.measures.items()]
    return html(
        _listed(("No.", "Result", "Expected", "What happened", "At"), rows, (4,)),
        tag("dl.measures", measures) if measures else None,
    )


def faults(story: Story) -> Html | None:
    def times(start: float | None, end: float | None) -> tuple[str, str]:
        return ("", "") if start is None else (seconds(start), "the end" if end is None else seconds(end))

    def effect(fault: FaultSpan) -> Content:
        if fault.felt is not None:
            return f"at {seconds(fault.felt)}"
        return tag("span.badge.caution", "! never struck" if fault.start is None else "! never")

    rows: list[Sequence[Content]] = [
        (
            tag("span.fault", f"◆ F{k}"),
            fault.kind,
            tag("code", fault.target),
            ", ".join(f"{key} = {_setting(value)}" for key, value in fault.settings.items()),
            *times(fault.start, fault.end),
            effect(fault),
        )
        for k, fault in enumerate(story.faults, 1)
    ]
    rows += (
        (
            tag("span.force", "■"),
            "forced",
            tag("code", each.signal),
            shown(each.value),
            *times(each.start, each.end),
            "",
        )
        for each in story.forces
    )
    cut = left_out(f"Only the first {MAX_EVENTS:,} forces are counted.") if len(story.forces) >= MAX_EVENTS else None
    return (
        html(_listed(("No.", "Kind", "On", "Settings", "From", "Until", "Came into play"), rows, (4, 5)), cut)
        if rows
        else None
    )


def _setting(value: object) -> str:
    return shown(value) if isinstance(value, int | float) else str(value)


def alarms(story: Story) -> Html | None:
    rows: list[Sequence[Content]] = [
        (
            tag("span.alarm", f"▲ A{k}"),
            seconds(alarm.elapsed),
            tag("code", alarm.event.kind),
            (
                alarm.event.message,
                _program_line(story, alarm.event),
                tag("small", "before a reset") if story.before_reset(alarm) else None,
            ),
            ", ".join(alarm.event.nodes),
        )
        for k, alarm in enumerate(story.alarms, 1)
    ]
    kinds = Counter(alarm.event.kind for alarm in story.alarms)
    full = " A run keeps no more, so later ones may be lacking." if len(rows) >= MAX_EVENTS else ""
    tally = note(", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common()), ".", full) if rows[5:] else None
    return html(tally, _listed(("No.", "At", "Kind", "Message", "Concerns"), rows, (1,))) if rows else None


def _program_line(story: Story, event: Event) -> Content:
    if not (isinstance(event, ProgramAlarm) and event.line):
        return None
    named = re.search(rf"\bline {event.line}\b", event.message)
    return None if named else tag("small", f"in line {event.line}"), story.listing.quote(event.line, event.file)


def messages(story: Story) -> Html | None:
    said = story.outcome.program.messages if story.outcome and story.outcome.program else ()
    rows = [(str(each.line), each.text) for each in said]
    return _listed(("Line", "Text"), rows, ()) if rows else None


def _listed(headings: Sequence[str], rows: Sequence[Sequence[Content]], numbers: Sequence[int]) -> Html:
    more = left_out(f"{len(rows) - MAX_ROWS:,} more are not listed.") if rows[MAX_ROWS:] else None
    return html(table(headings, rows[:MAX_ROWS], numbers), more)


def facts(story: Story) -> Html:
    return tag("dl.facts", ((tag("dt", name), tag("dd", value)) for name, value in _facts(story) if value))


def _facts(story: Story) -> Iterator[tuple[str, Content]]:
    outcome, notes, recording = story.outcome, story.notes, story.recording
    yield "Scenario", notes.judgement.path if notes.judgement else None
    yield "Scene", story.scene
    yield "Settings", ", ".join(notes.settings)
    yield "Job", ", ".join(notes.job)
    if outcome and (program := outcome.program):
        stopped = "" if program.finished else f", stopped in line {program.line}" if program.line else ", not finished"
        yield "Program", f"{program.path}, with {program.feed_length:,.0f} mm at feed{stopped}"
    pace = (
        f", cycle {recording.layout.cycle * 1000:g} ms, step {recording.layout.step * 1000:g} ms" if recording else ""
    )
    yield "Mode", story.mode + pace
    yield "Ended", notes.ended
    yield "Simulated by", f"plantsim {recording.release}" if recording else "plantsim"
    if not outcome:
        return
    yield "Physics engine", outcome.engine
    yield "Took", f"{outcome.wall_s:,.1f} s"
    yield "Seed", str(outcome.seed)
    yield "Real time", outcome.realtime.summary if outcome.realtime else None
    sinks = Counter(part.taken_by for part in outcome.parts if part.taken_by)
    yield "Delivered", ", ".join(f"{count:,} to {sink}" for sink, count in sorted(sinks.items()))
    if mass := outcome.mass_balance:
        shares = " + ".join(f"{key} {mass.get(key, 0):,.2f}" for key in ("pieces", "remnants", "kerfs", "holes"))
        yield (
            "Mass balance",
            f"stock {number(mass.get('stock', 0))} kg = {shares}, off by {abs(mass.get('error', 0)):.4%}",
        )
    yield "Digest of all signals", tag("code", outcome.trace)
