"""What a newcomer types by mistake, and flags that mean the same in every command."""

import pytest

from plantsim.cli import main
from plantsim.cli.arguments import build_parser
from plantsim.cli.served import address_of


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("analyse mill", "no command 'analyse'; did you mean 'analyze'?"),
        ("run mill --progam=a.nc", "did you mean --program?"),
        ("demo --mode kinematic", "--mode: no choice 'kinematic'; did you mean 'kinematics'?"),
        ("demo --duration 1,5", "--duration: must be a number, with a point for decimals, not '1,5'"),
        ("test scenes --workers two", "--workers: must be a whole number, not 'two'"),
        ("signals bundled/feed-slip", "bundled/feed-slip: this is a scenario, which is for `run`; `signals` takes"),
        ("sweep mill --vary kv=20", "mill: this is a bundled scene; name a scenario"),
        ("plan", "usage: plantsim plan SCENE PATH [flags]"),
        ("signals zzz", "sorting-conveyor, spherical-robot, two-mass-axis"),
        ("run B1.nc1", "B1.nc1: this is no scene; name a scene, such as drill-saw-line, and give this file with --job"),
        ("signals frame.STEP", "make a scene of it with `plantsim import`"),
        ("plan scara-robot path.csv --out .", ".: cannot be written: this is a folder"),
        ("analyze four-bar --motion trace.csv --unit t=s --unit t=ms", "--unit names 't' twice"),
        ("check trace.csv", "a flag of `calibrate` and `analyze`, not of `check`"),
        ("linuxcnc mill --out a --connect localhost:1 --port 2", "give the address once"),
    ],
)
def test_a_slip_gets_its_mend_in_two_lines(typed, said, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "B1.nc1").write_text("ST\n  1\n")
    (tmp_path / "frame.STEP").write_text("ISO-10303-21;\n")
    (tmp_path / "trace.csv").write_text("t,a\n0,1\n1,2\n2,3\n")
    assert main(typed.split()) == 2
    lines = capsys.readouterr().err.splitlines()
    assert len(lines) <= 2 and any(said in line for line in lines), lines


def test_both_spellings_of_a_flag_mean_the_same():
    parse = build_parser().parse_args
    for command, one, other in (
        ("import a.stl --out a.yaml", "--force", "--overwrite"),
        ("linuxcnc mill --out a", "--force", "--overwrite"),
        ("run mill", "--tolerance=1", "--target-tolerance=1"),
    ):
        assert parse([*command.split(), one]) == parse([*command.split(), other]) != parse(command.split())
    for flags in ("--connect localhost:7", "--host localhost --port 7"):
        assert address_of(parse(["control", "mill", *flags.split()])) == ("localhost", 7)
    assert address_of(parse(["control", "mill"])) == ("127.0.0.1", 9750)


def test_every_flag_has_help():
    commands = build_parser()._subparsers._group_actions[0].choices
    assert [(name, flag.dest) for name, sub in commands.items() for flag in sub._actions if not flag.help] == []


def test_an_engine_that_does_not_run_is_not_passed_over_in_silence(command, fall, tmp_path):
    scenario = tmp_path / "still.yaml"
    keys = "mode: kinematics, time_limit: 0.02, controller: none, expect: [{alarm: none}]"
    scenario.write_text(f"{{format: 1, scene: '{fall}', {keys}}}")
    for words in (("run", scenario, "--out", tmp_path), ("rerun", tmp_path)):
        done = command(*words, "--engine", "pybullet")
        assert done.returncode == 0 and done.stderr.count("kinematics mode, which has no engine") == 1
    assert "warning" not in command("run", scenario).stderr
