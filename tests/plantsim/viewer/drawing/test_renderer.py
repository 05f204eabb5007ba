"""Pixels under EGL. No test opens an X window in this process, since pyglet settles on one platform."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pyglet
import pytest
from pytest import approx

from plantsim import Simulation, load_scene
from plantsim.geometry.convex import Box, Capsule, Cylinder
from plantsim.geometry.transform import IDENTITY, pose, translation
from plantsim.recording.reader import open_recording
from plantsim.recording.recorder import Recorder
from plantsim.recording.replay import Replay
from plantsim.scene.model import Viewpoint, Visual
from plantsim.snapshots.layout import GROUND, Marker, NodeInfo
from plantsim.snapshots.snapshot import ContactPoint, Form, PartView
from plantsim.viewer.display import Surface, opengl
from plantsim.viewer.easel import Easel
from plantsim.viewer.opening import opening
from plantsim.viewer.options import ViewOptions

SIZE = (320, 200)
RAM, POST, GUARDED, RAY, BLOCK = (0, -0.1, 0.5), (-0.6, -0.1, 0.8), (-0.6, -0.1, 0.3), (0.4, 0, 0.9), (0.8, -0.1, 0.1)


class Studio:
    def __init__(self, drawing, layout, snapshot):
        self.qualities, self.snapshot = drawing.Quality, snapshot
        self.canvas, self.renderer = drawing.Canvas(SIZE), drawing.Renderer(layout)
        self.camera, self.appearance = opening(self.renderer.stage, snapshot, ViewOptions(SIZE))

    def draw(self, quality="fast", viewport=(0, 0, *SIZE), **changes):
        self.snapshot = replace(self.snapshot, **changes)
        self.renderer.draw(self.snapshot, self.camera, self.appearance, viewport, self.qualities(quality))
        self.pixels = self.canvas.pixels().astype(int)
        return self.pixels

    def around(self, point, radius=0):
        x, y = map(int, self.camera.project(np.array(point)))
        return self.pixels[y - radius : y + radius + 1, x - radius : x + radius + 1].reshape(-1, 3)

    def hue(self, point, radius=0):
        """The channels that stand out in the most colourful pixel, as in "rg" for yellow. Grey has none."""
        color = max(self.around(point, radius), key=np.ptp)
        middle = (color.min() + color.max()) / 2
        return "".join(name for name, each in zip("rgb", color, strict=True) if each > middle and np.ptp(color) > 40)

    def pick(self, point):
        return self.renderer.pick(*self.camera.project(np.array(point)))


@pytest.fixture(scope="module")
def drawing():
    with opengl(Surface(egl_device=0)):
        from plantsim.viewer import drawing

        yield drawing


@pytest.fixture
def studio(drawing, small_cell):
    """Makes a Studio of the small cell, with any changes to its layout."""
    _, capture = small_cell
    made = []

    def make(**changes):
        made.append(Studio(drawing, replace(capture.layout, **changes), capture.snapshot()))
        return made[-1]

    yield make
    for each in made:
        each.renderer.close()
        each.canvas.close()
    assert pyglet.gl.glGetError() == 0


def slab(name, color, size, at):
    return NodeInfo(name, None, GROUND, IDENTITY, (Visual(Box(size, pose=translation(at)), color),), ())


@pytest.mark.parametrize("orthographic", [False, True])
def test_things_are_drawn_and_picked_where_they_are(studio, orthographic):
    view = studio()
    view.camera.orthographic = orthographic
    view.draw()
    assert [view.hue(point) for point in (RAM, POST, BLOCK, (0.7, -0.1, 0.5))] == ["b", "g", "rg", ""]
    view.draw(joints={"ram": 0.7})
    assert (view.hue(RAM), view.hue((0.7, -0.1, 0.5))) == ("", "b")
    hit = view.pick((0.72, -0.1, 0.53))
    assert (hit.name, hit.point) == ("ram", approx([0.72, -0.1, 0.53]))
    assert view.renderer.pick(160, 2) is None


def test_a_guard_tints_what_is_behind_it_and_lets_a_click_through(studio):
    view = studio()
    view.draw()
    (red, green, _), (bare_red, bare_green, _) = view.around(GUARDED)[0], view.around(POST)[0]
    assert red > bare_red + 40 and bare_green / 2 < green < bare_green
    assert view.pick(GUARDED).name == "post"
    view.appearance.hidden = {"post", "floor"}
    view.draw()
    assert (view.hue(POST), view.pick(GUARDED).name) == ("", "guard")


def test_collisions_are_red_even_when_selected(studio):
    view = studio()
    view.appearance.selected, view.appearance.marked = "post", {"block"}
    view.draw()
    assert [view.hue(point) for point in (POST, (-0.6, -0.05, 1.05), BLOCK, RAM)] == ["gb", "gb", "gb", "b"]
    view.draw(colliding=frozenset({"post", "ram"}))
    assert [view.hue(point) for point in (POST, RAM, BLOCK)] == ["r", "r", "gb"]
    assert "collision" in [text for _, text in view.renderer.legend()]


def test_a_ray_shows_its_sensor_s_state(studio, small_cell):
    simulation, capture = small_cell
    view = studio()
    view.draw()
    assert view.hue(RAY, 2) in ("b", "gb")
    simulation.advance({"x.setpoint": 400.0})
    view.draw(values=capture.snapshot().values)
    assert view.hue(RAY, 2) in ("r", "rg")
    view.appearance.overlays.clear()
    view.draw()
    assert (view.hue(RAY, 2), view.renderer.legend()) == ("", [])


def test_a_tool_has_the_diameter_of_its_signal_and_a_lamp_lights_up(studio):
    tool = Marker("t", "tool", GROUND, (0.4, 0, 0.7), (0.4, 0, 1.0), size="t.diameter", color="#ff0000")
    lamp = Marker("l", "lamp", GROUND, (0, 0, 0.9), (0, 0, 0.9), 0.05, active="l.lit", color="#00ff00")
    view = studio(markers=(tool, lamp))
    view.camera.orthographic = True
    for diameter, lit in ((100.0, False), (300.0, True)):
        row = view.draw(values={"t.diameter": diameter, "l.lit": lit})[int(view.camera.project(np.array(RAY))[1])]
        width = (row[:, 0] > row[:, 1] + 40).sum()
        assert width == approx(diameter / 1000 / view.camera.pixel_at(np.array(RAY)), abs=1.5)
        assert (view.around((0, 0, 0.9))[0, 1] > 200) == lit


def test_holes_appear_as_they_are_made_and_go_when_time_goes_back(studio):
    view = studio(nodes=(slab("wall", "#20a040", (3, 0.1, 3), (0, 1, 0)),), markers=())
    blank, across = (Visual(Box((1, 0.01, 0.5))),), (np.pi / 2, 0, 0)
    left, right = (Cylinder(0.05, 0.1, pose=pose((x, 0, 0), across)) for x in (-0.2, 0.2))

    def seen_through(cuts, cutting=()):
        view.draw(parts={"plate": PartView(translation((0, 0, 0.5)), Form(blank, cuts, (), 1, (0, 0, 0)), cutting)})
        return [view.hue((x, 0, 0.5)) == "g" and view.pick((x, 0, 0.5)).name == "wall" for x in (-0.2, 0.2)]

    assert seen_through(()) == [False, False]
    assert seen_through((), (left,)) == [True, False]
    assert seen_through((left, right)) == [True, True]
    assert seen_through((left,)) == [True, False]
    assert seen_through(()) == [False, False]


def test_parts_that_left_free_their_buffers(studio):
    view = studio()

    def buffers():
        return sum(pyglet.gl.glIsBuffer(name) for name in range(1, 3000))

    view.draw()
    before = buffers()
    forms = [Form((Visual(Box((0.1, 0.1, 0.1))),), (), (), 1, (0, 0, 0)) for _ in range(20)]
    view.draw(parts={f"box_{k}": PartView(IDENTITY, form) for k, form in enumerate(forms)})
    assert buffers() >= before + 20
    view.draw(parts={})
    assert (buffers(), view.hue(BLOCK)) == (before, "")


@pytest.mark.parametrize("distance", [0.1, 3, 20])
def test_faces_a_tenth_of_a_millimetre_apart_do_not_fight(studio, distance):
    size = (distance / 2, distance / 2, 0.1)
    view = studio(nodes=(slab("a", "#ff0000", size, (30, 0, 0)), slab("b", "#0000ff", size, (30, 0, 1e-4))), markers=())
    view.camera.go_to(Viewpoint((30.0, -0.6 * distance, 0.8 * distance + 0.05), (30.0, 0.0, 0.05)))
    view.draw()
    red, _, blue = view.around((30, 0, 0.05), 30).T
    assert (blue > red + 100).all()


def test_a_step_between_faces_of_one_shade_has_an_edge(studio):
    nodes = slab("a", "#e0c040", (2, 0.1, 2), (0, 0, 0.5)), slab("b", "#e0c040", (0.4, 0.12, 0.4), (0, 0, 0.5))
    view = studio(nodes=nodes, markers=())
    view.draw()
    inside = view.around((0, -0.06, 0.5), 5)[:, 0]
    assert np.ptp(inside) < 3
    assert view.around((0.2, -0.06, 0.5), 2)[:, 0].min() < 0.75 * inside.min()


def test_overlays(studio):
    view = studio(markers=())
    plain = view.draw()
    view.appearance.overlays = {"masses"}
    view.draw()
    assert view.hue((0, 0, 0.5), 4) == "rg"
    view.appearance.overlays = {"frames"}
    view.draw()
    assert view.hue((0.25, 0, 0.5), 1) == "r"
    view.appearance.overlays = {"collision"}
    view.draw()
    assert (view.around(RAM) > plain[100, 160] + 20)[0, :2].all()  # the lighter blue of what moves
    view.appearance.overlays = {"contacts"}
    view.draw(contacts=(ContactPoint("block", GROUND, (0.4, 0, 0), (0, 0, 800.0)),))
    assert view.renderer.legend()[0][1] == "contact force: up to 800 N; 100 mm is 100 N"
    assert (view.hue((0.4, 0, 0.74), 1), view.hue((0.4, 0, 0.86), 1)) == ("rb", "")


@pytest.mark.parametrize("software", [True, False])
def test_a_live_picture_becomes_the_best_one_and_follows_the_next_change_at_once(studio, monkeypatch, software):
    monkeypatch.setattr("plantsim.viewer.drawing.renderer._STILL", 0)
    view = studio()
    view.renderer.software = software
    view.camera.go_to(Viewpoint((0.0, -3.0, 3.0), (0.0, 0.0, 0.3)))
    shaded, lit = (0.33, 0.21, 0), (0.33, -0.6, 0)  # the key light is behind the camera, to the left
    for quality, least, most in (("fast", 0.95, 1.05), ("good", 0.6, 0.88), ("best", 0.6, 0.88)):
        best = view.draw(quality)
        assert least < view.around(shaded).mean() / view.around(lit).mean() < most
    assert (view.draw("fast" if software else "good") == view.draw("live")).all()
    assert not view.renderer.settled
    for tremor in np.linspace(0, 1e-6, 45):
        view.draw("live", joints={"ram": tremor})
    assert view.renderer.settled
    assert np.abs(view.pixels - best).max() <= 1
    view.draw("live", joints={"ram": 0.7})
    assert (view.hue((0, 0, 0.6)), view.hue((0.7, 0, 0.6))) == ("", "b")


def test_only_the_viewport_is_painted(studio):
    view = studio()
    whole = view.draw()
    part = view.draw(viewport=(200, 0, 120, 80))
    assert (part[:120] == whole[:120]).all() and (part[:, :200] == whole[:, :200]).all()
    assert part[160, 260, 2] > part[160, 260, 0] + 60  # the ram


def test_shapes_without_size_and_poses_without_numbers_spoil_nothing_else(studio, small_cell):
    nothing = (Visual(Capsule(0.0, 1.0)), Visual(Box((0.0, 0.0, 0.0))), Visual(Cylinder(0.0, 1.0)))
    view = studio(nodes=(*small_cell[1].layout.nodes, NodeInfo("nothing", None, GROUND, IDENTITY, nothing, ())))
    view.draw("good", parts={"block": PartView(np.full((4, 4), np.nan), None)})
    assert (view.hue(RAM), view.pick(RAM).name) == ("b", "ram")
    assert np.isfinite(view.renderer.stage.corners()).all()


def test_an_empty_plant_can_be_drawn(studio):
    view = studio(nodes=(), bodies=(), markers=())
    view.appearance.overlays = {"collision", "frames", "masses", "contacts"}
    assert view.draw("good", parts={}).mean() > 150
    assert view.renderer.pick(100, 100) is None


def test_an_open_door_is_not_drawn_shut_and_a_plain_picture_says_so(drawing, tmp_path):
    (tmp_path / "door.yaml").write_text(
        "format: 1\n"
        "nodes: [{name: door, color: '#00ff00', visual: [box: [1000, 1000, 1000]]}]\n"
        "devices: [{name: door, type: guard_door}]\n"
    )
    with Simulation(load_scene(tmp_path / "door.yaml"), "kinematics") as simulation:
        recorder = Recorder(simulation, tmp_path / "door.mcap")
        simulation.force("door.closed", True)  # which fools the controller, not the picture
        for opened in (True, False):
            simulation.advance({"door.open": opened})
        recorder.close()
    seen = []
    with (
        open_recording(tmp_path / "door.mcap") as recording,
        closing(Replay(recording)) as replay,
        Easel(replay, ViewOptions(SIZE), False, "fast") as easel,
    ):
        for moment in (0, 0.01, 0.02):
            replay.timeline.seek(moment)
            pixels = easel.draw()[1].astype(int)
            leaf, plate = pixels[100, 160], pixels[6, 6]
            seen.append((leaf[1] > leaf[0] + 40, plate.max() < 60))
    assert seen == [(True, False), (False, True), (True, False)]
