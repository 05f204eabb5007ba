"""Measures the viewer's frame rate against one bare draw call of the same triangles. Import it with a current context.

The scene is the bundled line, copied side by side until it has the wanted number of triangles. All of it is in the
picture, and every joint moves in every frame, so that nothing is culled or kept from the frame before.
"""

import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from math import sin

import numpy as np
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram

from plantsim import Simulation, load_scene
from plantsim.capture.capture import Capture
from plantsim.geometry.transform import apply, translation
from plantsim.snapshots.layout import GROUND, Layout
from plantsim.snapshots.snapshot import Snapshot
from plantsim.snapshots.source import Alarm, Source
from plantsim.viewer.drawing import Canvas, Quality, Renderer
from plantsim.viewer.drawing.objects import Target, Vertices
from plantsim.viewer.opening import opening
from plantsim.viewer.options import ViewOptions
from plantsim.viewer.stage import Stage
from plantsim.viewer.surfaces.facets import facets_of
from plantsim.viewer.window.desk import Desk

TRIANGLES = 404_000
SIZE = (1280, 720)
LEAST_SHARE = 0.7
_PITCH = 9.0  # m between the copies
Draw = Callable[[], None]


def copies(line: Layout, triangles: int) -> Layout:
    """The last copy ends with the shape that reaches the number."""
    bodies, nodes, markers = [], [], []
    for copy in count():

        def named(name: str, copy: int = copy) -> str:
            return name and f"{copy}_{name}"

        def placed(to_body: np.ndarray, body: str, copy: int = copy) -> np.ndarray:
            return translation((0, _PITCH * copy, 0)) @ to_body if body == GROUND else to_body

        for body in line.bodies:
            mount = placed(body.mount, body.parent)
            bodies.append(replace(body, name=named(body.name), parent=named(body.parent), mount=mount))
        markers += [replace(m, body=named(m.body), to_body=placed(m.to_body, m.body)) for m in line.markers]
        for node in line.nodes:
            visuals = []
            for visual in node.visuals:
                if triangles > 0:
                    visuals.append(visual)
                    triangles -= len(facets_of(visual.shape).triangles)
            to_body = placed(node.to_body, node.body)
            nodes.append(
                replace(
                    node,
                    name=named(node.name),
                    parent=None,
                    body=named(node.body),
                    to_body=to_body,
                    visuals=tuple(visuals),
                )
            )
        if triangles <= 0:
            return replace(line, bodies=tuple(bodies), nodes=tuple(nodes), markers=tuple(markers), views={})


def moving(layout: Layout, first: Snapshot) -> Callable[[], Snapshot]:
    """Gives a snapshot at each call, in which every joint has moved a little."""
    joints = {body.name: body.joint.start for body in layout.bodies if body.joint}
    snapshots = [
        replace(first, joints={name: start + 0.02 * sin(k / 5) for name, start in joints.items()}) for k in range(31)
    ]
    frames = count()
    return lambda: snapshots[next(frames) % len(snapshots)]


class Moving(Source):
    def __init__(self, layout: Layout, first: Snapshot) -> None:
        self.layout, self.title, self._next = layout, layout.name, moving(layout, first)

    def snapshot(self, contacts: bool = False) -> Snapshot:
        return self._next()

    def alarms(self) -> list[Alarm]:
        return []

    def history(self, signal: str, start: float, end: float) -> tuple[np.ndarray, np.ndarray]:
        return np.zeros(0), np.zeros(0)

    def close(self) -> None:
        pass


def with_panels(desk: Desk) -> Draw:
    canvas = Canvas(SIZE)

    def draw() -> None:
        canvas.bind()
        desk.draw(SIZE)

    return draw


def viewer(renderer: Renderer, first: Snapshot, options: ViewOptions, quality: Quality) -> Draw:
    canvas, snapshot = Canvas(SIZE), moving(renderer.stage.layout, first)
    camera, appearance = opening(renderer.stage, first, options)

    def draw() -> None:
        canvas.bind()
        renderer.draw(snapshot(), camera, appearance, (0, 0, *SIZE), quality)

    return draw


def bare(stage: Stage, first: Snapshot, options: ViewOptions, culled: bool) -> Draw:
    """One colour and no light. Vertices are bare positions, shared between triangles wherever they can be."""
    camera, _ = opening(stage, first, options)
    points, triangles, start = [], [], 0
    for piece, to_world in zip(stage.pieces.all, stage.pieces.to_world, strict=True):
        welded, index = np.unique(piece.surface.vertices["point"], axis=0, return_inverse=True)
        points.append(apply(to_world, welded))
        triangles.append(index.ravel()[piece.surface.triangles] + start)
        start += len(welded)
    indices = np.vstack(triangles).astype(np.uint32)
    vertices, target = Vertices(np.dtype([("point", "f4", 3)])), Target(SIZE)
    vertices.fill(np.vstack(points).astype(np.float32), indices)
    head = "#version 330 core\n"
    program = ShaderProgram(
        Shader(head + "in vec3 p; uniform mat4 m; void main() { gl_Position = m * vec4(p, 1); }", "vertex"),
        Shader(head + "out vec4 c; void main() { c = vec4(1); }", "fragment"),
    )
    program["m"] = camera.world_to_clip().T.ravel().tolist()

    def draw() -> None:
        target.bind()
        gl.glEnable(gl.GL_DEPTH_TEST)
        (gl.glEnable if culled else gl.glDisable)(gl.GL_CULL_FACE)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)
        program.use()
        gl.glBindVertexArray(vertices.array)
        gl.glDrawElements(gl.GL_TRIANGLES, indices.size, gl.GL_UNSIGNED_INT, 0)

    return draw


def rates(cases: dict[str, Draw], frames: int) -> dict[str, float]:
    """Frames a second, from the median time. The cases take turns, and each frame is waited for."""
    times: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(frames + 1):
        for name, draw in cases.items():
            start = time.perf_counter()
            draw()
            gl.glFinish()
            times[name].append(time.perf_counter() - start)
    return {name: 1 / statistics.median(each[1:]) for name, each in times.items()}  # the first compiles shaders


def report(frames: int) -> float:
    """Prints the figures, and returns the viewer's share of the bare frame rate."""
    with Simulation(load_scene("drill-saw-line"), "kinematics") as simulation:
        capture = Capture(simulation)
        line, first = capture.layout, capture.snapshot()
    renderer, whole = Renderer(copies(line, TRIANGLES)), ViewOptions(SIZE, camera="iso")
    stage = renderer.stage
    print(f"{gl.gl_info.get_renderer()}, {SIZE[0]} x {SIZE[1]}, median of {frames} frames")
    print(f"{_triangles(stage):,} triangles in {len(stage.nodes):,} nodes on {len(stage.layout.bodies)} moving bodies")
    desk = Desk(Moving(stage.layout, first), whole)
    cases = {
        "one bare draw call": bare(stage, first, whole, culled=False),
        "  with back faces culled": bare(stage, first, whole, culled=True),
        "viewer": viewer(renderer, first, whole, Quality.LIVE),
        "viewer, with its panels": with_panels(desk),
    }
    found = rates(cases, frames)
    desk.close()
    found |= rates({"viewer, as for a video": viewer(renderer, first, whole, Quality.GOOD)}, 3)
    found |= rates({"viewer, as for a screenshot": viewer(renderer, first, whole, Quality.BEST)}, 1)
    print(f"{'Case':<32}{'Frames a second':>16}{'Of bare':>10}")
    for name, rate in found.items():
        print(f"{name:<32}{rate:>16.3g}{rate / found['one bare draw call']:>10.0%}", flush=True)
    print("The viewer culls back faces too. Its panels take a part of the picture, so the plant has fewer pixels.")
    renderer = Renderer(line)
    views = {view: viewer(renderer, first, ViewOptions(SIZE, view), Quality.LIVE) for view in (*line.views, "iso")}
    print(f"The bundled line, {_triangles(renderer.stage):,} triangles")
    for name, rate in rates(views, frames).items():
        print(f"{'  view ' + name:<32}{rate:>16.3g}")
    return found["viewer"] / found["one bare draw call"]


def _triangles(stage: Stage) -> int:
    return sum(len(piece.surface.triangles) for piece in stage.pieces.all)
