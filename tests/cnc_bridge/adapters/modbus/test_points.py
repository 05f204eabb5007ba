import math
import random

import pytest

from cnc_bridge.adapters.modbus.default_map import default_map
from cnc_bridge.adapters.modbus.points import NUMBER_TYPES, Point, modicon_number
from cnc_bridge.errors import InputError
from cnc_bridge.plant import SignalInfo


def point(kind, **more):
    return Point("holding_registers", 0, "x", kind, **more)


@pytest.mark.parametrize(
    ("given", "value", "registers"),
    [
        (point("float32"), 123.456, (0x42F6, 0xE979)),
        (point("float32", word_order="low_first"), 123.456, (0xE979, 0x42F6)),
        (point("float32", swap_bytes=True), 123.456, (0xF642, 0x79E9)),
        (point("float64", word_order="low_first"), 1.0, (0, 0, 0, 0x3FF0)),
        (point("int16"), -2, (0xFFFE,)),
        (point("int16", scale=0.1), 0.3, (3,)),
        (point("uint16", scale=0.5, offset=-100), -99, (2,)),
        (point("int32", scale=-1), 65536, (0xFFFF, 0)),
        (point("uint32", word_order="low_first"), 0x12345678, (0x5678, 0x1234)),
        (point("bit", bit=15), True, (0x8000,)),
    ],
)
def test_values_and_registers(given, value, registers):
    assert given.encode(value) == (registers, True)
    assert given.decode(registers, "float") == value


@pytest.mark.parametrize(
    ("kind", "value", "registers"),
    [
        ("int16", 32767.6, (0x7FFF,)),
        ("int16", -40000, (0x8000,)),
        ("uint16", -1, (0,)),
        ("int32", math.inf, (0x7FFF, 0xFFFF)),
        ("uint16", math.nan, (0xFFFF,)),
        ("float32", 1e39, (0x7F7F, 0xFFFF)),
    ],
)
def test_what_does_not_fit_is_limited_and_says_so(kind, value, registers):
    assert point(kind).encode(value) == (registers, False)


def test_a_counter_wraps_only_if_asked_to():
    assert point("uint16", wrap=True).encode(65537) == ((1,), True)
    assert point("int16", wrap=True).encode(32768) == ((0x8000,), True)


def test_whole_numbers_are_exact():
    assert point("int64").decode(point("int64").encode(2**62 + 1)[0], "int") == 2**62 + 1
    with pytest.raises(ValueError, match="whole number"):
        point("int16", scale=0.5).decode([3], "int")


def test_any_registers_are_refused_or_come_back_the_same():
    chance, kept = random.Random(1), 0
    for _ in range(3000):
        kind = chance.choice([kind for kind in NUMBER_TYPES if "int64" not in kind])
        scaling = {"scale": chance.choice([1, 0.1, -0.003]), "offset": chance.choice([0, 7.5])} if "int" in kind else {}
        each = point(kind, word_order=chance.choice(["high_first", "low_first"]), swap_bytes=chance.random() < 0.5)
        each = Point(**vars(each) | scaling)
        registers = tuple(chance.choice([1, 0x7F80, 0xFFFF, chance.randrange(65536)]) for _ in range(each.size))
        try:
            value = each.decode(registers, "float")
        except ValueError:
            assert "float" in kind
            continue
        assert math.isfinite(value)
        assert each.encode(value)[0] == registers
        kept += 1
    assert 2000 < kept < 3000


def test_numbers_count_from_one():
    found = [modicon_number("holding_registers", address) for address in (0, 9998, 9999, 65535)]
    assert found == ["40001", "49999", "410000", "465536"]
    assert modicon_number("coils", 0) == "00001"


def test_a_large_plant_steps_over_the_status_registers():
    outputs = [SignalInfo(f"d.s{index}", "float") for index in range(33_000)]
    addresses = [each.address for each in default_map([], outputs[:4502]).points if each.source == "signal"]
    assert addresses[-3:] == [8998, 10_000, 10_002]
    with pytest.raises(InputError, match="more signals than Modbus has input_registers"):
        default_map([], outputs)
