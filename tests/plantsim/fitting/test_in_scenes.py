import re
import time
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from manifold3d import Manifold

import plantsim
from plantsim import InputError, Simulation, load_scene
from plantsim.cli import main
from plantsim.fitting import cache, decomposition, fitter
from plantsim.importers import fit_ahead

BEAM = """\
  - {{name: beam, position: [-1000, {y}, 400], shapes: [{{box: [1000, 100, 200]}}],
     joint: {{type: prismatic, axis: [1, 0, 0], max_force: 5000}}}}
devices: [{{name: x, type: axis, joint: beam}}]
"""


@pytest.mark.parametrize(("y", "reached"), [(0, 1500), (345, 1500), (355, 400), (500, 400)])
def test_a_beam_passes_through_a_portal_and_is_stopped_by_its_post(write_scene, portal, y, reached):
    with Simulation(load_scene(write_scene(portal, more=BEAM.format(y=y))), "physics") as plant:
        for cycle in range(180):
            plant.advance({"x.setpoint": min(10.0 * cycle, 1500)})
        assert plant.values["x.position"] == pytest.approx(reached, abs=0.5)  # 5 kN press it in by less


def test_a_part_lies_on_the_floor_of_a_channel(write_scene):
    channel = Manifold.cube((800, 300, 100), True) - Manifold.cube((900, 280, 100), True).translate((0, 0, 8))
    block = "  - {name: block, free: true, position: [0, 0, 9], shapes: [{box: [100, 100, 100]}]}"
    with Simulation(load_scene(write_scene(channel, more=block)), "physics") as plant:
        for _ in range(40):
            plant.advance()
        assert plant.world_pose("block")[2, 3] == pytest.approx(0.008, abs=2e-5)  # as on any box


def test_mass_and_inertia_are_the_meshes_however_rough_the_shapes(fitted, portal):
    rough, plain = fitted(portal, collision="{max_shapes: 1}").inertial, fitted(portal, collision="null").inertial
    assert rough.mass == pytest.approx(7850 * 0.2 * (1.2 - 0.64))
    assert rough.centre == pytest.approx(plain.centre) and rough.inertia == pytest.approx(plain.inertia)


def test_meshes_are_placed_among_other_shapes(write_scene, portal):
    path = write_scene(portal)
    shapes = "{mesh: it.stl, position: [0, 0, 100], rotation: [0, 0, 90]}, {box: [2000, 2000, 400]}"
    path.write_text(path.read_text().replace("{mesh: it.stl}", shapes))
    node = load_scene(path).nodes["it"]
    assert len(node.collision) == 4
    assert sorted(round(shape.pose[0, 3], 4) for shape in node.collision) == [-0.5, 0, 0, 0.5]
    assert node.inertial.mass == pytest.approx(7850 * (0.112 + 1.6 - 2 * 0.2 * 0.2 * 0.1))


def test_check_gives_the_count_and_the_error_and_warns_of_a_miss(write_scene, portal, capsys):
    path = write_scene(portal, collision="{Tolerance: 2, max_shapes: 1}")
    found = plantsim.check(path)
    fit = found["nodes"]["it"]["collision"]
    assert (fit["shapes"], fit["tolerance"], fit["met"]) == (1, 2, False)
    assert fit["error"] == pytest.approx(400, rel=0.01)
    assert re.search(
        r"main.yaml:3.*'it'.* stand out of its mesh by up to \d+ mm.* tolerance is 2 mm", found["warnings"][0]
    )
    main(["check", str(path)])
    assert re.search(r"it +1 box .* missed: 2", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("collision", "cause"),
    [
        ("fit", "must be auto"),
        ("{tolerence: 2}", "did you mean 'tolerance'"),
        ("{tolerance: 0.001}", "at least 0.01 mm"),
        ("{max_shapes: 0}", "max_shapes"),
        ("{box: [1, 1, 1]}", "must be a list"),
    ],
)
def test_bad_keys_name_their_line(write_scene, portal, collision, cause):
    with pytest.raises(InputError, match=f"main.yaml:3.*{cause}"):
        load_scene(write_scene(portal, collision=collision))


def test_a_mesh_without_area_is_refused(write_scene, portal):
    with pytest.raises(InputError, match=r"main.yaml:3.*'it'.*no area"):
        load_scene(write_scene(portal.warp_batch(lambda points: points * (1, 0, 0))))


def numbers(path):
    node = load_scene(path).nodes["it"]
    parts = [part for shape in node.collision for part in cache.content_of(shape)]
    return [np.asarray(part).tolist() for part in (*parts, node.fit.error, node.inertial.inertia)]


@pytest.fixture
def ring(write_scene, tmp_path, monkeypatch):
    monkeypatch.setenv("PLANTSIM_CACHE", str(tmp_path / "cache"))
    return write_scene(Manifold.cylinder(40, 100, 100, 12) - Manifold.cylinder(40, 50, 50, 12))


def test_a_cached_fit_is_the_fresh_one_and_goes_by_content(ring, monkeypatch, tmp_path):
    fresh = numbers(ring)
    (tmp_path / "it.stl").rename(tmp_path / "other.stl")
    ring.write_text(ring.read_text().replace("it.stl", "other.stl"))
    monkeypatch.setattr(fitter, "_cut", None)
    assert numbers(ring) == fresh
    ring.write_text(ring.read_text().replace("other.stl", "other.stl, scale: 2"))
    with pytest.raises(TypeError):
        numbers(ring)


def test_a_damaged_or_unwritable_cache_changes_nothing(ring, monkeypatch):
    fresh = numbers(ring)
    (file,) = cache.folder().iterdir()
    sound = file.read_bytes()
    for damaged in (b"", sound[:-9] + bytes([sound[-9] ^ 1]) + sound[-8:]):
        file.write_bytes(damaged)
        assert numbers(ring) == fresh
        assert file.read_bytes() == sound
    monkeypatch.setenv("PLANTSIM_CACHE", str(ring))  # no folder can be made in a file
    assert numbers(ring) == fresh


def test_a_rerun_agrees_without_the_cache_or_the_mesh(ring, monkeypatch, tmp_path):
    ring.write_text(ring.read_text() + "  - {name: ball, free: true, position: [55, 5, 75], shapes: [{sphere: 30}]}")
    plantsim.run(ring, duration=0.3, out=tmp_path / "out")
    (tmp_path / "it.stl").unlink()
    monkeypatch.setenv("PLANTSIM_CACHE", str(tmp_path / "empty"))
    assert plantsim.rerun(tmp_path / "out").verdict == "identical"


def test_the_example_of_the_manual_loads(write_scene, portal, tmp_path):
    page = (Path(__file__).parents[3] / "docs" / "collision.md").read_text(encoding="utf-8")
    path = write_scene(portal)
    (tmp_path / "it.stl").rename(tmp_path / "portal.stl")
    path.write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    assert [node.fit.summary()["kinds"] for node in load_scene(path).nodes.values()] == [{"box": 3}] * 2


def test_an_import_keeps_its_fits_with_its_meshes(ring, monkeypatch, tmp_path):
    out = tmp_path / "out" / "ring.yaml"
    (first,) = plantsim.import_scene(tmp_path / "it.stl", out)["nodes"].values()
    with monkeypatch.context() as patch:
        patch.setattr(fitter, "_cut", None)  # so loading, a rerun and the next import must all find them
        plantsim.import_scene(tmp_path / "it.stl", out, force=True)
        out = (tmp_path / "out").rename(tmp_path / "moved") / out.name
        plantsim.run(out, duration=0.02, out=tmp_path / "run")
        (out.with_name("ring_meshes") / "collision.fits").write_bytes(b"\x81damaged")
        assert plantsim.rerun(tmp_path / "run").verdict == "identical"
    assert not (tmp_path / "cache").exists()
    assert [node.fit.summary() for node in load_scene(out).nodes.values()] == [first["fit"]]


def test_an_upgrade_keeps_an_imports_fits_until_it_is_imported_again(ring, monkeypatch, tmp_path):
    out = tmp_path / "out" / "ring.yaml"
    plantsim.import_scene(tmp_path / "it.stl", out)
    load_scene(ring)
    monkeypatch.setattr(cache, "_maker", lambda: "later")
    monkeypatch.setattr(fitter, "_cut", None)
    assert load_scene(out).nodes["it"].fit.met
    for fits_again in (lambda: load_scene(ring), lambda: plantsim.import_scene(tmp_path / "it.stl", out, force=True)):
        with pytest.raises(TypeError):
            fits_again()


def test_every_free_form_mesh_that_misses_goes_to_coacd(write_scene, monkeypatch):
    tried = []
    monkeypatch.setattr(decomposition, "improved", lambda mesh, demand, first: tried.append(mesh) or first)
    keys = "{tolerance: 1, max_shapes: 1}"
    more = "".join(
        f"  - {{name: n{k}, shapes: [{{mesh: it.stl, scale: {k}}}], collision: {keys}}}\n" for k in range(2, 7)
    )
    load_scene(
        write_scene(Manifold.sphere(50, 8) - Manifold.sphere(50, 8).translate((9, 9, 9)), collision=keys, more=more)
    )
    assert len(tried) == 6


def test_a_worker_fits_as_the_importer_does(ring, monkeypatch):
    ring.write_text(ring.read_text() + "  - {name: b, shapes: [{mesh: it.stl, scale: 2}], collision: auto}")
    alone, shared, own = cache.Bundle(), cache.Bundle(), []
    with alone.gathering():
        load_scene(ring)

    def wait_for_the_worker(job):
        own.append(job)
        deadline = time.monotonic() + 60
        while not shared.used and time.monotonic() < deadline:
            time.sleep(0.02)
        return fitter.records_of(job)

    for name, value in {"_ALONE": 0, "usable_cores": lambda: 2, "records_of": wait_for_the_worker}.items():
        monkeypatch.setattr(fit_ahead, name, value)
    fit_ahead.fit_ahead(ring, shared)
    assert len(own) == 1 and len(shared.used) == 2 and shared.used == alone.used


def test_an_import_warns_of_a_miss(ring, tmp_path, capsys):
    assert main(["import", str(tmp_path / "it.stl"), "--out", str(tmp_path / "out.yaml"), "--max-shapes", "2"]) == 0
    assert "it: the collision shapes miss their tolerance" in capsys.readouterr().err
    assert [len(node.collision) for node in load_scene(tmp_path / "out.yaml").nodes.values()] == [2]


def test_a_part_slides_over_a_drilled_plate(write_scene):
    plate = Manifold.cube((600, 400, 30), True)
    for x, y in product((-200, 0, 200), (-100, 100)):
        plate -= Manifold.cylinder(50, 20, 20, 32, True).translate((x, y, 0))
    more = """\
  - {name: block, free: true, position: [-240, 60, 40], shapes: [{box: [100, 150, 50]}]}
  - {name: ram, position: [-310, 60, 35], shapes: [{box: [40, 200, 30]}],
     joint: {type: prismatic, axis: [1, 0, 0], max_force: 3000}}
devices: [{name: x, type: axis, joint: ram}]
"""
    with Simulation(load_scene(write_scene(plate, more=more)), "physics") as plant:
        heights = []
        for cycle in range(221):
            plant.advance({"x.setpoint": 2.0 * cycle})
            heights.append(plant.world_pose("block")[2, 3])
        assert plant.world_pose("block")[0, 3] == pytest.approx(0.2, abs=1e-3)
    assert heights == pytest.approx([0.04] * 221, abs=3e-4)  # it hops at a seam, as between two belts


def test_a_fixed_hull_has_its_true_size_and_lets_its_own_joints_move(write_scene):
    shaft = "{name: shaft, joint: {type: prismatic, axis: [0, 0, 1], max_force: 100}, shapes: [{box: [20, 20, 20]}]}"
    more = """\
  - {name: ball, free: true, position: [55, 0, 121], shapes: [{sphere: 20}]}
devices: [{name: z, type: axis, joint: shaft}]
"""
    path = write_scene(Manifold.cylinder(100, 150, 100, 6), node=f", children: [{shaft}]", more=more)
    with Simulation(load_scene(path), "physics") as plant:
        for cycle in range(60):
            plant.advance({"z.setpoint": min(cycle, 20.0)})
        assert plant.world_pose("ball")[2, 3] == pytest.approx(0.12, abs=2e-5)  # the engine's margin would add 1 mm
        assert plant.values["z.position"] == pytest.approx(20, abs=0.01)
        assert plant.rig.engine.idle
