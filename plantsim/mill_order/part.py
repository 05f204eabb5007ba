"""Settles tools, stock and target, which each tell something of the others. Nothing here knows where the part lies."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from cnc_bridge.wording import first_few
from plantsim.cutting.deviation.target import DEFAULT_TOLERANCE, Target, check_fit, load_target
from plantsim.geometry.transform import Array, vector
from plantsim.mill_order import blanks, tooling
from plantsim.mill_order.bed import Bed
from plantsim.mill_order.blanks import Bounds, Stocked
from plantsim.mill_order.extent import cut_bounds, guess_extent
from plantsim.mill_order.given import Given
from plantsim.mill_order.guesses import Guess, short
from plantsim.mill_order.holding import Paths
from plantsim.mill_order.survey import Survey
from plantsim.mill_order.tooling import Choice, Tooled
from plantsim.mill_order.top import Top, guess_top

_MAGAZINE = range(1, 25)  # the numbers of a tool that has none, where no program names them
_TINY_STOCK, _TINY_TOOL = 13.0, 1.0  # mm; with an inch program, sizes up to these were likely meant as inches


@dataclass(frozen=True, eq=False)
class PartPlan:
    stock: Stocked | None
    tools: Mapping[int, Tooled]
    first_tool: int
    target: Target | None
    paths: Paths | None
    guesses: tuple[Guess, ...]
    warnings: tuple[str, ...]
    datum: float = 0.0  # mm by which the tools are longer than the program says, which the work offset makes up for


def plan_part(given: Given, seen: Survey | None, bed: Bed) -> PartPlan:
    target = read_target(given)
    part = _for_program(given, seen, bed, target) if seen else _without_program(given, bed, target)
    guesses, warnings = list(part.guesses), list(part.warnings)
    if given.table and given.table.units_guessed:
        guesses.append(Guess("tool table's units", given.table.units, "--tools-units"))
    if target and part.stock:
        warnings += [*target.warnings, *check_fit(target, vector(part.stock.low), vector(part.stock.high))]
    return replace(part, guesses=tuple(guesses), warnings=tuple(warnings))


def read_target(given: Given) -> Target | None:
    spec = given.spec
    if spec.tolerance and not spec.target:
        raise given.error("tolerance", "a tolerance needs a target to compare the part with")
    if not spec.target:
        return None
    target = spec.target
    return load_target(target.file, target.units, target.offset, spec.tolerance or DEFAULT_TOLERANCE, target.margin)


def _without_program(given: Given, bed: Bed, target: Target | None) -> PartPlan:
    stock = None
    if given.spec.stock:
        stock = blanks.from_spec(given.spec.stock, Top(0.0, ""), None, bed.is_chuck)
    elif target:
        stock = blanks.box(np.array(target.low), np.array(target.high), "round the target")
    listed = tooling.given_numbers(given)
    numbers = sorted({*listed, *(_MAGAZINE if "tool None" in given.places else ())}) or [1]
    tools = {n: tooling.finish(tooling.choose(n, given, None, False, 0, 0), given, 0) for n in numbers}
    shown = [tools[number].guess for number in listed or numbers[:1]]
    first = numbers[0] if len(listed) <= 1 else 0
    return PartPlan(
        stock, tools, first, target, None, tuple(filter(None, [stock.guess if stock else None, *shown])), ()
    )


def _for_program(given: Given, seen: Survey, bed: Bed, target: Target | None) -> PartPlan:
    moves, first = seen.moves, _first_tool(given, seen)
    uses = {use.number: use for use in seen.summary.tools if use.number or use.feed_length or seen.starts_loaded}
    rough = cut_bounds(moves, 0.0) or cut_bounds(moves, np.inf)
    span = float((rough[1] - rough[0])[:2].max()) if rough else 0.0

    def lowest(used_as: int) -> float:
        return float(moves.low[(moves.tool == used_as) & moves.feed, 2].min(initial=np.inf))

    choices: dict[int, Choice] = {
        n: tooling.choose(n or first, given, uses.get(n), bool(moves.probe[moves.tool == n].any()), span, -lowest(n))
        for n in (uses or [0])
    }
    stated = {} if given.table or given.spec.offsets else seen.lengths  # else the user's word is to be checked
    choices |= {n: replace(choices[n], gauge_length=length) for n, length in stated.items() if n in choices}
    reach = np.zeros(len(moves.tool))
    for used_as, choice in choices.items():
        reach[moves.tool == used_as] = choice.diameter * (1.0 if choice.compensated else 0.5)
    face_mills = [used_as for used_as, choice in choices.items() if choice.is_face_mill]
    top = guess_top(moves, face_mills, min(choice.diameter for choice in choices.values()))
    stock, warnings = _stock(given, seen, bed, target, top, reach, face_mills)
    depths = {c.number: stock.high[2] - lowest(used_as) for used_as, c in choices.items()}
    datum = tooling.length_datum(given, choices.values(), depths)
    tools = {c.number: tooling.finish(c, given, depths[c.number], datum) for c in choices.values()}
    if seen.summary.inch:
        warnings += _meant_as_inches(given, stock, choices.values())
    guesses = [stock.guess, *(each.guess for each in tools.values())]
    for number in (number for number in tooling.given_numbers(given) if number not in tools):
        if f"tool {number}" in given.places and given.places[f"tool {number}"].line is None:
            warnings.append(f"the program does not use tool {number}; it uses {', '.join(map(str, tools))[:200]}")
        tools[number] = tooling.finish(tooling.choose(number, given, None, False, 0, 0), given, 0, datum)
    if datum:
        source = "program" if stated else "table"
        text = f"the {source}'s plus {short(datum)} mm, as one is too short for a tool and its holder"
        guesses.append(Guess("tool lengths", text, "--tools"))
    paths, shown = Paths(moves, reach), tuple(filter(None, guesses))
    return PartPlan(stock, tools, first, target, paths, shown, tuple(warnings), datum if stated else 0.0)


def _meant_as_inches(given: Given, stock: Stocked, choices: Iterable[Choice]) -> list[str]:
    typed = {tool.diameter for tool in given.spec.tools}
    tiny = [
        f"tool {each.number} is {short(each.diameter)} mm across"
        for each in choices
        if each.diameter in typed and each.diameter <= _TINY_TOOL
    ]
    if given.spec.stock and (length := float((stock.high - stock.low).max())) <= _TINY_STOCK:
        tiny.insert(0, f"the stock is {short(length)} mm long")
    advice = "for inches, end a size with 'in', as in 4x3x1in or T1:flat:0.25in"
    return [f"the program is in inches, but {' and '.join(tiny[:3])}; {advice}"] * bool(tiny)


def _first_tool(given: Given, seen: Survey) -> int:
    """For a program that takes the tool that it finds: one that it does not call for later. Else none."""
    if not seen.starts_loaded:
        return 0
    later = {use.number for use in seen.summary.tools}
    return next(n for n in (*tooling.given_numbers(given), *range(1, len(later) + 2)) if n and n not in later)


def _stock(
    given: Given, seen: Survey, bed: Bed, target: Target | None, top: Top, reach: Array, face_mills: list[int]
) -> tuple[Stocked, list[str]]:
    cuts: Bounds | None = cut_bounds(seen.moves, top.height)
    if given.spec.stock:
        return blanks.from_spec(given.spec.stock, top, cuts, bed.is_chuck), []
    if hint := seen.summary.stock:
        size = np.array(hint.size)
        low = np.array(hint.box.low) if hint.box else blanks.placed(size, top, cuts, bed.is_chuck)
        return blanks.box(low, low + size, f"from the comment in line {hint.line}"), []
    extent = guess_extent(seen.moves, top.height, reach, face_mills, bed.size)
    if target:
        return blanks.from_target(target, extent, top, cuts, float(reach.max(initial=0.0))), []
    turns = bool(seen.moves.turns.any())
    lines = first_few(map(str, extent.side_entries))
    warning = (
        f"the tool goes below the top at rapid in line{'s' * (len(extent.side_entries) > 1)} {lines}, "
        "and the guessed stock ends short of there; if the real one does not, that is a crash: give --stock"
    )
    return blanks.from_extent(extent, top, bed.is_chuck, turns), [warning] * bool(lines)
