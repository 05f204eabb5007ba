"""What is only drawn has no contact to keep it honest. These tests look where the line has the least room."""

import shutil
from functools import cache
from itertools import product

import numpy as np
import pytest

from plantsim import load_scene
from plantsim.geometry import solid
from plantsim.geometry.convex import Box
from plantsim.geometry.transform import IDENTITY, translation
from plantsim.scene.files import BUNDLED
from plantsim.scene.model import fitting

LARGEST_BAR = Box((56, 1, 0.449), pose=translation((3, 0.5, 0.2255))).solid()  # 1 mm clear of the rollers


@pytest.fixture(scope="module")
def line():
    return load_scene("drill-saw-line")


@cache
def drawn(node):
    return solid.union([each.shape.solid() for each in node.visuals])


def node_to_world(node, joints):
    if node is None:
        return IDENTITY
    motion = node.joint.motion(joints.get(node.name, node.joint.start)) if node.joint else IDENTITY
    return node_to_world(node.parent, joints) @ node.node_to_parent @ motion


def placed(line, patterns, joints):
    nodes = [node for node in line.nodes.values() if any(fitting(each)(node.name) for each in patterns.split())]
    assert nodes
    return {node.name: solid.moved(drawn(node), node_to_world(node, joints)) for node in nodes if node.visuals}


def clashes(some, others):
    """The pairs that share more than 10 mm³."""
    return [(a, b) for a, b in product(some, others) if (some[a] ^ others[b]).volume() > 1e-8]


def test_the_largest_bar_passes_through_the_line(line):
    standing = placed(line, "*", {})
    ahead_of_the_gripper = {name: each for name, each in standing.items() if not name.startswith("gripper_")}
    assert clashes(ahead_of_the_gripper | placed(line, "gripper_track", {}), {"bar": LARGEST_BAR}) == []
    assert clashes(standing, {"bar": LARGEST_BAR})  # the gripper stands in its way


@pytest.mark.parametrize(("mitre", "feed"), list(product((-65, 0, 65), (-0.005, 0.52))))
def test_the_saw_swivels_clear_of_the_largest_bar_and_of_its_neighbours(line, mitre, feed):
    joints = {"saw_turntable": np.radians(mitre), "saw_bow": feed, "hold_down_jaw": 0.07}
    joints |= {"drill_v_saddle": -0.3, "drill_o_saddle": -0.3, "drill_v_slide": 0.95, "drill_o_head": 1.0}
    others = "hold_down_* pusher_* table apron portal drill_* *_stand_* *_side_frames guards"
    assert (
        clashes(placed(line, "saw_turntable saw_bow", joints), placed(line, others, joints) | {"bar": LARGEST_BAR})
        == []
    )


@pytest.mark.parametrize("x", [0.45, 2.0, 3.5, 26.5])
def test_the_gripper_travels_clear_and_stays_on_its_track(line, x):
    joints = {"gripper_carriage": x}
    gripper = placed(line, "gripper_carriage gripper_head gripper_jaw", joints)
    others = "hold_down_* portal drill_* vise* datum_jaw infeed_* queue_* sensor_posts guards"
    assert clashes(gripper, placed(line, others, joints)) == []
    assert clashes(gripper, placed(line, "gripper_track", joints)) == [("gripper_carriage", "gripper_track")]


@pytest.mark.parametrize("name", ["infeed_roller_0", "queue_strand_0", "infeed_transfer_strand_0", "table", "apron"])
def test_what_carries_a_bar_is_drawn_as_high_as_it_collides(line, name):
    node = line.nodes[name]
    top = max(solid.bounds(shape.solid())[1][2] for shape in node.collision)
    assert solid.bounds(drawn(node))[1][2] == pytest.approx(top, abs=1e-5)


@pytest.mark.parametrize("name", ["drill-saw-line", "sorting-conveyor"])
def test_a_copy_of_a_bundled_scene_finds_its_meshes(name, tmp_path):
    assert load_scene(shutil.copy(BUNDLED / f"{name}.yaml", tmp_path)).warnings == []
