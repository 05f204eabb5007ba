"""The plant's own input: the stock to lay on the feeder, and the parts to inspect against."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from cnc_bridge.emulator.dstv import read_part
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.nesting import Job, plan_job
from cnc_bridge.errors import InputError
from plantsim.geometry.section import Bar, Section
from plantsim.machining.inspection import MM, section_of
from plantsim.scene.fields import validate
from plantsim.scene.model import Scene, Scope

FilePath = str | PathLike[str]
_NUMBER = r"\d{1,6}(?:\.\d+)?"
_STOCK = re.compile(rf"(?:([a-z]) ?({_NUMBER}(?:x{_NUMBER}){{3,4}}):)?({_NUMBER})", re.IGNORECASE)


@dataclass(frozen=True)
class WorkOrder:
    job: Job | None
    stock: tuple[Bar, ...]
    warnings: tuple[str, ...]


def line_data(scene: Scene) -> LineData | None:
    if scene.controller is None:
        return None
    return validate(LineData, scene.controller, Scope(1.0, scene.nodes), "controller")


def read_work_order(scene: Scene, files: Sequence[FilePath], stock: Sequence[str | float]) -> WorkOrder:
    """A plain length in `stock` is one that nesting may choose. Bars given in full are laid as they are, in order."""
    entries = [_stock_entry(str(entry)) for entry in stock]
    lengths = [length for section, length in entries if section is None]
    bars = tuple(Bar(section, length / MM) for section, length in entries if section)
    if (files or bars) and not any(device.type == "source" for device in scene.devices):
        raise InputError("the scene has no 'source' device to lay stock bars", scene.path)
    if not files:
        if lengths:
            raise InputError("without a job, stock needs its section, as in I300x150x10.7x7.1:6000")
        return WorkOrder(None, bars, ())
    parts = [read_part(Path(file)) for file in files]
    line = line_data(scene)
    if line is None:
        raise InputError("the scene has no 'controller' section, so no job can be planned for it", scene.path)
    job = plan_job(parts, line, lengths or [length for _, length in entries])
    nested = tuple(Bar(section_of(bar.profile), bar.length / MM) for bar in job.bars)
    return WorkOrder(
        job, bars or nested, tuple(f"{part.path}: {warning}" for part in parts for warning in part.warnings)
    )


def _stock_entry(text: str) -> tuple[Section | None, float]:
    found = _STOCK.fullmatch(text.strip())
    if not found or float(found[3]) < 1:
        form = "a length in mm, or CODE HEIGHTxWIDTHxFLANGExWEB[xRADIUS]:LENGTH as in I300x150x10.7x7.1:6000"
        raise InputError(f"the stock {text[:60]!r} must be {form}")
    if not found[1]:
        return None, float(found[3])
    try:
        return Section(found[1].upper(), *(float(size) / MM for size in found[2].lower().split("x"))), float(found[3])
    except ValueError as error:
        raise InputError(f"the stock {text!r}: {error}") from None
