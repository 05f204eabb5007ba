import numpy as np
import pytest

from plantsim.geometry.transform import apply, pose

FRAME = pose((0.4, -0.2, 0.7), (0.3, -0.5, 0.9))
X, Y, Z = FRAME[:3, :3].T
P = FRAME[:3, 3]
UP = (0, 0, 1)
EXACT = 1e-9  # the file has 17 digits, and the reader keeps 12

SHAFT = ("Concentric", ("cylinder", P, Z), ("cylinder", P + 0.05 * Z, -3 * Z))
FACE = ("Coincident", ("plane", P + 0.1 * X, Z), ("plane", P - 0.2 * Y, -Z))
CENTRES = ("Coincident", ("point", P, Z))
SIDE = ("Parallel", ("plane", P, X))
PIN = ("Concentric", ("circle", P + 0.004 * X, Z))

# The mates; then directions that the slides span, and that the hinges span. All hinges go through P.
JOINTS = {
    "weld by two pins": ([SHAFT, FACE, PIN], [], []),
    "weld by an angle": ([SHAFT, FACE, ("Angle", ("plane", P, X), ("plane", P, X + Y))], [], []),
    "hinge": ([SHAFT, FACE], [], [Z]),
    "hinge at a distance": ([SHAFT, ("Distance", ("plane", P, Z), ("plane", P + 0.1 * Z, Z))], [], [Z]),
    "hinge by a rim": ([SHAFT, ("Coincident", ("plane", P, Z), ("circle", P, Z))], [], [Z]),
    "hinge by two rims": ([("Coincident", ("circle", P, Z))], [], [Z]),
    "hinge by cones": ([("Coincident", ("cone", P, Z), ("cone", P + 0.01 * Z, Z))], [], [Z]),
    "hinge by two points": ([CENTRES, ("Coincident", ("point", P + 0.1 * Z, Z))], [], [Z]),
    "slide on two rods": ([SHAFT, PIN], [Z], []),
    "slide with a key": ([SHAFT, SIDE], [Z], []),
    "slide on two faces": ([FACE, ("Coincident", ("plane", P, X + Z))], [Y], []),
    "slide along an edge": ([FACE, ("Distance", ("line", P + 0.1 * Y, X), ("plane", P, Y))], [X], []),
    "cylindrical": ([SHAFT], [Z], [Z]),
    "ball": ([CENTRES], [], [X, Y, Z]),
    "universal": ([CENTRES, ("Perpendicular", ("line", P, X), ("line", P, Y))], [], [X, Y]),
    "rectangular": ([FACE, SIDE], [X, Y], []),
}
DECLARED = {
    "Weld": ([], []),
    "Revolute": ([], [Z]),
    "Prismatic": ([Z], []),
    "Cylindrical": ([Z], [Z]),
    "Spherical": ([], [X, Y, Z]),
    "Universal": ([], [X, Y]),
    "Cartesian": ([X, Y, Z], []),
}


@pytest.fixture
def steps(placed):
    """The joints of one type, as axes and points in the world."""

    def find(model, kind):
        poses = placed(model)
        joints = [(poses[link.name], link.joint) for link in model.links if link.joint and link.joint.type == kind]
        return [(frame[:3, :3] @ joint.axis, apply(frame, joint.at)) for frame, joint in joints]

    return find


def assert_freedom(steps, model, slides, hinges):
    for kind, wanted in (("prismatic", slides), ("revolute", hinges)):
        axes = [axis for axis, _ in steps(model, kind)]
        assert len(axes) == len(wanted)
        spans = [sum((np.outer(axis, axis) for axis in each), np.zeros((3, 3))) for each in (axes, wanted)]
        assert spans[0] == pytest.approx(spans[1], abs=EXACT)
    for axis, point in steps(model, "revolute"):
        assert np.cross(axis, point - P) == pytest.approx(0, abs=EXACT)


def moving(model):
    return {link.name: link.parent for link in model.links if link.joint}


@pytest.mark.parametrize("name", JOINTS)
@pytest.mark.parametrize("ends", [("base", "arm"), ("arm", "base")], ids=["forward", "backward"])
def test_mates_give_the_joint_that_they_leave(export, steps, placed, warnings, name, ends):
    mates, slides, hinges = JOINTS[name]
    export.add("arm")
    for kind, *geometry in mates:
        export.mate(kind, *ends, *geometry)
    model = export.read()
    assert_freedom(steps, model, slides, hinges)
    assert placed(model)["arm"] == pytest.approx(export.poses["arm"], abs=EXACT)
    assert warnings(model) == []
    if name == "universal":  # the first hinge is the arm of the cross that the base holds
        assert abs(steps(model, "revolute")[0][0] @ (X if ends[0] == "base" else Y)) == pytest.approx(1)


def test_one_face_gives_two_slides_and_then_a_hinge(export, steps):
    export.add("puck")
    export.mate(FACE[0], "base", "puck", *FACE[1:])
    model = export.read()
    assert moving(model) == {"puck_joint1": "base", "puck_joint2": "puck_joint1", "puck": "puck_joint2"}
    assert [axis @ Z for axis, _ in steps(model, "prismatic")] == pytest.approx([0, 0], abs=EXACT)
    assert [abs(axis @ Z) for axis, _ in steps(model, "revolute")] == pytest.approx([1])


@pytest.mark.parametrize("kind", DECLARED)
def test_declared_joints_are_taken_as_they_are(export, steps, kind):
    export.add("arm")
    export.joint(kind, "base", "arm", FRAME)
    assert_freedom(steps, export.read(), *DECLARED[kind])


@pytest.mark.parametrize(("ends", "sign"), [(("base", "arm"), 1), (("arm", "base"), -1)])
def test_a_declared_joint_counts_its_follower_against_its_base(export, steps, ends, sign):
    export.add("arm")
    export.joint("Revolute", *ends, FRAME)
    assert steps(export.read(), "revolute")[0][0] == pytest.approx(sign * Z)


def test_mates_to_different_parts_of_a_group_count_together(export, steps):
    export.add("shaft cover")
    export.mate(SHAFT[0], "base", "shaft", *SHAFT[1:])
    export.mate(FACE[0], "cover", "shaft", *FACE[1:])
    export.hinge("base", "cover", P + 0.1 * X, Z)
    export.hinge("base", "cover", P - 0.1 * X, Z)
    assert_freedom(steps, export.read(), [], [Z])


@pytest.mark.parametrize(
    ("mates", "cause"),
    [
        ([SIDE], "leave 4 degrees of freedom"),
        ([("Coincident", ("point", P, Z), ("plane", P, Z))], "leave 5 degrees of freedom"),
        # To first order this is a hinge: the rod points at the axis.
        ([SHAFT, FACE, ("Distance", ("point", P + 0.3 * X, Z), ("point", P + 0.1 * X, Z))], "leave 1 degree of"),
        ([("UnknownConstraint", ("Unknown", P, Z))], "whose meaning is not known"),
        ([("Concentric", ("cylinder", P, Z), ("cylinder", P + 0.002 * X, Z))], "not met in the exported pose, by 2 mm"),
        ([("Coincident", ("spline", P, Z))], "'spline', which is not known"),
    ],
)
def test_mates_that_give_no_joint_are_named_and_the_part_is_held(export, warnings, mates, cause):
    export.add("arm")
    for kind, *geometry in mates:
        export.mate(kind, "base", "arm", *geometry)
    model = export.read()
    assert moving(model) == {}
    (note,) = [note for note in warnings(model) if cause in note.text]
    assert (note.part, note.line) == ("arm", export.line_of(f"<{mates[0][0]} "))
    assert "base" in note.text and f"{mates[0][0]}1" in note.text


def test_an_unknown_mate_between_two_wheels_leaves_their_hinges(export, warnings):
    export.add("pinion wheel")
    export.hinge("base", "pinion", (0, 0, 0))
    export.hinge("base", "wheel", (0.1, 0, 0))
    export.mate("Gear", "pinion", "wheel", ("cylinder", P, Z))
    model = export.read()
    assert moving(model) == {"pinion": "base", "wheel": "base"}
    assert ["Gear5 with pinion" in note.text for note in warnings(model)] == [True]


def test_a_limit_mate_does_not_weld_a_slide(export, steps, warnings):
    export.add("ram")
    for kind, *geometry in (SHAFT, SIDE, ("Distance", ("plane", P, Z), ("plane", P + 0.1 * Z, Z))):
        export.mate(kind, "base", "ram", *geometry)
    model = export.read(("Distance3", "LimitDistance1"))
    assert_freedom(steps, model, [Z], [])
    assert ["LimitDistance1 with base allows a range" in note.text for note in warnings(model)] == [True]


@pytest.mark.parametrize(("held_anyway", "warns"), [((), 1), ((FACE,), 0)])
def test_a_renamed_distance_warns_if_it_holds_a_part(export, warnings, held_anyway, warns):
    export.add("ram")
    for kind, *geometry in (SHAFT, SIDE, ("Distance", ("plane", P, Z), ("plane", P + 0.1 * Z, Z)), *held_anyway):
        export.mate(kind, "base", "ram", *geometry)
    model = export.read(("Distance3", "Stroke"))
    assert moving(model) == {}
    assert ["of Stroke is taken as fixed" in note.text for note in warnings(model)] == [True] * warns


def test_a_four_bar_linkage_keeps_its_last_joint_as_a_closure(export, placed, warnings):
    export.add("crank rod rocker")
    export.hinge("base", "crank", (0, 0, 0))
    export.hinge("crank", "rod", (0, 0.1, 0))
    export.hinge("rod", "rocker", (0.3, 0.2, 0))
    export.hinge("rocker", "base", (0.4, 0, 0))
    model = export.read()
    assert moving(model) == {"crank": "base", "rocker": "base", "rod": "crank"}
    (closure,), (note,) = model.closures, [note for note in model.notes if "closes a loop" in note.text]
    assert (closure.kind, closure.first, closure.second) == ("hinge", "rocker", "rod")
    frame = placed(model)["rocker"]
    assert apply(frame, closure.steps[0].at)[:2] == pytest.approx([0.3, 0.2])
    assert frame[:3, :3] @ closure.steps[0].axis == pytest.approx(UP, abs=EXACT)
    assert warnings(model) == [] and note.line == closure.line == export.line_of("Concentric5")


def test_a_triangle_of_hinges_is_rigid(export, warnings):
    export.add("boom strut tie")
    export.hinge("base", "boom", (0, 0, 0))
    for first, second, point in (("boom", "strut", 0.1), ("strut", "tie", 0.2), ("tie", "boom", 0.3)):
        export.hinge(first, second, (point, point**2, 0))
    model = export.read()
    assert (moving(model), model.closures, warnings(model)) == ({"boom": "base"}, (), [])


def test_a_piston_at_its_dead_centre_still_slides(export):
    export.add("crank rod piston")
    export.hinge("base", "crank", (0, 0, 0))
    export.hinge("crank", "rod", (0.05, 0, 0))
    export.hinge("rod", "piston", (0.25, 0, 0))
    export.mate("Coincident", "base", "piston", ("plane", P, UP))
    export.mate("Coincident", "base", "piston", ("plane", P, (0, 1, 0)))
    model = export.read()
    assert (set(moving(model)), len(model.closures)) == ({"crank", "rod", "piston"}, 1)


def test_a_second_bearing_on_one_axis_closes_no_loop(export, warnings):
    export.add("coupling shaft")
    export.mate("Concentric", "base", "shaft", ("cylinder", P, Z))
    export.hinge("base", "coupling", P, Z)
    export.hinge("coupling", "shaft", P + 0.1 * Z, Z)
    model = export.read()
    assert (moving(model), model.closures, warnings(model)) == ({"coupling": "base", "shaft": "coupling"}, (), [])


@pytest.mark.parametrize("rigid", [False, True])
def test_only_a_flexible_sub_assembly_moves_inside(export, steps, placed, warnings, rigid):
    export.add("unit", f'rigid="{rigid}"')
    export.add("unit/inner unit/inner/housing", 'grounded="true"')
    export.add("unit/inner/shaft")
    export.hinge("unit/inner/housing", "unit/inner/shaft", P + Y, X, owner="unit/inner")
    export.hinge("base", "unit", P, Z)
    model = export.read()
    inside = {} if rigid else {"unit_inner_shaft": "unit_inner_housing"}
    assert moving(model) == {"unit_inner_housing": "base"} | inside
    assert [abs(axis @ Z) for axis, _ in steps(model, "revolute")] == pytest.approx([1] if rigid else [1, 0], abs=EXACT)
    assert placed(model)["unit_inner_shaft"] == pytest.approx(export.poses["unit/inner/shaft"], abs=EXACT)
    assert warnings(model) == []


def test_what_reaches_no_ground_is_held_with_its_joints_and_named(export, warnings):
    export.add("stand arm")
    export.hinge("stand", "arm", P)
    model = export.read()
    assert moving(model) == {"arm": "stand"}
    assert [(note.part, "neither grounded" in note.text) for note in warnings(model)] == [("stand", True)]
