"""Faults in a run: refusals, plans and resets, and what is kept of them."""

import json
from contextlib import suppress
from inspect import cleandoc
from random import Random

import pytest

import plantsim
from plantsim import Fault, InputError, Simulation, load_scene
from plantsim.cli import main
from plantsim.cli.fault_flags import read_fault
from plantsim.devices.catalogue import DEVICE_TYPES
from plantsim.devices.faults import KINDS, account
from plantsim.recording.reader import open_recording
from plantsim.recording.recorder import Recorder

NEEDED = {"delay": {"by": 0.015}, "late_cycles": {"by": 0.02}, "wrong_length": {"by": -5}}


@pytest.fixture(scope="module")
def line():
    with Simulation(load_scene("drill-saw-line"), "kinematics") as simulation:
        yield simulation


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("stuk entry", "did you mean 'stuck'"),
        ("stuck", "needs a target"),
        ("stuck entyr", "did you mean 'entry'"),
        ("stuck vise", "name one of its signals: vise.close"),
        ("stuck entry value=7", "takes true, false"),
        ("stuck entry share=1", "no setting 'share'"),
        ("delay entry", "needs the setting 'by'"),
        ("delay entry by=-1", "by must be a number from"),
        ("chatter entry rate=100", "no gaps"),
        ("chatter vise.close rate=100 width=0.001", "pulses of 0.01 s would leave no gaps"),
        ("wrong_length by=1e9", "from -100000 to 100000"),
        ("jammed entry", "neither has nor drives a joint"),
        ("slow drill_way", "nothing drives it"),
        ("weak vise", "kinematics mode has no forces"),
        ("oily", "kinematics mode has no friction"),
        ("oily bar_12345678901", "no part"),
        ("oily beam", "no part 'beam'"),
        ("jammed drill_way", "needs physics mode"),
        ("jammed infeed_roller_2", "needs physics mode"),
        ("broken_tool vise", "no spindle or saw"),
        ("broken_tool saw diameter=3", "only one blade"),
        ("wrong_length saw by=1", "no source of bars"),
        ("dropped_cycles entry", "its target is 'link'"),
        ("stuck entry at=-1", "0 s or more"),
        ("stuck entry for=on", "are seconds"),
        ("stuck entry true", "is written as"),
        ("slow vise share=0,5", "takes a finite number"),
    ],
)
def test_a_fault_that_cannot_act_is_refused_with_its_reason(line, text, cause):
    with pytest.raises(InputError, match=cause):
        line.schedule(*read_fault(text))
    assert line.fault_spans == ()


def test_any_text_is_a_fault_that_reads_back_or_is_refused(line):
    random, taken = Random(1), 0
    words = [
        "entry",
        "vise",
        "link",
        "saw",
        "=",
        "by=1",
        "by=nan",
        "share=.5",
        "value=on",
        "seed=2.5",
        "at=",
        "\0",
        "ü",
    ]
    for _ in range(1000):
        with suppress(InputError):
            text = " ".join([random.choice(list(KINDS)), *random.choices(words, k=random.randrange(3))])
            fault = line.check_fault(read_fault(text)[0])
            taken += 1
            assert line.check_fault(read_fault(str(fault))[0]) == fault
    assert taken > 20


@pytest.mark.parametrize("kind", DEVICE_TYPES)
def test_every_device_takes_every_fault_that_is_listed_for_it(plant, kind):
    bench = plant(more=cleandoc("\n" + DEVICE_TYPES[kind].example))
    bench.advance({each.name: True for each in bench.inputs if each.type == "bool"})
    for target, kinds in bench.possible_faults().items():
        for each in kinds:
            bench.inject(Fault(each, target, NEEDED.get(each, {})))
    bench.run(0.02)
    bench.clear()
    bench.advance()
    assert (bench.faults, bench.rig.board.at_device, bench.unstable) == ((), {}, False)
    assert {span.target for span in bench.fault_spans} > set(bench.values)


def test_a_reset_keeps_faults_and_starts_the_plans_anew(pusher):
    bench = pusher("kinematics")
    bench.inject(Fault("jammed", "x"))
    bench.schedule(Fault("stuck", "eye", {"value": True}), at=0.02, duration=0.02)
    for _ in range(2):
        assert bench.trace("eye.blocked", 0.05, {"x.setpoint": 1}) == [False, False, True, True, False]
        assert bench["x.position"] == 0
        bench.reset()
    assert [(span.start, span.end) for span in bench.fault_spans] == [(0, None), (0.02, 0.04), (0.07, 0.09)]


def test_a_reset_ends_a_planned_fault_before_the_new_plant_can_meet_it(pusher):
    bench = pusher("kinematics")
    bench.schedule(Fault("stuck", "eye", {"value": True}), at=0.02)
    bench.run(0.03)
    bench.close()
    bench.reset()
    assert (bench.faults, bench["eye.blocked"]) == ((), False)
    assert bench.trace("eye.rises", 0.03) == [0, 0, 1]


@pytest.mark.parametrize(("at", "duration"), [(0, 9), (0.012, 0.001)])
def test_a_plan_strikes_again_after_a_reset_even_if_it_was_cleared_or_short(pusher, at, duration):
    bench = pusher("kinematics")
    bench.schedule(Fault("stuck", "eye", {"value": True}), at, duration)
    for _ in range(2):
        assert bench.trace("eye.rises", 0.05)[-1] == 1
        bench.clear()
        bench.reset()


def test_the_end_of_a_plan_takes_no_other_fault_with_it(pusher):
    bench = pusher("kinematics")
    bench.schedule(Fault("stuck", "eye"), duration=0.02)
    bench.advance()
    bench.clear()
    other = bench.inject(Fault("stuck", "eye", {"value": True}))
    bench.run(0.05)
    assert bench.faults == (other,)


@pytest.mark.parametrize("lasting", [False, True])
def test_a_flood_of_faults_is_refused_and_leaves_room_for_the_plans(pusher, monkeypatch, lasting):
    monkeypatch.setattr(account, "MAX_ACTIVE" if lasting else "MAX_DIFFERENT", 20)
    bench = pusher("kinematics")
    bench.schedule(Fault("jammed", "x"))
    with pytest.raises(InputError, match="at most 20"):
        for value in range(100):
            bench.inject(Fault("stuck", "x.force", {"value": value}))
            if not lasting:
                bench.clear()
    bench.advance()
    assert (bench.faults[-1].kind, len(bench.fault_spans)) == ("jammed", 20)


def test_faults_that_differ_in_a_setting_are_quick_to_look_up():
    assert len({hash(Fault("delay", "eye", {"by": by})) for by in range(100)}) == 100


def test_a_text_is_no_fault(line):
    for act in (line.inject, line.clear):
        with pytest.raises(InputError, match="given as Fault"):
            act("stuck entry")


def test_a_run_with_faults_is_recorded_shown_exported_and_repeated(pusher, tmp_path):
    bench = pusher()
    recorder = Recorder(bench, tmp_path / "recording.mcap")
    texts = ["chatter eye", "weak x share=0.01", "oily", "late_cycles by=0.02 share=0.5", "delay x.force by=0.1"]
    for index, text in enumerate(texts):
        bench.schedule(read_fault(text)[0], at=0.05 * index, duration=0.3)
    bench.run(0.1, {"x.setpoint": 2000})
    bench.reset()
    bench.run(0.26, {"x.setpoint": 3000})
    faults, truth = bench.faults, bench.at_device
    bench.run(0.3)
    recorder.close()
    again = plantsim.rerun(tmp_path)
    assert (again.verdict, len(faults), len(truth) > 1) == ("identical", 5, True)
    assert "fault oily parts share=0.2: from 0.2 s to 0.5 s" in again.warnings
    with open_recording(tmp_path) as recording:
        cursor = recording.cursor()
        cursor.go(36)
        assert (cursor.snapshot().faults, cursor.snapshot().at_device) == (faults, truth)
        assert "this run had faults: chatter eye" in recording.notice
    assert main(["export", str(tmp_path), "--csv", str(tmp_path / "out.csv")]) == 0
    assert "fault weak x share=0.01" in (tmp_path / "out.csv").read_text()


def test_the_result_names_each_fault_and_those_that_did_nothing(capsys):
    texts = ["stuck cross.position value=5 at=0.02 for=0.03", "jammed feed", "slow feed at=9"]
    command = ["run", "parts/drill-unit", "--duration", "0.1", *(f"--fault={text}" for text in texts)]
    assert main([*command, "--json"]) == 0
    spans = [
        (each["text"], each["start"], each["end"], each["felt"])
        for each in json.loads(capsys.readouterr().out)["faults"]
    ]
    assert spans == [
        ("jammed feed", 0, None, None),
        ("stuck cross.position value=5", 0.02, 0.05, 0.02),
        ("slow feed share=0.2", None, None, None),
    ]
    assert main(command) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert all(words in printed for words in ("from 0.02 s to 0.05 s", "never came into play", "never struck"))
