"""From the names in `ViewOptions` to the first camera and appearance."""

import re
from collections.abc import Collection
from itertools import product
from math import inf, radians

import numpy as np

from cnc_bridge.errors import InputError, unknown_name
from plantsim.geometry.transform import apply
from plantsim.scene.model import fitting
from plantsim.snapshots.layout import Layout
from plantsim.snapshots.snapshot import Snapshot
from plantsim.viewer.appearance import Appearance
from plantsim.viewer.camera import Camera
from plantsim.viewer.options import CUT, OVERLAYS, STANDARD_VIEWS, ViewOptions
from plantsim.viewer.stage import Stage

_CUT_FROM = radians(-62), radians(34)  # azimuth and elevation; from higher up, a spindle's head is in the way
_CUT_HEIGHT = 0.03  # m over the stock, in which the tool is seen


def opening(stage: Stage, snapshot: Snapshot, options: ViewOptions) -> tuple[Camera, Appearance]:
    """Raises InputError for a name that the plant does not have."""
    layout, stage.with_chart = stage.layout, "target" in options.overlays
    stage.update(snapshot, 0.0 if layout.mill else inf)  # a window must not wait for a long run's cuts
    signals = [*(signal.name for signal in (*layout.inputs, *layout.outputs)), *layout.aliases]
    for name in options.plots:
        _require("signal", name, signals)
    for name in options.overlays:
        _require("overlay", name, OVERLAYS)
    appearance = Appearance(overlays=set(options.overlays), hiding=options.hide)
    for pattern in options.hide:
        found = list(filter(fitting(pattern), stage.names))
        if not (found or _may_fit(stage, pattern)):
            raise InputError(unknown_name("node or part", pattern, stage.names))
        appearance.hidden.update(below for name in found or [pattern] for below in stage.subtree(name))
    if options.follow is not None and not _may_come(stage, options.follow):
        _require("node or part", options.follow, stage.names)
    camera = Camera(options.size)
    near = options.follow if options.follow in stage.names else None
    aim(camera, stage, options.camera or near or next(iter(named_views(layout)), "iso"), appearance.hidden)
    if options.follow is not None:
        camera.follow(options.follow)
    return camera, appearance


def named_views(layout: Layout) -> list[str]:
    """The first is the one to open with."""
    return list(dict.fromkeys([*[CUT] * bool(layout.mill and layout.mill.setup.blank), *layout.views]))


def aim(camera: Camera, stage: Stage, name: str, hidden: Collection[str] = ()) -> None:
    """Go to one of the scene's views, to a standard view of all that is not hidden, or to a node or part."""
    _require("view, node or part", name, [*named_views(stage.layout), *STANDARD_VIEWS, *stage.names])
    if name in stage.layout.views:
        camera.go_to(stage.layout.views[name])
    elif name in named_views(stage.layout):
        _aim_at_cut(camera, stage)
    elif name in STANDARD_VIEWS:
        camera.look(name)
        camera.fit(stage.corners(hidden=hidden))
    elif len(corners := stage.corners([name])):
        camera.fit(corners)
    elif stage.has(name):
        camera.fit(stage.pose(name)[:3, 3] + [[-0.2] * 3, [0.2] * 3])


def _aim_at_cut(camera: Camera, stage: Stage) -> None:
    """It rides with the stock, as the table moves."""
    mill = stage.layout.mill
    assert mill and mill.setup.blank
    blank = mill.setup.blank
    corners = apply(stage.pose(mill.stock), np.array(list(product(*zip(blank.low, blank.high, strict=True)))))
    camera.azimuth, camera.elevation = _CUT_FROM
    camera.fit(np.vstack([corners, (*corners[:, :2].mean(axis=0), corners[:, 2].max() + _CUT_HEIGHT)]))
    camera.follow(mill.stock, camera.target - corners.mean(axis=0))


def _require(what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise InputError(unknown_name(what, name, known))


def _may_come(stage: Stage, name: str) -> bool:
    """Whether a part of this name may enter later: `bar_2`, a feeder's `box_7`, or a sawn piece such as `bar_2.1`."""
    whole = re.sub(r"\.\d+$", "", name)
    if whole != name and whole in stage.nodes:
        return True
    feeds = any(device.type == "feeder" for device in stage.layout.devices)  # a layout does not name their kinds
    return bool(re.fullmatch(r".+_\d+" if feeds else r"bar_\d+", whole))


def _may_fit(stage: Stage, pattern: str) -> bool:
    """Whether a part that enters later may fit a pattern."""
    return _may_come(stage, pattern.replace("*", "1")) or any(map(fitting(pattern), ("bar_1", "bar_1.1")))
