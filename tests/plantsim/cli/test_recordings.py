"""What `--out` records, and the commands that read it."""

import csv
import json
import resource

import pytest

import plantsim
from plantsim.recording.reader import open_recording


def test_export_and_read_signals_give_what_the_controller_saw(command, tmp_path):
    out, seen = tmp_path / "out", []
    plantsim.run(
        "sorting-conveyor",
        duration=2,
        mode="kinematics",
        in_process=True,
        out=out,
        _observe=lambda plant: plant.observers.append(lambda: seen.append(dict(plant.values))),
    )
    name = max(seen[0], key=lambda name: len({values[name] for values in seen}))
    flags = ("--signal", name, "--from", 1, "--to", 2, "--every", 0.5, "--json")
    done = command("export", out, "--csv", tmp_path / "a.csv", *flags)
    assert (done.returncode, json.loads(done.stdout)["rows"]) == (0, 3)
    _, *rows = csv.reader((tmp_path / "a.csv").read_text().splitlines())
    expected = [seen[cycle][name] for cycle in (99, 149, 199)]
    assert [float(row[2]) for row in rows] == expected
    times, values = plantsim.read_signals(out, name)[name]
    assert list(values[times.searchsorted([1, 1.5, 2], "right") - 1]) == expected


def test_the_cncs_alarm_is_recorded_when_it_happens_and_the_result_too(command, write_part, tmp_path):
    flags = ("--stock", 2000, "--mode", "kinematics", "--in-process", "--set", "entry.invert=true")
    done = command("run", "drill-saw-line", "--job", write_part(), *flags, "--out", tmp_path / "out", "--json")
    result = json.loads(done.stdout)
    with open_recording(tmp_path / "out") as recording:
        (alarm,) = recording.alarms()
        assert recording.result == result
    assert (alarm.event.message, alarm.elapsed) == (result["alarms"][0]["message"], result["alarms"][0]["time"])
    assert (alarm.event.kind, alarm.elapsed < result["simulated_s"]) == ("not_clear", True)
    assert "The run FAILED. Alarms: 1 not_clear" in command("check", tmp_path / "out").stdout


def test_a_recording_that_fails_is_the_output_alarm(fall, tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        result = plantsim.run(fall, duration=60, out=tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (result.ok, result.simulated_s, [alarm.kind for alarm in result.alarms]) == (False, 60, ["output"])
    assert "recording.mcap" in json.loads((tmp_path / "result.json").read_text())["alarms"][0]["message"]


def test_an_earlier_result_goes_when_the_recording_is_replaced(fall, tmp_path):
    (tmp_path / "result.json").write_text("earlier")
    there = []
    plantsim.run(fall, duration=0.03, out=tmp_path, progress=lambda *_: there.append(any(tmp_path.glob("*.json"))))
    assert (there, json.loads((tmp_path / "result.json").read_text())["ok"]) == ([False] * 3, True)


def test_rerun_ends_with_0_for_the_same_and_1_for_a_difference(command, recorded):
    done = command("rerun", recorded)
    assert (done.returncode, done.stdout.split(":")[0]) == (0, "Identical in all 50 cycles (0.5 s)")
    done = command("rerun", recorded, "--mode", "kinematics", "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["cycles"], found["differences"][0]["name"]) == (1, 1, "ball, position")
    assert command("rerun", recorded, "--mode", "kinematics", "--tolerance", 1000).returncode == 0


def test_every_reader_says_that_a_recording_is_cut_off(command, recorded, tmp_path):
    path, whole = tmp_path / "cut", (recorded / "recording.mcap").read_bytes()
    path.write_bytes(whole[:-20])
    found = json.loads(command("check", path, "--json").stdout)
    assert (found["ok"], found["kind"], found["complete"]) == (True, "recording", False)
    assert "NOT complete" in command("check", path).stdout
    assert "warning: the recording is cut off" in command("export", path, "--csv", tmp_path / "a.csv").stderr
    with pytest.warns(UserWarning, match="cut off"):
        plantsim.read_signals(path)


@pytest.mark.parametrize("words", ["view", "check", "rerun", "export --csv a.csv"])
def test_a_damaged_recording_is_bad_input(command, recorded, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    data = bytearray((recorded / "recording.mcap").read_bytes())
    data[len(data) // 2] ^= 1
    (tmp_path / "bad.mcap").write_bytes(data)
    done = command(*words.split(), "bad.mcap", "--json")
    assert (done.returncode, json.loads(done.stdout)["error"]["file"]) == (2, "bad.mcap")
    assert "damaged" in done.stderr
