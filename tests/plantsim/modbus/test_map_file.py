import csv
import json
import random
import re
from pathlib import Path

import pytest

import plantsim
from cnc_bridge.adapters.modbus.points import Point
from plantsim.cli import main
from plantsim.modbus.adapter import address_map
from plantsim.modbus.address_list import address_list, as_map_file

GOOD = """\
format: 1
unit: 3
word_order: low_first
coils:
  - {number: 00001, signal: Motor}
discrete_inputs:
  - {address: 0x10, signal: "=A1+K1"}
  - {number: 10018, forced: belt.run}
input_registers:
  - {address: 0, signal: belt.velocity, type: INT, scale: 0.1, offset: -5}
  - {address: 1, status: heartbeat, type: uint16}
holding_registers:
  - {number: 40001, signal: belt.speed, type: real, word_order: high_first}
  - {address: 2, signal: x.enable, bit: 3}
  - {address: 3, signal: x.position, type: dint, read_only: true, wrap: true}
"""


@pytest.fixture(scope="module")
def plant(conveyor):
    with plantsim.Simulation(plantsim.load_scene(conveyor), "kinematics") as simulation:
        yield simulation


@pytest.fixture
def read(plant, tmp_path):
    def call(text):
        (tmp_path / "map.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return address_map(plant, tmp_path / "map.yaml")

    return call


def test_what_a_file_says(read):
    mapping, warnings = read(GOOD)
    assert (mapping.unit, warnings) == (3, ())
    low = {"word_order": "low_first"}
    assert mapping.points == (
        Point("coils", 0, "Motor"),
        Point("discrete_inputs", 16, "=A1+K1"),
        Point("discrete_inputs", 17, "belt.run", source="forced"),
        Point("input_registers", 0, "belt.velocity", "int16", scale=0.1, offset=-5, **low),
        Point("input_registers", 1, "heartbeat", "uint16", "status", wrap=True, **low),
        Point("holding_registers", 0, "belt.speed", "float32"),
        Point("holding_registers", 2, "x.enable", bit=3),
        Point("holding_registers", 3, "x.position", "int32", wrap=True, read_only=True, **low),
    )


def test_it_is_read_as_people_save_it(read):
    typed = GOOD.replace("0.1", '"0,1"').replace("coils", "Coils").replace("low_first", "Low_First")
    assert read(typed.replace("\n", "\r\n").encode("utf-16")) == read(GOOD)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("format: 1", "format: 2\nnew_key: 1", 1, "reads mapping format 1, not 2"),
        ("format: 1\n", "", 1, "'format' is missing"),
        ("unit: 3", "unit: 256", 2, "less than or equal to 255"),
        ("coils:", "coil:", 4, "did you mean 'coils'"),
        ("signal: Motor", "signal: belt.rn", 5, "did you mean 'belt.run'"),
        ("signal: Motor", "signal: eye.blocked", 5, "an output of the plant.*put it in discrete_inputs"),
        ("signal: Motor", "signal: belt.speed", 5, "is a number"),
        ("signal: Motor", "signal: Motor, scale: 2", 5, "a bit has no 'scale'"),
        ("signal: Motor", "status: running", 5, "put it in discrete_inputs"),
        ("number: 00001", "number: 40001", 5, "numbers of coils run from 00001"),
        ("number: 00001", "number: 1, address: 0", 5, "either an 'address'"),
        ("number: 10018", "address: 16", 8, "overlaps '=A1.K1' of line 7 at discrete input 16 .10017."),
        ("belt.velocity", "x.setpoint", 10, "an input of the plant.*put it in holding_registers"),
        ("type: INT, ", "", 10, "needs a 'type'"),
        ("type: INT", "type: flaot32", 10, "did you mean 'float32'"),
        ("type: INT", "type: int32", 11, "overlaps 'belt.velocity' of line 10"),
        ("scale: 0.1", "scale: 0", 10, "cannot be 0"),
        ("scale: 0.1", "scale: 0,1", 10, "decimal point"),
        ("status: heartbeat", "status: hartbeat", 11, "did you mean 'heartbeat'"),
        ("number: 40001", "address: 65535", 13, "beyond the last address"),
        ("type: real", "type: dint, wrap: true", 13, "only an integer that the PLC reads"),
        ("x.enable", "belt.run", 14, "written in line 5 already"),
        ("bit: 3", "bit: 16", 14, "less than or equal to 15"),
        ("3, signal: x.position, type: dint, read_only: true, wrap", "2, forced: Motor, bit: 0, read_only", 15, "only"),
    ],
)
def test_errors_name_line_and_cause(read, old, new, line, cause):
    assert old in GOOD
    with pytest.raises(plantsim.InputError, match=rf"map\.yaml:{line}: .*{cause}"):
        read(GOOD.replace(old, new))


def test_a_number_given_as_an_address_is_warned_of(read):
    _, (warning,) = read("format: 1\nholding_registers: [{address: 40001, signal: belt.speed, type: int16}]")
    assert "holding register 40001 (440002)" in warning
    assert "number: 40001" in warning


def test_a_file_over_the_limit_is_refused(read):
    with pytest.raises(plantsim.InputError, match="larger than the limit"):
        read(GOOD + "#" * 2**22)


def test_a_damaged_file_is_refused_or_read_whole(read, plant):
    chance, words, refused = random.Random(5), re.split(r"([\s,{}]+)", GOOD), 0
    odd = ["", "-1", "65535", "1e400", ".nan", "true", "null", "[]", "{}", "1.5", "é", "9" * 30, "*a", *words]
    for _ in range(400):
        changed = list(words)
        for _ in range(chance.randint(1, 2)):
            changed[chance.randrange(len(words))] = chance.choice(odd)
        try:
            mapping, _ = read("".join(changed))
        except plantsim.InputError as error:
            assert error.path and "\n" not in str(error)
            refused += 1
        else:
            assert address_list(read(as_map_file(mapping))[0], plant) == address_list(mapping, plant)
    assert 200 < refused < 395


def test_the_default_addresses_never_move(plant, read):
    mapping, _ = address_map(plant, None)
    numbers = {row.name: f"{row.number} {row.type}" for row in address_list(mapping, plant)}
    pinned = {
        "belt.run": "00001 bit",
        "plant.acknowledge": "09101 bit",
        "belt.running": "10001 bit",
        "eye.blocked": "10002 bit",
        "plant.alarm": "19101 bit",
        "belt.velocity": "30001 float32",
        "eye.rises": "30005 int32",
        "belt.speed": "40001 float32",
        "x.setpoint": "40003 float32",
        "status:running": "19001 bit",
        "status:watchdog": "19003 bit",
        "status:cycles": "39001 uint32",
        "status:heartbeat": "39015 uint16",
    }
    assert {name: numbers[name] for name in pinned} == pinned
    assert set(plant.values) < set(numbers)
    assert set(read(as_map_file(mapping))[0].points) == set(mapping.points)


def test_the_address_list_needs_no_server(conveyor, tmp_path, capsys):
    (file := tmp_path / "map.yaml").write_text(GOOD)
    command = ["modbus-map", str(conveyor), "--map", str(file)]
    assert main([*command, "--csv", str(tmp_path / "list.csv")]) == 0
    rows = list(csv.DictReader((tmp_path / "list.csv").read_text().splitlines()))
    assert [rows[1][key] for key in ("address", "number", "name")] == ["16", "10017", "'=A1+K1"]
    assert [rows[3][key] for key in ("unit", "scale", "offset")] == ["mm/s", "0.1", "-5"]
    assert (main([*command, "--csv", str(file)]), main([*command[:2], "--yaml", str(file)])) == (2, 2)
    assert file.read_text() == GOOD
    capsys.readouterr()
    assert main(["check", str(file), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["kind"], len(found["addresses"])) == ("modbus_map", 8)


def test_the_documented_mapping_fits_its_scene(tmp_path):
    page = (Path(__file__).parents[3] / "docs" / "modbus.md").read_text(encoding="utf-8")
    (tmp_path / "map.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    with plantsim.Simulation(plantsim.load_scene("sorting-conveyor"), "kinematics") as sorter:
        mapping, warnings = address_map(sorter, tmp_path / "map.yaml")
    assert mapping.points and not warnings
