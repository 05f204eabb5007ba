"""The settings of each run, in their order."""

from collections.abc import Mapping
from itertools import product
from math import prod
from random import Random
from typing import Any

from cnc_bridge.errors import InputError
from plantsim.sweeping.values import Listed, Values

DEFAULT_MAX_RUNS = 2_000
MAX_RUNS = 100_000
MAX_SETTINGS = 50

Point = dict[str, Any]


def points(varied: Mapping[str, Values], draws: int | None, seed: int, max_runs: int) -> list[Point]:
    if not 1 <= len(varied) <= MAX_SETTINGS:
        raise InputError(f"give from 1 to {MAX_SETTINGS} settings to vary, as in --vary friction=0.1..0.4:0.1")
    if not 1 <= max_runs <= MAX_RUNS:
        raise InputError(f"the limit of runs must be from 1 to {MAX_RUNS:,}, not {max_runs}")
    if draws is not None:
        if not isinstance(draws, int) or draws < 1:
            raise InputError(f"the number of draws must be a whole number from 1, not {draws}")
        _check_count(draws, max_runs)
        # A stream for each setting: more draws, or another setting, leave the earlier values as they were.
        streams = {name: Random(f"{seed} {name}") for name in varied}
        return [{name: each.at(streams[name].random()) for name, each in varied.items()} for _ in range(draws)]
    lists = []
    for name, values in varied.items():
        if not isinstance(values, Listed):
            raise InputError("a grid needs steps, as in 0.1..0.4:0.1; for random values give --draws", f"vary {name}")
        lists.append(values.values)
    _check_count(prod(map(len, lists)), max_runs)
    return [dict(zip(varied, row, strict=True)) for row in product(*lists)]


def _check_count(count: int, max_runs: int) -> None:
    if count > max_runs:
        way = "--max-runs raises it" if count <= MAX_RUNS else f"no sweep can have over {MAX_RUNS:,}"
        raise InputError(f"that makes {count:,} runs, and the limit is {max_runs:,}; {way}")
