"""Compares the machined stock with its target."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from plantsim.cutting.deviation.chart import Chart
from plantsim.cutting.deviation.findings import Deviation, Side
from plantsim.cutting.deviation.regions import Regions
from plantsim.cutting.deviation.scale import scale_for
from plantsim.cutting.deviation.spare import advice
from plantsim.cutting.deviation.survey import FINENESS, Survey
from plantsim.cutting.deviation.target import Target
from plantsim.cutting.surface.data import Surface
from plantsim.cutting.surface.part import merged
from plantsim.cutting.surface.rays import Rays
from plantsim.geometry import mass
from plantsim.geometry.transform import vector

if TYPE_CHECKING:
    from plantsim.cutting.stock import Stock

MAX_TRIANGLES = 200_000  # in the map, which is blurred to come down to them; the figures are not


def compare(
    stock: "Stock", surface: Surface, target: Target, files: Mapping[int, str] | None = None
) -> tuple[Deviation, Chart]:
    """`surface` is the stock's, from `part_surface`. `files` names the program's file for each of its origins."""
    name, tolerance = target.path.name, target.tolerance
    if not len(surface.triangles):
        return _all_gone(target), Chart(surface.vertices, surface.triangles, np.zeros(0), scale_for(tolerance, 0.0))
    survey = Survey(Rays(stock), surface, target)
    whole = merged(survey.pieces(), FINENESS, MAX_TRIANGLES)
    regions = Regions(survey, surface, survey.reverse.finished(whole), files or {})
    (gouge, gouges), (leftover, leftovers) = regions.side(-1), regions.side(1)
    listed = (*gouges, *leftovers)
    warnings = advice(target, leftovers, survey.spare_area) + (survey.doubts.warnings(target.offset) if listed else ())
    worst = max(gouge.depth, leftover.depth) if survey.spare_area else float(np.abs(whole.values).max())
    chart = Chart(whole.points, whole.triangles, whole.values, scale_for(tolerance, worst))
    found = Deviation(name, tolerance, not listed, gouge, leftover, survey.area, listed, survey.gauge.chord, warnings)
    return found, chart


def _all_gone(target: Target) -> Deviation:
    volume = mass.of_mesh(target.vertices, target.triangles).mass
    gouge = Side(float((target.high - target.low).min()), vector((target.low + target.high) / 2), 0.0, volume, 1)
    return Deviation(target.path.name, target.tolerance, False, gouge, Side(), 0.0, warnings=("no stock is left",))
