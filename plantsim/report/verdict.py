"""The head of a report: the verdict, why, and all that qualifies it."""

from collections.abc import Iterator
from pathlib import PureWindowsPath

from cnc_bridge.wording import counted
from plantsim.report.markup import Content, Html, bullets, html, number, seconds, tag
from plantsim.report.milling import labels
from plantsim.report.story import Story
from plantsim.results.problems import problem_counts

_MOST = 8  # lines of each kind


def passed(story: Story) -> bool:
    judgement = story.notes.judgement
    return story.outcome is not None and (judgement.passed if judgement else story.outcome.ok)


def word(story: Story) -> str:
    if story.outcome is None:
        return "NO RESULT"
    return "FAILED" if not passed(story) else "PASSED" if story.notes.judgement else "OK"


def name(story: Story) -> str:
    return story.notes.judgement.name if story.notes.judgement else _subject(story)


def _subject(story: Story) -> str:
    program = story.outcome.program if story.outcome else None
    return f"{PureWindowsPath(program.path).name} on {story.scene}" if program else story.scene


def verdict(story: Story) -> Html:
    good, judgement = passed(story), story.notes.judgement
    causes, cautions = [] if good else list(_causes(story)), list(_cautions(story))
    kind = f"Scenario on {story.scene}" if judgement else "Run"
    return html(
        tag("p.kicker", f"plantsim report · {kind} · simulated in {story.mode} mode"),
        tag("h1", name(story)),
        tag("p.description", judgement.description) if judgement and judgement.description else None,
        tag(
            f"div.verdict.{'bad' if not good else 'good' if story.end else 'caution'}",
            tag("strong", f"{'✓' if good else '✗'} {word(story)}"),
            tag("div", tag("p", _summary(story)), bullets(causes, _MOST) if causes else None),
        ),
        tag("dl.figures", (tag("div", tag("dt", what), tag("dd", value)) for what, value in _figures(story))),
        tag("div.cautions", tag("b", "! To be read with the verdict"), bullets(cautions, 100)) if cautions else None,
    )


def _summary(story: Story) -> str:
    outcome, judgement = story.outcome, story.notes.judgement
    if outcome is None:
        return "The recording holds no result that can be read. The run may still be going on, or was cut short."
    found = story.milled.deviation if story.milled else None
    counts = (
        *problem_counts(outcome.alarms, outcome.pieces, outcome.missing),
        (found.gouge.count if found else 0, "gouge"),
        (found.leftover.count if found else 0, "leftover region"),
    )
    problems = ", ".join(counted(*each) for each in counts if each[0])
    if judgement:
        checks = counted(len(judgement.checks), "check")
        held = f"{len(judgement.failures):,} of {checks} failed." if not judgement.passed else f"{checks}, all passed."
        return f"{held} The run itself had {problems or 'no alarm'}."
    if problems or not outcome.ok:
        return f"The run had {problems or 'a failure'}."
    if not story.end:
        return "Nothing was simulated."
    made = f", and {counted(len(outcome.pieces), 'piece')} in tolerance" if outcome.pieces else ""
    if story.milled:
        within = f"the part is within {number(found.tolerance)} mm of its target" if found else ""
        return f"No alarm, and {within}." if found else "No alarm. The part was compared with no target."
    return f"No alarm{made}."


def _causes(story: Story) -> Iterator[Content]:
    for k, check in enumerate(story.checks, 1):
        if not check.passed:
            yield tag("a", f"C{k}", href="#checks"), " ", check.text, ": ", check.message
    if story.notes.judgement:
        return
    for k, alarm in enumerate(story.alarms, 1):
        if not story.before_reset(alarm):
            yield tag("a", f"A{k}", href="#alarms"), f" at {seconds(alarm.elapsed)}: ", alarm.event.message
            break
    found = story.milled.deviation if story.milled else None
    for label, region in labels(found) if found else ():
        if label[1:] == "1":
            what = "a gouge {:.3f} mm deep" if region.kind == "gouge" else "material left {:.3f} mm thick"
            cause = f", cut in {region.where}" if region.line and region.kind == "gouge" else None
            yield tag("a", label, href="#target"), ": ", what.format(region.depth), cause
    for piece in story.outcome.pieces if story.outcome else ():
        if piece.faults:
            more = f" (and {len(piece.faults) - 1:,} more)" if piece.faults[1:] else ""
            yield tag("a", piece.piece, href="#pieces"), ": ", piece.faults[0], more


def _figures(story: Story) -> Iterator[tuple[str, str]]:
    outcome = story.outcome
    yield "Simulated", seconds(story.end)
    if outcome and outcome.program:
        if outcome.program.finished:
            yield "Cycle time", seconds(outcome.program.cycle_time_s)
    elif outcome and outcome.cycle_time_s and not (outcome.alarms or outcome.missing):  # stopping early is not speed
        yield "Cycle time", seconds(outcome.cycle_time_s)
    if outcome and (outcome.pieces or outcome.missing):
        wanted = len(outcome.pieces) + sum(missing.count for missing in outcome.missing)
        yield "Pieces right", f"{sum(piece.ok for piece in outcome.pieces):,} of {wanted:,}"
    elif outcome and (taken := sum(part.taken_by is not None for part in outcome.parts)):
        yield "Parts delivered", f"{taken:,}"
    if milled := story.milled:
        yield "In the cut", seconds(round(milled.cutting_s, 2))
        yield "Peak force", f"{milled.loads.force.peak:,.0f} N"
        yield "Peak power", f"{milled.loads.power.peak:,.0f} W"
    if story.checks:
        yield "Checks passed", f"{sum(check.passed for check in story.checks):,} of {len(story.checks):,}"
    yield "Alarms", f"{len(story.alarms):,}"
    if story.faults:
        yield "Faults struck", f"{sum(fault.start is not None for fault in story.faults):,} of {len(story.faults):,}"


def _cautions(story: Story) -> Iterator[Content]:
    outcome, recording = story.outcome, story.recording
    if struck := [each.text for each in story.faults if each.start is not None]:
        yield tag("a", "Faults were injected", href="#faults"), ": ", ", ".join(dict.fromkeys(struck))
    if idle := [each.text for each in story.faults if each.felt is None]:
        yield "These faults never came into play, so the run says nothing of them: ", ", ".join(dict.fromkeys(idle))
    if story.forces:
        signals = ", ".join(dict.fromkeys(force.signal for force in story.forces))
        yield tag("a", "Signals were forced", href="#faults"), ": ", signals
    if story.milled and story.milled.guessed:
        guessed = ", ".join(each.what for each in story.milled.guessed)
        yield tag("a", "Not given, so assumed", href="#setup"), ": ", guessed
    if outcome and outcome.program and not outcome.program.finished:
        yield "The program did not run to its end", ", so the part is unfinished." if story.milled else "."
    if story.mode == "kinematics" and story.milled:
        yield "In kinematics mode the axes take their setpoints exactly, so this run says nothing of their lag or load."
    elif story.mode == "kinematics":
        yield "Kinematics mode has no forces, so this run says nothing of slip, sag or overload."
    if story.reset:
        yield f"The plant was reset at {seconds(story.reset)}. The verdict covers only the time since."
    if recording is None:
        yield "The run could not be recorded, so there are no pictures and no signals."
    elif not recording.complete:
        yield f"The recording {'is still being written' if recording.growing else 'is cut off'}."
    if recording and (gaps := recording.gaps):
        lost = number(sum(end - start for start, end in gaps))
        yield f"The recording has {counted(len(gaps), 'gap')}, {lost} s in all. The charts show nothing of that time."
    if outcome:
        left = {piece.piece: piece.not_made for piece in outcome.pieces if piece.not_made}
        for piece, entries in list(left.items())[:_MOST]:
            more = f" (and {len(entries) - 1:,} more)" if entries[1:] else ""
            yield tag("a", "Not made", href="#pieces"), " on ", piece, ": ", entries[0], more
        if len(left) > _MOST:
            yield f"Something is not made on {len(left) - _MOST:,} more piece marks."
        tabled = {force.signal for force in story.forces}
        yield from (("Warning: ", each) for each in outcome.warnings if each.partition(" was forced ")[0] not in tabled)
