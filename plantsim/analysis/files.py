"""The folder that `--out` names: JSON, CSV, plots, and a page that holds all but the samples."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from cnc_bridge.errors import InputError
from cnc_bridge.spreadsheet import as_text
from plantsim.analysis import plots
from plantsim.analysis.machine import Machine
from plantsim.analysis.outcome import Analysis
from plantsim.analysis.page import page
from plantsim.atomic import whole_file, write_whole

PAGE, RESULT, POSE, MOTION = "analysis.html", "analysis.json", "pose.csv", "motion.csv"


def write_files(folder: Path, result: Analysis, machine: Machine, source: Path | None) -> tuple[str, ...]:
    for name in (POSE, MOTION):
        with suppress(OSError):
            if source and source.samefile(folder / name):
                raise InputError("the results would be written over this input; give --out another folder", source)
    pictures = list(plots.draw(folder, result, machine))
    written = [folder / PAGE, folder / RESULT, folder / POSE, *(path for path, _ in pictures)]
    write_whole(folder / POSE, _csv(_pose_rows(result)))
    if result.series:
        written.append(folder / MOTION)
        with whole_file(folder / MOTION) as file:
            file.write(_csv([list(result.series)]))
            np.savetxt(file, np.column_stack(list(result.series.values())) + 0.0, "%.12g", ",")
    elif _is_ours(folder / MOTION):  # an older analysis's would pass for this one's
        (folder / MOTION).unlink()
    names = (*map(str, written), *(plot for study in result.control.values() for plot in study.plots))
    write_whole(folder / RESULT, json.dumps(replace(result, files=names).as_json(), indent=1).encode())
    write_whole(folder / PAGE, page(result, pictures).encode())
    return names


def _is_ours(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.readline(2**20).rstrip().endswith(b"kinetic_energy [J],potential_energy [J]")
    return False


def _csv(rows: Iterable[Sequence[str | float | None]]) -> bytes:
    text = io.StringIO()
    guarded = ([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(text, lineterminator="\n").writerows(guarded)
    return text.getvalue().encode()


def _pose_rows(result: Analysis) -> Iterable[Sequence[str | float | None]]:
    pose = result.pose
    titles = ["drive", "joint", "unit", "force_unit", "position", "speed", "force", "limit", "G", "H"]
    yield titles + [f"D {each.name}" for each in pose.axes]
    for each, weight, speed_term, row in zip(pose.axes, pose.G, pose.H, pose.D, strict=True):
        state = each.position, each.speed, each.force.value, each.force.limit
        yield [each.name, each.joint, each.unit, each.force_unit, *state, weight, speed_term, *row]
