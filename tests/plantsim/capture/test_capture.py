import gc
import weakref
from itertools import pairwise
from math import pi, sin

import numpy as np
from pytest import approx

from plantsim.capture.capture import Capture
from plantsim.geometry import solid
from plantsim.geometry.mesh_file import stl_bytes
from plantsim.snapshots.placing import Placing

POLYGON = sin(2 * pi / 64) / (2 * pi / 64)
TABLE = "{name: table, shapes: [{box: [3000, 1000, 100], position: [0, 0, -50]}]}"
BLOCK = "{name: block, free: true, position: [0, 0, 50], shapes: [{box: [100, 100, 100]}]}"
RAM = """{name: ram, position: [-200, 0, 60], mass: 5, joint: {type: prismatic, axis: [1, 0, 0]},
    shapes: [{box: [100, 80, 80]}]}"""


def volume(part):
    """mm³, as a viewer would build it."""
    blank = solid.union([visual.shape.solid() for visual in part.form.blank])
    return solid.subtract(blank, [cut.solid() for cut in (*part.form.cuts, *part.cutting)]).volume() * 1e9


def test_capturing_in_every_step_leaves_the_run_as_it_is(cell, mode):
    watched, alone = cell(), cell(captured=False)
    assert watched.trace == alone.trace
    assert watched.simulation.parts == alone.simulation.parts
    assert watched.simulation.rig.workshop.ledger == alone.simulation.rig.workshop.ledger
    last = alone.trace[-1][1]
    assert (last["saw.cuts"], last["bin.count"], alone.simulation.alarms) == (1, 3, [])
    assert (max(values["scale.force"] for _, values in alone.trace) > 19) == (mode == "physics")


def test_placing_gives_the_poses_of_the_engine(cell):
    run = cell()
    placing = Placing(run.layout)
    moved = [placing.update(snapshot) for snapshot in run.snapshots]
    for frame in run.simulation.rig.world.present_frames():
        assert (placing.node(frame.name) == frame.to_world).all()
    assert placing.node("tin_1") is None
    assert "bow" in moved[-10]
    assert placing.update(run.snapshots[-1]) == set()


def test_a_form_with_its_cuts_has_the_volume_and_mass_of_the_workpiece(cell):
    run = cell()
    parts, workpieces = run.snapshots[-1].parts, run.simulation.rig.workshop.workpieces
    assert set(parts) == {"plate", "plate.1"}
    for part, workpiece in workpieces.items():
        assert volume(parts[part.name]) == approx(workpiece.solid().volume() * 1e9, abs=0.01)
        assert parts[part.name].form.mass == approx(volume(parts[part.name]) * 7850e-9)


def test_a_hole_and_a_kerf_grow_with_the_feed(cell):
    snapshots = cell().snapshots
    drilling = [each for each in snapshots[15:35] if 1 < each.values["z.position"] < 19]
    sawing = [each for each in snapshots if 1 < each.values["feed.position"] < 19]
    assert min(len(drilling), len(sawing)) > 5
    area = pi * 100 * POLYGON
    for each in drilling:  # a tool is looked at every 0.1 mm
        assert 4e6 - volume(each.parts["plate"]) == approx(area * (20 - each.values["z.position"]), abs=area * 0.11)
    before = volume(snapshots[90].parts["plate"])
    for each in sawing:
        assert before - volume(each.parts["plate"]) == approx(600 * (20 - each.values["feed.position"]), abs=600 * 0.11)


def test_a_slot_grows_with_the_mill_and_never_closes_again(cell):
    milling = cell().snapshots[64:91]
    volumes = [volume(each.parts["plate"]) for each in milling]
    for each, left in zip(milling[3:10], volumes[3:10], strict=True):
        assert volumes[0] - left == approx(12 * 5 * (each.values["x.position"] - 40), abs=12 * 5 * 0.3)
    # A stretch may be redrawn by the 0.1 mm within which a path counts as straight.
    assert all(after < before + 12 * 5 * 0.1 for before, after in pairwise(volumes))


def test_colours_stay_through_feeding_machining_and_sawing(cell):
    snapshots = cell().snapshots

    def colors(index, name):
        return {
            each.color: round(each.shape.solid().volume() * 1e9, -4) for each in snapshots[index].parts[name].form.blank
        }

    assert list(colors(0, "tin_1")) == ["#00aa00"]
    assert colors(50, "plate") == {"#aa0000": 2.4e6, "#0000aa": 1.6e6}
    assert colors(-1, "plate") == {"#aa0000": 2.4e6, "#0000aa": 0.39e6}
    assert colors(-1, "plate.1") == {"#0000aa": 1.19e6}


def test_a_part_is_drawn_as_its_material_once_a_tool_has_met_it(plant, tmp_path):
    vertices, triangles = solid.to_mesh(solid.Solid.cube((100, 100, 20)))
    (tmp_path / "open.stl").write_bytes(stl_bytes(vertices, triangles[1:]))
    part = "{name: part, free: true, mass: 1, shapes: [{mesh: open.stl}], visual: [{sphere: 5, color: '#123456'}]}"
    head = "{name: head, position: [50, 50, 0], mass: 5, joint: {type: prismatic, axis: [0, 0, 1], start: 25}}"
    devices = ["{name: z, type: axis, joint: head}", "{name: drill, type: spindle, node: head, run_up: 0}"]
    bench = plant([part, head], devices, mode="kinematics")
    capture = Capture(bench)
    assert capture.snapshot().parts["part"].form is None
    bench.advance({"drill.run": True})
    bench.move("z", -2)
    view = capture.snapshot().parts["part"]
    assert [(each.color, each.shape.data.enclosed is None) for each in view.form.blank] == [("#123456", False)]
    assert volume(view) == approx(20 * (1e4 - pi * 81 * POLYGON))


def test_a_bar_is_drawn_as_it_was_rolled(plant):
    stock = "[{code: I, height: 200, width: 100, flange: 8.5, web: 5.6, length: 3000}]"
    bench = plant(
        (), [f"{{name: crane, type: source, tolerance: 1, color: '#884422', stock: {stock}}}"], mode="kinematics"
    )
    bench.advance({"crane.request": True})
    bar = Capture(bench).snapshot().parts["bar_1"]
    assert bar.form.blank[0].color == "#884422"
    assert bar.form.blank[0].shape.length != 3
    assert volume(bar) * 7850e-9 == approx(bench.parts[0].mass)


def test_what_has_not_changed_stays_the_same_object(pusher, mode):
    bench = pusher(mode)
    capture = Capture(bench)
    bench.run(0.5)
    first = capture.snapshot(contacts=True)
    assert capture.snapshot(contacts=True) is first
    bench.advance()
    second = capture.snapshot(contacts=True)
    assert second.elapsed == approx(first.elapsed + 0.01)
    assert all(getattr(second, key) is getattr(first, key) for key in ("values", "joints", "parts", "contacts"))
    bench.move("x", 10, 0.1)
    assert capture.snapshot().parts is first.parts
    assert (first.values["x.position"], first.joints["ram"]) == (0, approx(0, abs=1e-9))


def test_nothing_is_kept_of_a_part_that_has_left(plant):
    stock = "[{code: L, height: 50, width: 50, flange: 5, web: 5, length: 100}]"
    devices = [f"{{name: crane, type: source, stock: {stock}}}", "{name: bin, type: sink, size: [900, 900, 900]}"]
    bench = plant((), devices, mode="kinematics")
    capture = Capture(bench)
    bench.advance({"crane.request": True})
    form = weakref.ref(capture.snapshot().parts["bar_1"].form)
    bench.run(0.02, {"bin.take": True})
    assert capture.snapshot().parts == {}
    gc.collect()
    assert form() is None


def test_a_collision_shows_until_it_is_acknowledged_and_has_ended(plant):
    post = "{name: post, position: [0, 0, 60], shapes: [{box: [100, 80, 80]}]}"
    bench = plant([RAM, post], ["{name: x, type: axis, joint: ram}"], "must_not_touch: [[ram, post]]", "kinematics")
    capture = Capture(bench)
    for acknowledged_while_touching in (False, True):
        assert capture.snapshot().colliding == set()
        bench.move("x", 101, 0.1)
        bench.run(0.02, {"plant.acknowledge": acknowledged_while_touching})
        assert capture.snapshot().colliding == {"ram", "post"}
        bench.move("x", 0, 0.1)
        assert capture.snapshot().colliding == (set() if acknowledged_while_touching else {"ram", "post"})
        bench.advance({"plant.acknowledge": True})
        bench.advance({"plant.acknowledge": False})


def test_a_tool_crash_names_tool_and_part_and_a_reset_clears_all(plant):
    devices = ["{name: x, type: axis, joint: ram}", "{name: drill, type: spindle, node: ram, run_up: 0}"]
    bench = plant([RAM, BLOCK], devices, mode="kinematics")
    capture = Capture(bench)
    bench.advance({"drill.run": True})
    bench.move("x", 200, 0.1)
    crashed = capture.snapshot()
    assert (bench.kinds, crashed.colliding) == (["tool_crash"], {"ram", "block"})
    bench.reset()
    fresh = capture.snapshot()
    assert (fresh.elapsed, fresh.time, fresh.colliding) == (crashed.elapsed, 0, set())
    assert (fresh.joints, fresh.values["drill.run"], fresh.parts["block"].form) == ({"ram": 0}, False, None)


def test_an_unstable_plant_stands_still_with_finite_poses_and_no_forces(plant):
    bench = plant([TABLE, BLOCK, "{name: roof, position: [0, 0, 110], shapes: [{box: [900, 900, 100]}]}"])
    capture = Capture(bench)
    bench.until("plant.alarm")
    frozen = capture.snapshot(contacts=True)
    bench.run(0.1)
    later = capture.snapshot(contacts=True)
    assert bench.unstable and later.elapsed == approx(frozen.elapsed + 0.1)
    assert later.parts is frozen.parts and later.contacts == ()
    assert np.isfinite(later.parts["block"].to_world).all()
