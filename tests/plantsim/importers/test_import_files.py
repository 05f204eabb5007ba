"""STL and OBJ files, and what an import may do to the disk."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import trimesh

from plantsim import InputError, import_scene, load_scene, pose
from plantsim.cli import main
from plantsim.geometry.convex import Box
from plantsim.geometry.mesh_file import stl_bytes
from plantsim.geometry.solid import to_mesh
from plantsim.importers.formats import READERS
from plantsim.viewer.camera import FIELD_OF_VIEW

FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def cube(size, x=0, before_face=lambda number: ""):
    corners = "".join(f"v {x + a} {b} {c}\n" for a, b, c in product((0, size), repeat=3))
    return corners + "".join(
        f"{before_face(k)}f {' '.join(str(i - 8) for i in face)}\n" for k, face in enumerate(FACES)
    )


def tree(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def run(tmp_path):
    def run(text, out="out/m.yaml", **flags):
        (tmp_path / "in.obj").write_text(text, encoding="utf-8")
        return import_scene(tmp_path / "in.obj", tmp_path / out, **{"collision": "hull"} | flags)

    return run


@pytest.mark.parametrize(
    ("size", "flags", "extents", "warnings"),
    [
        ((100, 200, 300), [], [100, 200, 300], 0),
        ((0.1, 0.2, 0.3), [], [100, 200, 300], 1),
        ((1, 2, 3), ["--units", "INCH", "--up", "y"], [25.4, 76.2, 50.8], 0),
    ],
)
def test_an_stl_file_gets_its_unit(tmp_path, capsys, size, flags, extents, warnings):
    (tmp_path / "Block.STL").write_bytes(stl_bytes(*to_mesh(Box(size).solid())))
    command = ["import", str(tmp_path / "Block.STL"), "--out", str(tmp_path / "b.yaml"), "--collision", "hull", *flags]
    assert main([*command, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["extents"] == pytest.approx(extents)
    assert found["mass"] == pytest.approx(7850e-9 * np.prod(extents))
    assert len(found["warnings"]) == warnings
    assert main(command) == 2
    assert main([*command, "--force"]) == 0
    assert "Block: weighed as solid, at 7850 kg/m³" in capsys.readouterr().out


def test_an_obj_file_gives_a_node_for_each_body_with_its_colours(run, tmp_path):
    (tmp_path / "my paint.MTL").write_text("newmtl Red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1,0\n")
    faces = cube(100, 200, lambda k: f"g face{k}\nusemtl {'blue' if k else 'red'}\n")
    found = run(f"mtllib C:\\cad\\My Paint.mtl\no Fuß\nusemtl red\n{cube(50)}o lid\n{faces}")
    scene = load_scene(found["scene"])
    assert {name: node["mass"] for name, node in found["nodes"].items()} == pytest.approx(
        {"in": 0, "Fuß": 0.98125, "lid": 7.85}
    )
    assert [each.color for each in scene.nodes["Fuß"].visuals] == ["#ff0000"]
    assert {each.color: len(each.shape.data.triangles) for each in scene.nodes["lid"].visuals} == {
        "#ff0000": 2,
        "#0000ff": 10,
    }
    assert found["warnings"] == []


def test_a_missing_mtl_file_and_an_open_mesh_only_warn(run):
    warnings = " ".join(run("mtllib gone.mtl\n" + cube(100).rsplit("f", 1)[0])["warnings"])
    assert "line 1: the colours of 'gone.mtl' are left out" in warnings
    assert "in: a mesh is not closed" in warnings


def test_a_part_far_from_its_origin_keeps_its_shape(run):
    scene = load_scene(run(cube(10.01, 900_000.005))["scene"])
    assert scene.nodes["in"].inertial.mass == pytest.approx(7850e-9 * 10.01**3, rel=1e-6)  # the digits of STL
    assert scene.nodes["in"].inertial.centre[0] == pytest.approx(900.00501, abs=1e-7)


def test_mesh_files_have_safe_names_that_differ_in_more_than_case(run, tmp_path):
    names = ["../../up", "Plate", "plate", "CON", "部品", "$x"]
    run("".join(f"o {name}\n{cube(20 + k)}" for k, name in enumerate(names)), "out/a $b.yaml")
    files = {path.stem for path in (tmp_path / "out" / "a $b_meshes").glob("*.stl")}
    assert files == {"up", "plate", "plate_2", "con_mesh", "mesh", "x"}
    assert len(load_scene(tmp_path / "out" / "a $b.yaml").nodes) == 7


def test_nothing_is_replaced_without_force_not_even_a_mesh(run, tmp_path):
    run(cube(50))
    for culprit in ("m.yaml", "in.stl"):
        before = tree(tmp_path / "out")
        with pytest.raises(InputError, match=f"{culprit}: this file exists already"):
            run(cube(60))
        assert tree(tmp_path / "out") == before
        (tmp_path / "out" / "m.yaml").unlink(missing_ok=True)


def test_importing_again_removes_only_its_own_files_and_keeps_edits(run, tmp_path):
    out, meshes = tmp_path / "out" / "m.yaml", tmp_path / "out" / "m_meshes"
    run(f"o a\n{cube(50)}o b\n{cube(60)}o c\n{cube(70)}")
    (meshes / "mine.stl").write_bytes((meshes / "b.stl").read_bytes())
    (meshes / "c.stl").write_bytes(b"reworked")
    out.write_bytes(out.read_bytes().replace(b"\n", b"\r\n"))
    second = f"o a\n{cube(55)}o d\n{cube(80)}"
    assert [each[:25] for each in run(second, force=True)["warnings"]] == ["b, c: this node of the la"]
    assert set(tree(meshes)) == {"a.stl", "c.stl", "d.stl", "mine.stl", "import.json"}
    out.write_text(edited := out.read_text() + "# mine\n")
    assert "it is kept as m.yaml.bak" in run(second, force=True)["warnings"][0]
    assert out.with_name("m.yaml.bak").read_text() == edited


def test_links_and_a_forged_record_lead_nowhere(run, tmp_path):
    elsewhere, out = tmp_path / "elsewhere", tmp_path / "out"
    run(cube(50))
    (out / "m_meshes").rename(elsewhere)
    (out / "m_meshes").symlink_to(elsewhere)
    before = tree(elsewhere)
    with pytest.raises(InputError, match="this is a link"):
        run(cube(60), force=True)
    (out / "m_meshes").unlink()
    (out / "m_meshes").mkdir()
    (out / "m_meshes" / "import.json").write_bytes(before["import.json"].replace(b"in.stl", b"../../elsewhere/in.stl"))
    (out / "m_meshes" / "in.stl").symlink_to(elsewhere / "in.stl")
    (out / "m.yaml").unlink()
    (out / "m.yaml").symlink_to(elsewhere / "new.yaml")
    with pytest.raises(InputError, match="exists already"):
        run(cube(60))
    assert run(cube(60), force=True)["extents"] == [60, 60, 60]
    assert tree(elsewhere) == before


def test_an_import_does_not_replace_the_file_that_it_reads(run, tmp_path):
    run(cube(50))
    with pytest.raises(InputError, match="the file that it reads"):
        import_scene(tmp_path / "out/m_meshes/in.stl", tmp_path / "out/m.yaml", force=True, collision="hull")


@pytest.mark.parametrize("failing", range(6))
def test_a_disk_that_fails_at_any_step_leaves_the_last_import(run, tmp_path, monkeypatch, failing):
    run(cube(50))
    before, steps, replace = tree(tmp_path / "out"), iter(range(99)), Path.replace

    def flaky(path, target):
        if next(steps) == failing:
            raise OSError(28, "No space left on device")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", flaky)
    with pytest.raises(InputError, match="No space left"):
        run(cube(60), force=True)
    assert tree(tmp_path / "out") == before


def test_a_scene_that_does_not_load_leaves_nothing_behind(run, tmp_path, monkeypatch):
    monkeypatch.setattr("plantsim.scene.shapes.MAX_TRIANGLES", 20)
    with pytest.raises(InputError, match=r"in\.obj: the part 'b' does not fit in a scene: .* over 20 triangles"):
        run(f"o a\n{cube(50)}o b\n{cube(60)}", "new/deep/m.yaml")
    assert set(tree(tmp_path)) == {"in.obj"}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"units": "inches"}, "did you mean 'inch'"),
        ({"density": float("nan")}, "--density must be"),
        ({"collision": "auto", "max_shapes": 0}, "--max-shapes must be from 1 to 2,000"),
        ({"tolerance": 1}, "only --collision auto"),
        ({"out": "m.stl"}, "ends in .yaml"),
        ({"out": "in.obj/m.yaml"}, "cannot be written"),
    ],
)
def test_bad_flags_are_refused(run, flags, cause):
    with pytest.raises(InputError, match=cause):
        run(cube(50), **flags)


def test_a_flag_that_is_forgotten_the_second_time_warns(run):
    run(cube(50), density=2700.0, up="y", reweigh=True)
    forgotten = run(cube(50), up="z", force=True)["warnings"]
    assert [each.split(",")[0] for each in forgotten] == [
        "the last import had --density 2700",
        "the last import had --reweigh",
    ]


def test_instances_that_are_numbered_anew_warn(tmp_path):
    def warnings(**legs):
        scene = trimesh.Scene()
        for name, x in legs.items():
            scene.add_geometry(trimesh.creation.box((0.1, 0.1, 0.1)), name, transform=pose((x, 0, 0)))
        scene.export(tmp_path / "m.glb")
        return import_scene(tmp_path / "m.glb", tmp_path / "m.yaml", collision="hull", force=True)["warnings"]

    assert warnings(leg=0, leg_2=1, leg_3=2, post=3) == []
    assert warnings(leg=0, leg_2=1.5, leg_3=3, post=2) == []
    gone, renumbered = warnings(leg=0, leg_2=3, post=2)
    assert gone.startswith("leg_3: this node of the last import is gone")
    assert renumbered.startswith("leg_2 (where leg_3 was): ")


def test_two_scenes_never_share_a_mesh_folder(run, tmp_path):
    run(cube(50))
    before = tree(tmp_path / "out")
    with pytest.raises(InputError, match=r"would replace those of m\.yaml"):
        run(cube(60), out="out/m.yml", force=True)
    assert tree(tmp_path / "out") == before


def test_every_view_shows_the_whole_machine(run):
    corners = np.array(list(product((0, 0.05), repeat=3)))
    for view in load_scene(run(cube(50))["scene"]).views.values():
        rays, ahead = corners - view.eye, np.subtract(view.target, view.eye)
        assert np.arccos(rays @ ahead / np.linalg.norm(rays, axis=1) / np.linalg.norm(ahead)).max() < FIELD_OF_VIEW / 2


@pytest.mark.parametrize("suffix", [*READERS, ".xml"])
def test_a_model_in_place_of_a_scene_is_sent_to_the_import(suffix, tmp_path):
    (path := tmp_path / f"machine{suffix}").write_text("<model/>")
    with pytest.raises(InputError, match="make a scene of it with `plantsim import`"):
        load_scene(path)
