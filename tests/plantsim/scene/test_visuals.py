import struct

import numpy as np
import pytest

from cnc_bridge.errors import InputError
from plantsim import Simulation, check
from plantsim.geometry import solid
from plantsim.geometry.convex import Box
from plantsim.geometry.mesh_file import NO_COLOR, stl_bytes

CUBE = solid.to_mesh(Box((100, 100, 100)).solid())


def centres(node):
    return [np.round(each.shape.pose[:3, 3] * 1000, 6).tolist() for each in node.visuals]


def colors(node):
    return [each.color for each in node.visuals]


def test_a_visual_is_drawn_and_changes_nothing_else(scene_file, load, mode):
    text = """
        nodes:
          - {name: table, position: [0, 0, -50], shapes: [{box: [900, 900, 100]}]%s}
          - {name: block, free: true, position: [0, 0, 50], shapes: [{box: [100, 100, 100]}]%s}
        devices:
          - {name: eye, type: light_barrier, from: [200, -400, 50], to: [200, 400, 50]}
    """

    def outcome(*extra):
        with Simulation(load(text % extra), mode) as plant:
            for _ in range(10):
                plant.advance({})
            return dict(plant.values), plant.parts, check(scene_file(text % extra))

    balls = (", visual: [{sphere: 400}]",) * 2  # they overlap, and reach into the barrier
    assert outcome(*balls) == outcome("", "")
    assert [each.shape.radius for each in load(text % balls).nodes["block"].visuals] == [0.4]


def test_a_shape_has_its_own_colour_or_its_groups_or_its_nodes(load):
    nodes = load("""
        nodes:
          - name: a
            color: "#111111"
            shapes: [{sphere: 1}, {sphere: 2, color: "#AABBCC80"}]
            children:
              - name: b
                visual: [{sphere: 1}, {color: "#222222", group: [{sphere: 1}, {sphere: 1, color: "#333333"}]}]
              - {name: c, shapes: [{sphere: 1}], visual: []}
    """).nodes
    assert colors(nodes["a"]) == ["#111111", "#aabbcc80"]
    assert colors(nodes["b"]) == ["#111111", "#222222", "#333333"]
    assert colors(nodes["c"]) == []


def test_groups_and_repeats_place_their_shapes(load):
    node = load("""
        parameters: {ends: [10, 30]}
        nodes:
          - name: a
            visual:
              - {sphere: 1, shown: no}
              - {sphere: 1, repeat: {count: 0, step: [1, 0, 0]}}
              - position: [0, 0, 5]
                rotation: [0, 0, 90]
                repeat: {count: 2, step: [100, 0, 0]}
                group: [{span: [$ends, [1, -1], [0, "$(ends[1])"]], repeat: {count: 2, step: [7, 0, 0]}}]
    """).nodes["a"]
    assert centres(node) == [[0, 20, 20], [0, 27, 20], [100, 20, 20], [100, 27, 20]]
    assert node.visuals[0].shape.size == pytest.approx((0.02, 0.002, 0.03))


def test_a_mesh_keeps_the_colours_of_its_facets_only_as_a_visual(load, tmp_path):
    (tmp_path / "m.stl").write_bytes(stl_bytes(*CUBE, np.array([0xFF0084] * 4 + [NO_COLOR] * 8)))
    nodes = load("""
        nodes:
          - {name: a, visual: [{mesh: m.stl, scale: [1, 2, 3], color: "#010203"}]}
          - {name: b, shapes: [{mesh: m.stl, scale: [1, 2, 3]}]}
    """).nodes
    drawn = {each.color: each.shape.data for each in nodes["a"].visuals}
    assert {color: len(data.triangles) for color, data in drawn.items()} == {"#ff0084": 4, "#010203": 8}
    assert np.ptp(drawn["#010203"].vertices, axis=0) == pytest.approx([0.1, 0.2, 0.3])
    assert colors(nodes["b"]) == [None]
    assert nodes["b"].inertial.mass == pytest.approx(6 * 7.85)


@pytest.mark.parametrize(
    ("header", "attribute", "color"),
    [(b"", 0xFC00, "#ff0000"), (b"", 0x7C00, None), (b"COLOR=", 0x7C00, "#0000ff"), (b"COLOR=", 0xFC00, None)],
)
def test_both_kinds_of_coloured_stl_are_read(load, tmp_path, header, attribute, color):
    facet = struct.pack("<12fH", 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, attribute)
    (tmp_path / "m.stl").write_bytes(header.ljust(80) + struct.pack("<I", 1) + facet)
    assert colors(load("nodes: [{name: a, visual: [{mesh: m.stl}]}]").nodes["a"]) == [color]


def test_views_come_in_order_and_in_the_world(load):
    views = load(
        """
        include: base
        nodes: [{name: n, include: part, position: [1000, 0, 0], rotation: [0, 0, 90]}]
        views:
          own: {eye: [1, 0, 0], target: [0, 0, 0]}
          second: {eye: [2000, 0, 0], target: [0, 0, 0]}
        """,
        base="views: {first: &v {eye: [1, 0, 0], target: [0, 0, 0]}, second: *v}",
        part="units: m\nviews: {near: {eye: [3, 0, 0], target: [0, 0, 1]}}",
    ).views
    assert list(views) == ["own", "second", "first", "n_near"]
    assert views["second"].eye == (2, 0, 0)
    assert (*views["n_near"].eye, *views["n_near"].target) == pytest.approx((1, 3, 0, 1, 0, 1))


ROW = "repeat: {count: 1000, step: [1, 0, 0]}"


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("{mesh: gone.stl, shown: false}", "'gone.stl' is missing"),
        ("{mesh: bundled/roler.stl}", "did you mean 'roller.stl'"),
        ("{group: [{sphere: 1, colour: red}]}", "did you mean 'color'"),
        ("{sphere: 1, color: '#12345'}", "must be like"),
        ("{sphere: 1, group: []}", "exactly one of"),
        ("{sphere: 1, repeat: {count: 3}}", "'step' is missing"),
        ("{sphere: 1, repeat: {count: 1000, step: [1e6, 0, 0]}}", "reach beyond"),
        (f"{{{ROW}, group: [{{sphere: 1, {ROW}}}]}}", "over 200,000 shapes"),
        ("{span: [1, 2, 3]}", "three ranges"),
        ("{span: [[0, 1], [0, 1], [2, 2]]}", "apart"),
        ("{sphere: '$(ends[2])'}", "not a list with an item 2"),
    ],
)
def test_a_bad_visual_is_refused_with_its_line(load, entry, cause):
    with pytest.raises(InputError, match=cause) as error:
        load(f"parameters: {{ends: [1, 2]}}\nnodes:\n  - name: a\n    visual:\n      - {entry}")
    assert error.value.line == 6


@pytest.mark.parametrize(
    ("view", "cause"),
    [("{eye: [0, 0, 1]}", "'target' is missing"), ("{eye: &p [0, 0, 1], target: *p}", "different"), ("3", "a map")],
)
def test_a_bad_view_is_refused_with_its_line(load, view, cause):
    with pytest.raises(InputError, match=f"view 'v'.*{cause}") as error:
        load(f"views:\n  v: {view}")
    assert error.value.line == 3
