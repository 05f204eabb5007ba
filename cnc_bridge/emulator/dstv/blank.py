"""The piece that a saw swivelling about Z can cut for a part, and all that is then left to do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cnc_bridge.emulator.dstv.copes import Bar, contour_leftovers
from cnc_bridge.emulator.dstv.cuts import End, EndCut, corners_of, ends_of, same_angle
from cnc_bridge.emulator.dstv.leftovers import Leftover, other_leftovers, place
from cnc_bridge.emulator.dstv.lines import figure
from cnc_bridge.emulator.dstv.mitres import Mitre, Outline, material_beyond, mitre_of
from cnc_bridge.emulator.dstv.outline import TOLERANCE, edges_of, flaw_of
from cnc_bridge.emulator.dstv.part import BAR_CODES, Part
from cnc_bridge.errors import InputError


@dataclass(frozen=True)
class Blank:
    start: EndCut
    end: EndCut
    leftovers: tuple[Leftover, ...]  # in the order of the file


def blank_of(part: Part, max_mitre: float = 65.0) -> Blank:
    """The cuts never take material that the part keeps. BO holes are not judged here."""
    profile = part.profile
    if profile.code not in BAR_CODES:
        cause = f"piece {part.piece} has profile code {profile.code}; only {', '.join(BAR_CODES)} are sawn from a bar"
        raise InputError(cause, part.path)

    leftovers = list(other_leftovers(part))
    outlines = []
    for contour in part.outlines:
        if flaw := flaw_of(contour):
            leftovers.append(Leftover("contour", f"contour on face {contour.face} that {flaw}", contour.line))
        else:
            outlines.append(Outline(contour, edges_of(contour)))

    ends = ends_of(part)
    mitres = _mitres(part, ends, outlines) if len(outlines) == len(part.outlines) else [None, None]
    # The contours are compared with a mitre that is too steep as if it were cut, so that it is listed once.
    sawn, ordered = [], []
    for end, mitre in zip(ends, mitres, strict=True):
        excess = material_beyond(end, outlines)
        square = end.moved(end.square, excess if excess > TOLERANCE else 0.0)
        if excess > TOLERANCE:
            message = f"the {end.name} is cut {figure(excess)} beyond the header's length, where the contours reach"
            leftovers.append(Leftover("length", message, outlines[0].contour.line))
        if mitre and abs(mitre.cut.angle) <= max_mitre:
            sawn.append(mitre.cut)
            ordered.append(mitre.cut)
            continue
        sawn.append(square)
        if mitre and end.tip(mitre.cut) <= TOLERANCE:
            leftovers.append(_too_steep(end, mitre, max_mitre))
            ordered.append(mitre.cut)
        else:
            ordered.append(square)

    bar = Bar(profile, ends, (ordered[0], ordered[1]))
    shaped = list(contour_leftovers(part, bar, outlines))
    leftovers += (leftover for leftover, _ in shaped)
    planar = list(_plane_leftovers(part, bar))
    leftovers += (leftover for leftover, _ in planar)
    leftovers += _header_leftovers(bar, {(leftover.kind, end) for leftover, end in shaped + planar})
    return Blank(sawn[0], sawn[1], tuple(sorted(leftovers, key=lambda leftover: leftover.line)))


def _mitres(part: Part, ends: tuple[End, End], outlines: Sequence[Outline]) -> list[Mitre | None]:
    mitres = [mitre_of(part, end, outlines) for end in ends]
    start, finish = (mitre.cut if mitre else end.square for mitre, end in zip(mitres, ends, strict=True))
    # Cuts that cross inside the section leave no bar of full height.
    if any(finish.x_at(q) < start.x_at(q) - TOLERANCE for q in (0.0, part.profile.height)):
        return [None, None]
    return mitres


def _too_steep(end: End, mitre: Mitre, max_mitre: float) -> Leftover:
    xs = mitre.cut.x, mitre.cut.x_at(end.profile.height)
    what = f"mitre of {figure(mitre.cut.angle)} degrees on face v at {place(min(xs), max(xs))}"
    return Leftover("mitre", f"{what}, beyond the saw's {figure(max_mitre)}", mitre.line)


def _plane_leftovers(part: Part, bar: Bar) -> Iterator[tuple[Leftover, End | None]]:
    for plane in part.plane_cuts:
        (px, py, pz), (_, ny, nz) = plane.point, plane.normal
        through = f"(SC) through x {figure(px)}, y {figure(py)}, z {figure(pz)}"
        met = [(end, cut) for end, cut in zip(bar.ends, bar.cuts, strict=True) if end.is_cut_by(plane)]
        if not met and any(ny * (y - py) + nz * (z - pz) > TOLERANCE for y, z in corners_of(part.profile)):
            yield Leftover("cope", f"lengthwise cut {through}", plane.line), None
        for end, cut in met:
            overhangs = end.plane_overhangs(cut, plane)
            if min(overhangs) < -TOLERANCE:
                # The first and the last corner differ in Z alone, the first two in Y alone.
                skew_flange = abs(overhangs[-1] - overhangs[0]) > TOLERANCE
                skew_web = abs(overhangs[1] - overhangs[0]) > TOLERANCE
                kinds = ["mitre"] * skew_web + ["flange_mitre"] * skew_flange or ["length"]
                for kind in kinds:
                    what = "cut" if kind == "length" else kind.replace("_", " ")
                    yield Leftover(kind, f"{what} at the {end.name} {through}", plane.line), end


def _header_leftovers(bar: Bar, listed: set[tuple[str, End | None]]) -> Iterator[Leftover]:
    for end, cut in zip(bar.ends, bar.cuts, strict=True):
        if end.web_angle and not same_angle(end.web_angle, cut.angle, bar.profile.height):
            what = f"mitre of {figure(end.web_angle)} degrees on face v at the {end.name}"
            if cut.angle:
                message = f"the header's {what} gives way to the contour's {figure(cut.angle)}"
            else:
                message = f"the header's {what} does not fit the rest of the file; that end is cut square"
            yield Leftover("mitre", message, end.web_line)
        if not same_angle(end.flange_angle, 0.0, bar.profile.width) and ("flange_mitre", end) not in listed:
            message = f"flange mitre of {figure(end.flange_angle)} degrees on face u at the {end.name}"
            yield Leftover("flange_mitre", message, end.flange_line)
