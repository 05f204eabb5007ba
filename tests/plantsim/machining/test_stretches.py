"""A solid that is built and gauged in stretches is the one that a single boolean gives."""

from dataclasses import replace

import pytest

from cnc_bridge.emulator.dstv import read_part
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.pieces import plan_piece
from plantsim.geometry import solid
from plantsim.geometry.convex import Box, Cylinder
from plantsim.geometry.section import Bar, Section
from plantsim.geometry.transform import translation
from plantsim.machining import stretches
from plantsim.machining.gauge import Pocket, is_flawless
from plantsim.machining.inspection import Candidate, Comparison
from plantsim.machining.measure import measure
from plantsim.machining.packed import Packed
from plantsim.machining.stock import section_of

SECTION = Section("I", 0.3, 0.15, 0.0107, 0.0071, 0.015)
BLANK = Bar(SECTION, 0.4).solid().trim_by_plane((0.96, 0.28, 0), 0.1)
PLACES = [(0.13 + k * 0.008, 0.07 + k % 4 * 0.05) for k in range(12)]  # staggered, so that each seam cuts holes
HOLES = [Cylinder(0.01, 0.04, pose=translation((x, y, 0.075))) for x, y in PLACES]


@pytest.fixture(autouse=True)
def few_are_many(monkeypatch):
    monkeypatch.setattr(solid, "MANY_HOLES", 10)
    monkeypatch.setattr(stretches, "_CUTS", 3)


@pytest.mark.parametrize("seams_fit", [True, False])
def test_the_stretches_make_up_the_solid(monkeypatch, seams_fit):
    if not seams_fit:
        monkeypatch.setattr(stretches, "_SAME", 1e-3)
    swept = [*HOLES, Box((0.2, 0.01, 0.04), pose=translation((0.25, 0.25, 0.075)))]
    whole, parts = stretches.carve(BLANK, swept)
    assert len(parts.seams) == 4 and (parts.joined() is not None) == seams_fit
    exact = solid.subtract(BLANK, [each.solid() for each in swept])
    assert whole.genus() == exact.genus() == 13
    assert whole.volume() == pytest.approx(exact.volume(), rel=1e-12)
    assert whole.surface_area() == pytest.approx(exact.surface_area(), rel=1e-12)  # no seam is left as a wall
    size = measure(whole, SECTION)
    assert sorted((round(circle.x, 7), round(circle.y, 7)) for circle in size.circles) == [
        (round(x, 7), round(y, 7)) for x, y in PLACES
    ]


def test_a_flaw_is_found_though_a_seam_halves_it():
    whole, parts = stretches.carve(BLANK, HOLES)
    size = measure(whole, SECTION)
    made = [Pocket(circle, 2e-5) for circle in size.circles]
    assert is_flawless(parts, size, made, [], 0.001)
    assert not is_flawless(parts, size, made[1:], [], 0.001)
    assert is_flawless(parts, size, made[1:], made[:1], 0.001)

    def speck(y):  # of 0.3 mm³, where 0.2 is the least that counts
        return Box((0.001, 0.001, 0.0003), pose=translation((parts.seams[0], y, 0.075))).solid()

    for flawed in (whole - speck(0.26), whole + speck(PLACES[2][1])):
        assert not is_flawless(replace(parts, solids=stretches.cut_up(flawed, parts.seams)), size, made, [], 0.001)


@pytest.mark.parametrize(
    ("last", "faults"),
    [
        ([(0.6, 0.05)], []),
        ([(0.6, 0.05), (0.8, 0.05)], ["a stray cut near x 800, y 100, z 50"]),
        ([(0.6, 0.0685)], ["a hole is not through near x 600, y 100, z 48"]),
    ],
)
def test_inspection_names_the_flaws_of_a_piece_with_many_holes(write_part, last, faults):
    line = LineData(type="drill-saw", drill_x=2900, barrier_x=3700, source_x=4300, kerf=2.5)
    piece = plan_piece(read_part(write_part(holes=[f"v {50 * k} 100 18" for k in range(1, 13)])), line)
    section, places = section_of(piece.part.profile), [(k / 20, 0.05) for k in range(1, 12)] + last
    shape = Packed.of(
        Bar(section, 1.0).solid(), [Cylinder(0.009, 0.04, pose=translation((x, 0.1, z))) for x, z in places]
    )
    assert shape.stretches()
    report = Comparison(Candidate("made", section, shape, measure(shape.solid(), section), 1.0), piece, line).report()
    assert list(report.faults) == faults
