"""The sections of a run that mills: the part, its deviation from the target, the set-up and the tools."""

from collections.abc import Callable, Iterator, Sequence

from cnc_bridge.errors import InputError
from cnc_bridge.wording import counted
from plantsim.cutting.deviation.findings import Deviation, Region, Side
from plantsim.geometry.transform import Vector
from plantsim.report.listing import Listing
from plantsim.report.markup import Content, Html, badge, html, left_out, note, number, seconds, table, tag
from plantsim.report.outcome import Milled
from plantsim.report.part_figures import Pin, map_figures, part_figures
from plantsim.report.part_note import surface_of
from plantsim.report.raster import TooCrowdedError
from plantsim.report.story import Story
from plantsim.results.milling import Level, ToolReport

_MAX_TOOLS = 300


def part(story: Story) -> Html | None:
    if not (noted := story.notes.part):
        return None
    program = story.recording.layout.program if story.recording else None

    def drawn() -> Html:
        surface = surface_of(noted)
        if not len(surface.triangles):
            return note("Nothing is left of the stock.")
        return part_figures(surface, program.path if program else None)

    return _or_why_not(drawn)


def target(story: Story, milled: Milled) -> Html | None:
    if not (found := milled.deviation):
        return None
    labelled = list(labels(found))
    pins: list[Pin] = [(label, region.shows_at or region.position, 2 * milled.grid) for label, region in labelled]

    def drawn() -> Html | None:
        chart = story.recording.deviation() if story.recording else None
        return map_figures(chart, pins) if chart and len(chart.triangles) else None

    sides = [("Gouges", found.gouge), ("Leftover material", found.leftover)]
    rows = [_region(label, region, story.listing) for label, region in labelled]
    more = found.gouge.count + found.leftover.count - len(rows)
    return html(
        note(
            f"The part against {found.target}, with a tolerance of {number(found.tolerance)} mm. ",
            "Places are in mm, in the program's work coordinates.",
            f" Up to {found.chord:.3f} mm is put down to the target's flat facets, and not counted."
            if found.chord >= 0.0005
            else None,
        ),
        (tag("p.cautions", tag("b", "! "), each[:1].upper(), each[1:], ".") for each in found.warnings),
        table(
            ("", "Result", "Worst, mm", "At X, Y, Z", "Area, mm²", "Volume, mm³"),
            (_side(*each) for each in sides),
            (2, 3, 4, 5),
        ),
        _or_why_not(drawn),
        note("A label points at the worst place on the part's surface. It is pale where that is hidden.")
        if rows
        else None,
        table(("No.", "Kind", "Worst, mm", "At X, Y, Z", "Area, mm²", "Volume, mm³", "Cut by"), rows, (2, 3, 4, 5))
        if rows
        else None,
        left_out(f"{counted(more, 'smaller region')} not listed.") if more > 0 else None,
    )


def labels(found: Deviation) -> Iterator[tuple[str, Region]]:
    for kind in ("gouge", "leftover"):
        own = (region for region in found.regions if region.kind == kind)
        yield from ((f"{kind[0].upper()}{k}", region) for k, region in enumerate(own, 1))


def _or_why_not(draw: Callable[[], Html | None]) -> Html | None:
    try:
        return draw()
    except TooCrowdedError:
        return left_out("The part is not drawn, as too many of its faces lie behind one another.")
    except InputError as error:
        return left_out("The part cannot be drawn: ", str(error))


def _side(name: str, side: Side) -> Sequence[Content]:
    result = badge(not side.count, counted(side.count, "region") if side.count else "none")
    sizes = (_amount(side.area), _amount(side.volume)) if side.count else ("", "")
    return name, result, f"{side.depth:.3f}", _place(side.position) if side.depth >= 0.0005 else "", *sizes


def _region(label: str, region: Region, listing: Listing) -> Sequence[Content]:
    tool = f"T{region.tool}" if region.tool else ""
    cause = ", ".join(filter(None, [region.where, tool]))
    others = ", ".join(str(line) for line in region.lines if line != region.line)
    by = (
        cause or "no cut",
        listing.quote(region.line, region.file),
        tag("small", f"also in {others}") if others else None,
    )
    sizes = f"{region.depth:.3f}", _place(region.position), _amount(region.area), _amount(region.volume)
    return tag("b", label), region.kind, *sizes, by


def setup(milled: Milled) -> Html:
    spans = ", ".join(
        f"{axis} {number(a)} to {number(b)}" for axis, a, b in zip("XYZ", milled.low, milled.high, strict=True)
    )
    share = f", {milled.removed_volume / milled.stock_volume:.1%} of the stock" if milled.stock_volume else ""
    facts = (
        ("Stock", f"{milled.stock}, {_amount(milled.stock_mass)} kg"),
        ("Its place", f"{spans} mm"),
        ("Its zero", f"{_place(milled.zero)} mm in machine coordinates" if milled.zero else None),
        ("Material", milled.material),
        ("Grid", f"{number(milled.grid)} mm"),
        ("Removed", f"{_amount(milled.removed_volume)} mm³, {_amount(milled.removed_mass)} kg{share}"),
    )
    rows = [(each.what, each.value, tag("code", each.flag)) for each in milled.guessed[:_MAX_TOOLS]]
    return html(
        tag("dl.facts", ((tag("dt", name), tag("dd", value)) for name, value in facts if value)),
        tag(
            "div.cautions",
            tag("b", "! Not given, so assumed. The results hold only as far as this is right."),
            table(("What", "Taken as", "Set it with"), rows),
        )
        if rows
        else None,
    )


def tools(milled: Milled) -> Html | None:
    if not milled.tools:
        return None
    headings = ("Tool", "", "In the spindle", "Cutting", "Removed, mm³", "Force, N", "Torque, N m", "Power, W")
    return html(
        note("Each load is the peak, with its program line and the mean over the time in the cut."),
        table((*headings, "Bending, mm"), map(_tool, milled.tools[:_MAX_TOOLS]), range(2, 9)),
    )


def _tool(tool: ToolReport) -> Sequence[Content]:
    def load(level: Level) -> Content:
        line = tag("small", f"line {level.line}") if level.line else None
        return (_amount(level.peak), tag("small", f"mean {_amount(level.mean)}"), line) if level.peak else ""

    source = {"given": None, "comment": tag("small", "from a comment in the program")}
    loads = tool.loads
    return (
        tag("b", f"T{tool.number}"),
        (tool.description, " ", source.get(tool.source, tag("span.badge.caution", f"! {tool.source}"))),
        "" if tool.seconds is None else seconds(round(tool.seconds, 2)),
        seconds(round(tool.cutting_s, 2)),
        _amount(tool.removed_volume),
        *map(load, (loads.force, loads.torque, loads.power, loads.bending)),
    )


def _place(point: Vector | None) -> str:
    return ", ".join(f"{each:z.2f}" for each in point or ())


def _amount(value: float) -> str:
    """To three digits, or to the unit."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 4):z.3g}"
