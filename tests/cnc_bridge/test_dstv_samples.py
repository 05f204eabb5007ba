"""Real exports, where they are at hand. The expected values were read from the files' text."""

from collections import Counter

import pytest

from cnc_bridge.emulator.dstv import BAR_CODES, blank_of, read_part

# piece, profile code, length, quantity, holes
PARTS = {
    "baseflow_P1.nc": ("B_1", "I", 6236.88, 1, 3),
    "baseflow_RST37-2.nc": ("14", "SO", 1133, 2, 0),
    "baseflow_notch.nc1": ("3", "I", 2000, 1, 0),
    "baseflow_product2.NC1": ("film_product2", "B", 320, 15, 8),
    "baseflow_product3.NC1": ("film_product3", "B", 320, 15, 8),
    "tluijken_0008-PL0001.NC1": ("0008-PL0001", "B", 288.224, 3, 2),
    "tluijken_0008-SE0004.nc1": ("0008-SE0004", "U", 322.25, 1, 2),
    "tluijken_0008-SE0008.nc1": ("0008-SE0008", "I", 954.5, 1, 6),
    "tluijken_0008-SE0009.nc1": ("0008-SE0009", "M", 1000, 1, 4),
    "tluijken_P1565.nc": ("P1565", "B", 233.7, 21, 5),
    "tluijken_P2663.nc": ("P2663", "B", 550, 4, 7),
    "tluijken_P465.nc": ("P465", "B", 172.5, 1, 2),
    "topsteel_2.nc": ("2", "I", 4738, 10, 2),
    "topsteel_3.nc": ("3", "I", 17010.21, 2, 0),
    "topsteel_4.nc": ("4", "I", 4978, 2, 8),
    "topsteel_5.nc": ("5", "B", 170, 10, 2),
    "topsteel_572Z.NC1": ("572Z", "M", 1220, 3, 0),
    "topsteel_F1000.nc": ("F1000", "M", 359.37, 1, 0),
    "topsteel_F1001.nc": ("F1001", "L", 135, 1, 2),
    "topsteel_M1002.nc": ("M1002", "I", 1912.15, 1, 2),
    "topsteel_T1.NC1": ("T1", "I", 4165, 1, 0),
    "topsteel_U101.nc1": ("U101", "U", 9752, 1, 28),
    "topsteel_f5001.nc1": ("f5001", "B", 2346, 2, 0),
    "topsteel_h5004.nc1": ("h5004", "M", 2259.98, 1, 51),
}
MITRES = {
    "baseflow_P1.nc": (0, 0, 6236.88, 15),
    "tluijken_0008-SE0004.nc1": (0, 0, 239.41, -22.5),
    "topsteel_h5004.nc1": (0, -29.202, 2259.98, 60.798),
}
LEFTOVERS = {
    "baseflow_P1.nc": {"mark": 7},
    "baseflow_notch.nc1": {"contour": 1, "cope": 3, "flange_mitre": 1},
    "tluijken_0008-SE0004.nc1": {"cope": 2, "mark": 1},
    "tluijken_0008-SE0008.nc1": {"cope": 8, "opening": 4, "mark": 1},
    "tluijken_0008-SE0009.nc1": {"flange_mitre": 4, "mark": 1},
    "topsteel_572Z.NC1": {},
    "topsteel_M1002.nc": {"cope": 4, "mark": 1},
    "topsteel_U101.nc1": {},
    "topsteel_h5004.nc1": {},
}


@pytest.mark.parametrize("name", PARTS)
def test_a_real_file_reads(samples, name):
    part = read_part(samples / "dstv" / name)
    assert (part.piece, part.profile.code, part.length, part.quantity, len(part.holes)) == PARTS[name]
    assert len(part.warnings) == (2 if name == "baseflow_notch.nc1" else 0)


@pytest.mark.parametrize("name", [name for name, values in PARTS.items() if values[1] in BAR_CODES])
def test_the_blank_of_a_real_bar(samples, name):
    blank = blank_of(read_part(samples / "dstv" / name))
    cuts = blank.start.x, blank.start.angle, blank.end.x, blank.end.angle
    assert cuts == pytest.approx(MITRES.get(name, (0, 0, PARTS[name][2], 0)), abs=0.005)
    assert Counter(leftover.kind for leftover in blank.leftovers) == LEFTOVERS.get(name, {"mark": 1})
