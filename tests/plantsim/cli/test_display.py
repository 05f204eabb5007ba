import json
from dataclasses import replace

import pytest

from cnc_bridge.emulator.dstv.part import Slot
from plantsim import Result
from plantsim.cli import main
from plantsim.cli.display import show_result
from plantsim.cli.display_comparison import show_comparison
from plantsim.comparing.comparison import Comparison, ModeRun
from plantsim.comparing.events import Events
from plantsim.comparing.messages import End
from plantsim.comparing.outcome import pair_pieces
from plantsim.geometry.solid import Solid
from plantsim.machining.inspection import HoleReport, PieceReport
from plantsim.machining.packed import Packed
from plantsim.machining.tally import Missing

FEEDER = """\
format: 1
devices:
  - {name: bin, type: sink, size: [900, 900, 900], automatic: true}
  - name: feed
    type: feeder
    interval: 0.05
    count: 14
    parts: [{name: tin, shapes: [{sphere: 30}]}, {name: ball, shapes: [{sphere: 20}]}]
"""
SLOT = HoleReport("v", 100.0, 60.0, 18.0, 0.04, Slot(30.0, 0.0, 0.0))
PIECE = PieceReport(
    "P1",
    "I200",
    "bar_1.1",
    1000.0,
    1000.0,
    (0, 0),
    (0, 0),
    (),
    0,
    20.0,
    True,
    (),
    (),
    Packed.of(Solid()),
    201.5,
    200.0,
    -1.25,
    (SLOT,),
    1,
)
RESULT = Result(True, "line", "physics", 10.0, 1.0, (), (), (PIECE,), (), None, "", ())


def rows(capsys):
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_slots_and_off_size_stock_get_their_tables(capsys):
    show_result(RESULT)
    shown = rows(capsys)
    assert "P1 bar_1.1 200.00 201.50 -1.25" in shown
    assert "P1 v 100.00 60.00 18.00 30.00 0.00 0.00 0.04" in shown
    show_result(replace(RESULT, pieces=(replace(PIECE, slots=(), height=200.0, web_offset=0.0),)))
    assert not [row for row in rows(capsys) if "Slot" in row or "Web" in row]


@pytest.mark.parametrize(
    ("slots", "difference"),
    [
        ([replace(SLOT, slot=Slot(28.0, 0.0, 0.0))], "has holes up to 2.00 mm apart"),
        ([replace(SLOT, slot=Slot(30.0, 0.0, 5.0))], "has holes up to 2.62 mm apart"),  # 60 sin 2.5°
        ([replace(SLOT, x=130.0, slot=Slot(30.0, 0.0, 180.0))], None),
        ([], "has 1 slots in physics, and 0 in kinematics"),
    ],
    ids=["shorter", "turned", "from its other end", "missing"],
)
def test_a_slot_in_the_other_mode(slots, difference):
    pieces = (PIECE, replace(PIECE, slots=tuple(slots)))
    (pair,) = pair_pieces(*(End(replace(RESULT, pieces=(each,)), 0, 0, {}, {}) for each in pieces), 0.5)
    assert pair.difference == difference


def test_a_comparison_says_why_a_piece_is_wrong(capsys):
    wrong = replace(RESULT, ok=False, pieces=(replace(PIECE, ok=False, faults=("a stray cut",)),))
    runs = ModeRun(wrong, 1.0, None), ModeRun(replace(RESULT, missing=(Missing("P2", 3),)), 1.0, None)
    show_comparison(Comparison(False, True, False, 0.5, (), None, (), (), Events(0, 0.0, ()), (), (), *runs))
    assert {"Wrong in physics: P1: a stray cut", "Missing in kinematics: 3 of P2"} <= set(rows(capsys))


def test_the_seed_decides_what_a_sink_counts(tmp_path, capsys):
    (tmp_path / "a.yaml").write_text(FEEDER)
    command, counts = ["run", str(tmp_path / "a.yaml"), "--duration", "1", "--mode", "kinematics"], []
    for seed in ("1", "2", "3", "1"):
        assert main([*command, "--seed", seed, "--json"]) == 0
        result = json.loads(capsys.readouterr().out)
        assert result["seed"] == int(seed)
        counts.append(sum(part["name"].startswith("tin") for part in result["parts"]))
    assert counts[0] == counts[3] and len(set(counts)) > 1
    main([*command, "--seed", "1"])
    *_, sink, _, verdict = rows(capsys)
    assert sink.startswith("bin ") and f" {counts[0]} tin" in sink and f" {14 - counts[0]} ball" in sink
    assert verdict.endswith("seed 1")
    assert main([*command, "--seed", "1", "--set", "seed=2"]) == 2
