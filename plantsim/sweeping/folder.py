"""The files of a sweep's folder, beside its journal."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cnc_bridge.errors import InputError
from cnc_bridge.textfile import read_bytes
from plantsim.atomic import write_whole
from plantsim.sweeping import draw_plots, grid_plots, journal
from plantsim.sweeping.result import Sweep
from plantsim.sweeping.table import as_csv

_JSON, _CSV, _MAP, _LIMITS, _MEASURES = _NAMES = "sweep.json", "sweep.csv", "map.png", "limits.png", "measures.png"
_MAX_BYTES = 2**30
_COUNTS = ("simulated_time", "alarms")  # every scenario has these; they are worth a look only if nothing else moves


def check(folder: Path) -> None:
    """Refuse a folder in which a sweep would replace files that are not a sweep's."""
    taken = [folder / name for name in _NAMES if os.path.lexists(folder / name)]
    if taken and not os.path.exists(folder / journal.FILE_NAME) and not _has_answer(folder):
        raise InputError("this would be replaced, and no sweep wrote it; move it, or choose another folder", taken[0])


def _has_answer(folder: Path) -> bool:
    try:
        found = json.loads(read_bytes(folder / _JSON, _MAX_BYTES))
    except (InputError, ValueError, RecursionError):
        return False
    return isinstance(found, dict) and {"format", "varied", "runs", "limits"} <= set(found)


def clear(folder: Path) -> None:
    """An earlier sweep's answer must not be taken for this one's, however this one ends."""
    for name in _NAMES:
        with suppress(OSError):  # writing it will report that
            (folder / name).unlink()


def telling_measures(sweep: Sweep) -> list[str]:
    """Those that differ between runs."""
    judged = [run for run in sweep.runs if run.judged]
    differing = [name for name in sweep.measures if len({run.measures.get(name) for run in judged}) > 1]
    return [name for name in differing if name not in _COUNTS] or differing


def write(folder: Path, sweep: Sweep, elapsed: Callable[[], float]) -> Sweep:
    write_whole(folder / _CSV, as_csv(sweep))
    plots = grid_plots if sweep.draws is None else draw_plots
    plots.draw_map(sweep, folder / _MAP)
    names = [_JSON, _CSV, _MAP]
    if len(sweep.limits) > 1:
        grid_plots.draw_limits(sweep, folder / _LIMITS)
        names.append(_LIMITS)
    if measures := telling_measures(sweep):
        plots.draw_measures(sweep, measures, folder / _MEASURES)
        names.append(_MEASURES)
    files = tuple(str(folder / name) for name in names)
    sweep = replace(sweep, files=files, wall_s=elapsed())
    write_whole(folder / _JSON, json.dumps(sweep.as_json(), indent=1).encode())
    return sweep
