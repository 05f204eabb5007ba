"""The quick ways to weigh chips and pieces, against booleans between solids."""

from math import pi
from random import Random

import numpy as np
import pytest
from pytest import approx

from plantsim.geometry import solid
from plantsim.geometry.convex import Box, Cylinder
from plantsim.geometry.distance import Placed, gap
from plantsim.geometry.section import Bar, Section
from plantsim.geometry.transform import IDENTITY, pose
from plantsim.machining.parting import Parting
from plantsim.machining.tool import gap_to

BEAM = Section("I", 0.3, 0.15, 0.0107, 0.0071, 0.015)
TUBE = Section("M", 0.2, 0.1, 0.008, 0.008, 0.016)


@pytest.fixture
def lay(plant):
    def make(section):
        rig = plant(["{name: nothing}"], [], "", "kinematics").rig
        rig.workshop.lay(Bar(section, 2.0), rig.scene.steel, IDENTITY)
        return rig.workshop, rig.workshop.workpiece(rig.world.parts[0])

    return make


def tools(random, section, count, tilt):
    """Crowded round x = 1, from all four sides, blind and through, on flat walls and in the fillets."""
    for _ in range(count):
        roll = random.choice([0, 0, 0, 0, 0, pi, pi, pi / 2]) + random.uniform(-tilt, tilt)
        at = (random.gauss(1, 0.04), random.uniform(0, section.height), random.uniform(0, section.width))
        placed = pose(at, (roll, random.uniform(-tilt, tilt), 0)) @ pose(rotation=(0, 0, random.uniform(0, pi)))
        size, length = random.uniform(0.005, 0.03), random.choice([0.02, 0.1, 0.3])
        yield random.choice([Cylinder(size / 2, length, pose=placed), Box((size, 0.02, length), pose=placed)])


def assert_alike(quick, exact, volume):
    """`volume` in m³ may be missing or too much, within 0.2 m of the centre."""
    assert quick.mass == approx(exact.mass, abs=volume)
    assert quick.mass * (quick.centre - exact.centre) == approx(np.zeros(3), abs=0.2 * volume)
    assert quick.inertia == approx(exact.inertia, rel=1e-9, abs=0.2**2 * volume)


# A tilt of 1e-4 lifts a face by 2 µm at the side of the largest tool, whose end has 700 mm².
@pytest.mark.parametrize(("tilt", "volume"), [(0, 1e-15), (1e-4, 1.4e-9), (0.1, 1e-15)])
@pytest.mark.parametrize("section", [BEAM, TUBE])
def test_chips_weigh_what_the_solids_say(lay, section, tilt, volume):
    _, workpiece = lay(section)
    in_the_plane = 0
    for tool in tools(Random(1), section, 25, tilt):
        earlier = [removal.shape.solid() for removal in workpiece.removals]
        exact = solid.inertial(solid.subtract(workpiece.blank ^ tool.solid(), earlier))
        in_the_plane += bool(workpiece.layers_in(tool))
        assert workpiece.volume_in(tool) == approx(exact.mass, abs=volume)
        assert_alike(workpiece.chips_in(tool), exact, volume)
        workpiece.record(tool)
    assert (in_the_plane > 3) == (tilt < 0.1)


@pytest.mark.parametrize("mitre", [0, 0.6])
def test_pieces_weigh_what_their_solids_do_however_much_was_prepared(lay, mitre):
    outcomes = set()
    for slices in (0, 3, 100):
        workshop, whole = lay(BEAM)
        parting = Parting(whole, Box((0.003, 9, 9), pose=pose((1, 0.15, 0), (0, 0, mitre))))
        for _ in range(slices):
            parting.prepare()
        across_kerf = Cylinder(0.01, 0.3, pose=pose((1.002, 0.15, 0.05)))
        for tool in (*tools(Random(2), BEAM, 12, 0), across_kerf):
            workshop.remove(whole.part, tool)
        workshop.split(parting)
        pieces, ledger = list(workshop.workpieces.values()), workshop.ledger
        assert sum(len(piece.removals) for piece in pieces) > len(whole.removals)
        for piece in pieces:
            assert_alike(piece.part.inertial.scaled(1 / piece.density), solid.inertial(piece.solid()), 1e-14)
        masses = [piece.part.inertial.mass for piece in pieces]
        assert sum(masses) + ledger.kerfs + ledger.holes == approx(ledger.supplied, rel=1e-12)
        outcomes.add((*masses, ledger.kerfs))
    assert len(outcomes) == 1


def test_the_gap_beside_a_blade_is_a_lower_bound_and_zero_only_at_a_touch(lay):
    part, random, touches = lay(BEAM)[1].part, Random(2), []
    blade = Box((0.002, 0.6, 0.05))
    for _ in range(500):
        position = (random.uniform(-0.05, 0.02), random.uniform(-0.1, 0.3), random.uniform(-0.05, 0.2))
        blade_to_world = pose(position, (0, 0, random.uniform(-0.2, 0.2)))
        general = gap([Placed(blade, blade_to_world)], part.frames[0].placed())  # at least 90% of the truth, if near
        quick = gap_to(part, blade, blade_to_world)
        assert (quick == 0) == (general == 0)
        assert general > 0.009 or quick <= general / 0.9
        touches.append(quick == 0)
    assert 50 < sum(touches) < 450
