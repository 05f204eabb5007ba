import csv

import pytest

from plantsim import InputError
from plantsim.recording.export import export_csv
from plantsim.recording.reader import open_recording


@pytest.fixture
def table(recording, tmp_path):
    def export(*signals, of=recording, **options):
        count = export_csv(of, path := tmp_path / "table.csv", signals, **options)
        header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
        assert len(rows) == count
        return header, rows

    return export


def test_every_signal_of_every_cycle_is_exact(worked, table):
    header, rows = table()
    assert header[:2] == ["elapsed [s]", "time [s]"] and "z.velocity [mm/s]" in header
    names = [title.split(" [")[0] for title in header[2:-1]]
    assert sorted(names) == sorted(worked.snapshots[0].values)
    for row, live in zip(rows, worked.snapshots, strict=True):
        assert list(map(float, row[:-1])) == [live.elapsed, live.time, *(live.values[name] for name in names)]
    assert [(row[1], row[-1]) for row in rows if row[-1]] == [("0.01", "reset")]


def test_signals_are_chosen_by_name_alias_or_pattern(table):
    assert table("Drill_Z", "[xz].setpoint", "x.setpoint")[0][2:-1] == [
        "Drill_Z [mm]",
        "x.setpoint [mm]",
        "z.setpoint [mm]",
    ]
    assert table("Drill*")[0][2:-1] == ["Drill_Z [mm]"]
    assert "Drill_Z [mm]" not in table("*")[0]


def test_a_range_in_steps_still_shows_the_reset(table):
    _, rows = table("out.take", start=1.005, end=2.51, every=0.5)
    assert rows == [["1.01", "1.01", "0", ""], ["1.51", "1.51", "0", ""], ["2.01", "0.18", "0", "reset"], rows[3]]
    assert rows[3] == ["2.51", "0.68", "0", ""]


def test_the_last_row_of_a_cut_off_recording_says_so(worked, table, tmp_path):
    (cut := tmp_path / "cut.mcap").write_bytes(worked.path.read_bytes()[:-1])
    with open_recording(cut) as recording:
        assert table("out.take", of=recording, every=1)[1][-1][-1] == "cut off"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"signals": ["z.positon"]}, "did you mean 'z.position'"),
        ({"start": 2, "end": 1}, "must run forwards"),
        ({"start": float("nan")}, "must run forwards"),
        ({"start": 99}, "the recording ends at"),
        ({"start": 0.011, "end": 0.012}, "no cycle ends"),
        ({"every": 0.015}, "whole number of cycles"),
        ({"every": 0}, "whole number of cycles"),
    ],
)
def test_a_refused_export_leaves_the_old_file(recording, tmp_path, options, cause):
    (path := tmp_path / "table.csv").write_text("old")
    with pytest.raises(InputError, match=cause):
        export_csv(recording, path, **options)
    assert path.read_text() == "old"


def test_the_recording_is_not_exported_over_itself(recording):
    with pytest.raises(InputError, match="the recording itself"):
        export_csv(recording, recording.path)


def test_names_are_no_formulas(plant, start, table):
    names = ["=1+1", "-K1", 'a,"b"', "a;@b", "Tür"]
    run = start(plant(devices=[f"{{name: '{name}', type: lamp}}" for name in names], mode="kinematics"))
    run.recorder.close({})
    with open_recording(run.path) as recording:
        assert table("*.on", of=recording)[0][2:-1] == ["'=1+1.on", "'-K1.on", 'a,"b".on', "a;'@b.on", "Tür.on"]
