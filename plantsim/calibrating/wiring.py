"""Which column of a trace is which signal of the plant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from cnc_bridge.errors import InputError, unknown_name
from cnc_bridge.plant import SignalInfo
from cnc_bridge.wording import first_few
from plantsim.simulation import Simulation
from plantsim.traces.trace import Array, Column, Trace
from plantsim.traces.units import factor, size_of

MIN_SAMPLES = 8  # of a compared signal; with fewer, its noise cannot be told
_OF_AN_EXPORT = ("time", "event")


@dataclass(frozen=True)
class Series:
    """A column in the unit of its signal, without its missing values."""

    signal: SignalInfo
    column: str
    times: Array
    values: Array


@dataclass(frozen=True)
class Wiring:
    inputs: list[Series]
    outputs: list[Series]
    warnings: list[str]


def wire(trace: Trace, plant: Simulation, columns: Mapping[str, str], compare: Sequence[str], replay: bool) -> Wiring:
    signals = {signal.name: signal for signal in (*plant.inputs, *plant.outputs)}
    names = {name: name for name in signals} | dict(plant.aliases)
    found, unused = _match(trace, names, columns)
    outputs = [signal.name for signal in plant.outputs if signal.name in found]
    if not outputs:
        example = unknown_name("signal", unused[0].name, names) if unused else "it has only inputs"
        cause = f"no column is an output of the plant ({example}); name one with --map COLUMN=SIGNAL"
        raise InputError(cause, trace.path, trace.table.title_line)
    if compare:
        outputs = _chosen(compare, {name: signal for name, signal in names.items() if signal in outputs}, trace)
    inputs = [signal.name for signal in plant.inputs if signal.name in found and replay]
    warnings = []
    if titles := [repr(column.title) for column in unused if column.name not in _OF_AN_EXPORT]:
        warnings.append(f"columns that are no signal are left out: {first_few(titles)}; see --map")
    if bare := [
        name
        for name in (*inputs, *outputs)
        if size_of(signals[name].unit) and signals[name].unit and not found[name].unit
    ]:
        taken = ", ".join(f"{found[name].title!r} in {signals[name].unit}" for name in bare[:8])
        warnings.append(f"columns that name no unit are taken to be in their signal's: {taken}; see --unit")
    if replay and not inputs and plant.inputs:
        warnings.append("no column is an input of the plant, so it runs by itself")
    return Wiring(
        [_series(trace, found[name], signals[name], is_input=True) for name in inputs],
        [_series(trace, found[name], signals[name], is_input=False) for name in outputs],
        warnings,
    )


def _match(trace: Trace, names: dict[str, str], given: Mapping[str, str]) -> tuple[dict[str, Column], list[Column]]:
    folded: dict[str, set[str]] = {}
    for name, signal in names.items():
        folded.setdefault(_folded(name), set()).add(signal)
    mapped: dict[Column, str] = {}
    for title, name in given.items():
        if name not in names:
            raise InputError(f"--map {title}: {unknown_name('signal', name, names)}")
        mapped[trace.column(title)] = names[name]
    found: dict[str, Column] = {}
    unused = []
    for column in trace.columns:
        alike = folded.get(_folded(column.name), set())
        own = names.get(column.title) or names.get(column.name) or (min(alike) if len(alike) == 1 else None)
        if (chosen := mapped.get(column) or (None if own in mapped.values() else own)) is None:
            unused.append(column)
        elif trace.texts(found.setdefault(chosen, column)) != trace.texts(column):
            cause = f"the columns {found[chosen].title!r} and {column.title!r} are both {chosen}, and differ"
            raise InputError(cause, trace.path, trace.table.title_line)
    return found, unused


def _folded(name: str) -> str:
    """PLC tools quote a tag's parts, and many allow no dot in a name."""
    return name.lower().replace('"', "").replace("_", ".").replace(" ", ".")


def _chosen(patterns: Sequence[str], names: dict[str, str], trace: Trace) -> list[str]:
    chosen: dict[str, None] = {}
    for pattern in patterns:
        matched = [signal for name, signal in names.items() if name == pattern or fnmatchcase(name, pattern)]
        if not matched:
            raise InputError(f"--compare: {unknown_name('column of the output', pattern, names)}", trace.path)
        chosen |= dict.fromkeys(matched)
    return list(chosen)


def _series(trace: Trace, column: Column, signal: SignalInfo, is_input: bool) -> Series:
    named_whole = _folded(column.title) == _folded(signal.name)  # its end only looks like a unit
    size = factor(column.unit, signal.unit) if column.unit and not named_whole else 1.0
    if size is None:
        wanted = f"is in {signal.unit}" if signal.unit else "has no unit"
        cause = f"column {column.title!r} is in {column.unit}, but {signal.name} {wanted}; see --unit"
        raise InputError(cause, trace.path, trace.table.title_line)
    values = trace.values(column) * size
    known = ~np.isnan(values)
    if known.sum() < (least := 1 if is_input or signal.type == "bool" else MIN_SAMPLES):
        raise trace.error(f"it has {known.sum()} values, and needs at least {least}", column, 0)
    if signal.type == "bool":
        values[values == -1] = 1  # the true of Basic, and of the panels that are programmed in it
        wrong, wanted = known & (values != 0) & (values != 1), "true or false"
    else:
        low = signal.minimum if is_input and signal.minimum is not None else -1e12
        high = signal.maximum if is_input and signal.maximum is not None else 1e12
        wrong, wanted = (values < low) | (values > high), f"from {low:g} to {high:g}"
    for sample in np.flatnonzero(wrong):
        raise trace.error(f"{signal.name} is {wanted}, not {values[sample]:g}", column, int(sample))
    return Series(signal, column.title, trace.times[known], values[known])
