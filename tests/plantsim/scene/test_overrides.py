import pytest

from cnc_bridge.errors import InputError

RAM = """
materials: {wood: {Friction: 0.5, density: 600}}
nodes:
  - {name: ram, material: wood, joint: {type: prismatic, axis: [1, 0, 0], max_force: 10}, shapes: [{box: [9, 9, 9]}]}
"""
CELL = """
nodes:
  - {name: bed, shapes: [{box: [9, 9, 9]}]}
  - {name: unit, include: ram.yaml, repeat: 2}
"""


def test_a_material_is_overridden_wherever_it_is_defined_and_steel_where_it_is_not(load):
    nodes = load(CELL, {"materials.wood.friction": 0.2, "materials.steel.friction": "0.1"}, ram=RAM).nodes
    found = [(nodes[name].material.friction, nodes[name].material.density) for name in ("unit_0_ram", "unit_1_ram")]
    assert found == [(0.2, 600)] * 2 and nodes["bed"].material.friction == 0.1
    assert load(CELL, ram=RAM).nodes["unit_0_ram"].material.friction == 0.5


def test_a_part_s_own_steel_keeps_its_other_keys(load):
    nodes = load(CELL, {"materials.steel.friction": 0.1}, ram=RAM.replace("wood", "steel")).nodes
    assert (nodes["unit_0_ram"].material.friction, nodes["unit_0_ram"].material.density) == (0.1, 600)


def test_a_node_and_its_joint_are_overridden_by_the_full_name(load):
    nodes = load(CELL, {"nodes.unit_1_ram.mass": 7, "nodes.unit_1_ram.joint.max_force": 33}, ram=RAM).nodes
    found = [(nodes[name].given_mass, nodes[name].joint.max_force) for name in ("unit_0_ram", "unit_1_ram")]
    assert found == [(None, 10), (7, 33)]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("materials.wod.friction", "did you mean 'wood'"),
        ("materials.wood.fricton", "did you mean 'friction'"),
        ("materials.steel.friction", "10"),
        ("materials.friction", "materials.NAME.KEY"),
        ("nodes.bed.joint.max_force", "no node"),
        ("nodes.bed.repeat", "cannot be overridden"),
    ],
)
def test_a_wrong_override_is_refused(load, name, cause):
    with pytest.raises(InputError, match=cause) as refused:
        load(CELL, {name: 11}, ram=RAM)
    assert name in str(refused.value)
