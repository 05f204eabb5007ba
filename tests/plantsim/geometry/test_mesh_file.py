import json
import random
import struct

import numpy as np
import pytest
import trimesh

from cnc_bridge.errors import InputError
from plantsim.geometry.mesh import MeshData
from plantsim.geometry.mesh_file import read_mesh, stl_bytes
from plantsim.geometry.transform import pose

BOX = trimesh.creation.box((1.5, 2.5, 4))
BINARY = stl_bytes(BOX.vertices, BOX.faces)
STL = BOX.export(file_type="stl_ascii")
OBJ = BOX.export(file_type="obj")
GLB = BOX.export(file_type="glb")
CORNER = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_mesh(tmp_path / name)

    return read


def volume(mesh):
    return MeshData(mesh.vertices, mesh.triangles, None).enclosed.volume()


def edited_glb(edit):
    size = struct.unpack_from("<I", GLB, 12)[0]
    header = json.loads(GLB[20 : 20 + size])
    edit(header)
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 4)
    return GLB[:8] + struct.pack("<II", len(GLB) - size + len(text), len(text)) + b"JSON" + text + GLB[20 + size :]


SPELLINGS = {
    "binary.stl": BINARY,
    "solid-header.STL": b"solid facet normal".ljust(80) + BINARY[80:],
    "padded.stl": BINARY + b"\0\0",
    "text.stl": STL,
    "windows.stl": ("\ufeff" + STL.upper().replace("\n", "\r\n").replace(" ", "\t")),
    "wide.stl": STL.encode("utf-16"),
    "comma.stl": STL.replace(".", ","),
    "code-page.stl": STL.replace("solid", "solid Träger").encode("cp1252"),
    "plain.obj": OBJ,
    "comma.obj": OBJ.replace(".", ","),
    "continued.obj": OBJ.replace("\nf ", "\nusemtl a\nf \\\n"),
    "box.glb": GLB,
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_box(read, name):
    mesh = read(name, SPELLINGS[name])
    assert (len(mesh.triangles), len(mesh.vertices), mesh.in_metres) == (12, 8, name.endswith("glb"))
    assert np.ptp(mesh.vertices, axis=0).tolist() == [1.5, 2.5, 4]
    assert volume(mesh) == pytest.approx(15, rel=1e-12)  # the sizes are exact in single precision


def test_relative_obj_indices_count_from_where_they_stand(read):
    mesh = read("a.obj", f"{CORNER}f -3 -2 -1\nv 5 0 0\nv 6 0 0\nv 5 1 0\nf -3/1/1 -2//1 -1/2\n")
    assert mesh.vertices[mesh.triangles][:, :, 0].tolist() == [[0, 1, 0], [5, 6, 5]]


def test_concave_obj_polygons_enclose_the_right_volume(read):
    outline = [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)]
    lines = [f"v {x} {y} {z} 0.5 0.5 0.5" for z in (0, 1) for x, y in outline] + ["f 6 5 4 3 2 1", "f 7 8 9 10 11 12"]
    lines += [f"f {k + 1} {(k + 1) % 6 + 1} {(k + 1) % 6 + 7} {k + 7}" for k in range(6)]
    assert volume(read("a.obj", "\n".join(lines))) == pytest.approx(3, rel=1e-12)


def test_glb_nodes_are_nested_turned_and_mirrored(read):
    scene = trimesh.Scene()
    scene.graph.update("arm", matrix=pose((10, 0, 0), (0, 0, np.pi / 2)))
    scene.add_geometry(BOX, parent_node_name="arm", transform=pose((5, 0, 0)) @ np.diag([-2, 1, 1, 1]))
    scene.add_geometry(BOX)
    mesh = read("a.glb", scene.export(file_type="glb"))
    assert mesh.vertices.max(axis=0) == pytest.approx([11.25, 6.5, 2], abs=1e-12)
    assert trimesh.Trimesh(mesh.vertices, mesh.triangles).volume == pytest.approx(45, rel=1e-12)


DAMAGED = {
    "empty.stl": (b"", None, "cut off"),
    "cut.stl": (BINARY[:-10], None, "12 triangles do not take"),
    "count.stl": (BINARY[:80] + b"\xff" * 4 + BINARY[84:], None, "do not take"),
    "nan.stl": (BINARY[:96] + struct.pack("<f", np.nan) + BINARY[100:], None, "finite"),
    "cut-text.stl": (STL[: STL.rindex("facet normal")], None, "cut off"),
    "two.stl": ("solid\nfacet\nvertex 0 0 0\nvertex 1 0 0\nendfacet\nendsolid", 5, "three 'vertex'"),
    "none.obj": (CORNER, None, "0 triangles"),
    "nan.obj": (f"{CORNER}v nan 0 0", 4, "finite"),
    "huge.obj": (f"{CORNER}v 1e300 0 0", 4, "finite"),
    "digits.obj": ("v " + " ".join(["1" * 300] * 7) + "x", 1, "finite"),
    "short.obj": (f"{CORNER}v 1 2", 4, "three"),
    "zero.obj": (f"{CORNER}f 0 1 2", 4, "corner 0"),
    "beyond.obj": (f"{CORNER}f 1 2 4\nf 1 2 3", 4, "corner 4"),
    "before.obj": (f"{CORNER}f -4 1 2", 4, "corner -4"),
    "joined.obj": (f"v0 0 1\n{CORNER}f 1 2 3", 1, "'v0'"),
    "thousands.obj": (f"v 1,200 0.5 0\n{CORNER}f 1 2 3", 1, "commas and points"),
    "cut.glb": (GLB[:-20], None, "cut off"),
    "draco.glb": (edited_glb(lambda h: h.update(extensionsRequired=["KHR_draco_mesh_compression"])), None, "draco"),
    "fan.glb": (edited_glb(lambda h: h["meshes"][0]["primitives"][0].update(mode=6)), None, "fans"),
    "sparse.glb": (edited_glb(lambda h: h["accessors"][1].update(sparse={})), None, "sparse"),
    "loop.glb": (edited_glb(lambda h: h["nodes"][0].update(children=[0])), None, "tree"),
    "bomb.glb": (edited_glb(lambda h: h["accessors"].append({"count": 10**10})), None, "more values"),
    "part.step": ("", None, "STL, OBJ or GLB"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_mesh_is_refused(read, name):
    content, line, words = DAMAGED[name]
    with pytest.raises(InputError, match=words) as caught:
        read(name, content)
    assert caught.value.path.endswith(name)
    assert caught.value.line == line


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["binary.stl", "text.stl", "plain.obj", "box.glb"])
def test_a_mutated_mesh_is_read_or_refused(read, name):
    rng, original = random.Random(0), SPELLINGS[name]
    for _ in range(150):
        data = bytearray(original.encode() if isinstance(original, str) else original)
        at = rng.randrange(len(data))
        new = rng.choice([b"", b"9", b"-", b"\n", b"e99", b"\xff\x7f", rng.randbytes(4)])
        data[at : at + rng.choice([len(new), len(new), 1, 40])] = new
        try:
            mesh = read(name, bytes(data))
        except InputError:
            continue
        enclosed = MeshData(mesh.vertices, mesh.triangles, None).enclosed
        assert np.isfinite(mesh.vertices).all()
        assert enclosed is None or enclosed.volume() >= 0


def test_a_written_stl_is_what_trimesh_writes():
    ball = trimesh.creation.icosphere(5)  # more triangles than are written at once
    vertices, triangles = np.array(ball.vertices), np.vstack([ball.faces, [(0, 0, 1)]])  # the last has no normal
    ours = stl_bytes(vertices, triangles)
    theirs = trimesh.Trimesh(vertices, triangles, process=False).export(file_type="stl")
    assert ours[:84] == theirs[:84]
    found, wanted = (np.frombuffer(each, "(12,)<f4, <u2", offset=84) for each in (ours, theirs))
    assert np.abs(found["f0"] - wanted["f0"]).max() < 1e-7  # single precision
    assert not found["f1"].any()
