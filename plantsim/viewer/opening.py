"""From the names in `ViewOptions` to the first camera and appearance."""

import re
from collections.abc import Collection

from cnc_bridge.errors import InputError, unknown_name
from plantsim.scene.model import fitting
from plantsim.snapshots.snapshot import Snapshot
from plantsim.viewer.appearance import Appearance
from plantsim.viewer.camera import Camera
from plantsim.viewer.options import OVERLAYS, STANDARD_VIEWS, ViewOptions
from plantsim.viewer.stage import Stage


def opening(stage: Stage, snapshot: Snapshot, options: ViewOptions) -> tuple[Camera, Appearance]:
    """Raises InputError for a name that the plant does not have."""
    stage.update(snapshot)
    layout = stage.layout
    signals = [*(signal.name for signal in (*layout.inputs, *layout.outputs)), *layout.aliases]
    for name in options.plots:
        _require("signal", name, signals)
    for name in options.overlays:
        _require("overlay", name, OVERLAYS)
    appearance = Appearance(overlays=set(options.overlays))
    for pattern in options.hide:
        found = list(filter(fitting(pattern), stage.names))
        if not found and not _may_come(stage, pattern):
            raise InputError(unknown_name("node", pattern, stage.names))
        appearance.hidden.update(below for name in found or [pattern] for below in stage.subtree(name))
    if options.follow is not None and not _may_come(stage, options.follow):
        _require("node or part", options.follow, stage.names)
    camera = Camera(options.size)
    near = options.follow if options.follow in stage.names else None
    aim(camera, stage, options.camera or near or next(iter(layout.views), "iso"), appearance.hidden)
    camera.follow(options.follow)
    return camera, appearance


def aim(camera: Camera, stage: Stage, name: str, hidden: Collection[str] = ()) -> None:
    """Go to one of the scene's views, to a standard view of all that is not hidden, or to a node or part."""
    _require("view, node or part", name, [*stage.layout.views, *STANDARD_VIEWS, *stage.names])
    if name in stage.layout.views:
        camera.go_to(stage.layout.views[name])
    elif name in STANDARD_VIEWS:
        camera.look(name)
        camera.fit(stage.corners(hidden=hidden))
    elif len(corners := stage.corners([name])):
        camera.fit(corners)
    elif stage.has(name):
        camera.fit(stage.pose(name)[:3, 3] + [[-0.2] * 3, [0.2] * 3])


def _require(what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise InputError(unknown_name(what, name, known))


def _may_come(stage: Stage, name: str) -> bool:
    """Whether a part of this name may enter later: `bar_2`, a feeder's `box_7`, or a sawn piece such as `bar_2.1`."""
    match = re.fullmatch(r"(.+)_\d+(\.\d+)?|(.+)\.\d+", name)
    return bool(match and (match[1] == "bar" or (match[1] or match[3]) in stage.nodes))
