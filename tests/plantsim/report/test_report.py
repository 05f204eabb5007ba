import json
import re
import shutil
from base64 import b64decode
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cnc_bridge.errors import InputError
from plantsim.cli import main
from plantsim.recording import recorder
from plantsim.recording.reader import open_recording
from plantsim.recording.writer import Writer
from plantsim.report import page, reporter
from plantsim.report.lists import MAX_ROWS
from plantsim.report.notes import Notes
from plantsim.report.outcome import checked
from plantsim.snapshots.faults import Fault

HERE = Path(__file__).parent


def run(session, cycles, changes=None):
    for _ in range(cycles):
        session.simulation.advance(changes)


def edges(lane):
    """The cycles at which a lane's curve changes."""
    path = next(each.get("d") for each in lane.iter("path") if each.get("class") == "line")
    return (int(path[1:].split()[0]) + np.cumsum([int(step) for step in re.findall(r"h(\d+)", path)])).tolist()


def test_a_failed_scenario_tells_its_checks_faults_and_alarms(jam, read, hostile):
    report = read(jam.folder / "report.html")
    (verdict,) = report.texts("verdict")
    assert verdict.startswith("✗ FAILED") and hostile in verdict
    results = [row[1] for row in report.rows("checks")]
    assert results == ["✗ failed"] * len(jam.verdict.failures) + ["✓ passed"] * (
        len(results) - len(jam.verdict.failures)
    )
    assert "✓ passed" in results
    assert [(row[1], row[4]) for row in report.rows("faults")] == [
        ("stuck", "0.20 s"),
        ("jammed", "1.00 s"),
        ("weak", ""),
    ]
    assert report.rows("faults")[2][-1] == "! never struck"
    assert [row[:3] for row in report.rows("alarms")] == [["▲ A1", "1.01 s", "following_error"]]


def test_every_chart_has_the_alarms_and_faults(jam, read):
    report = read(jam.folder / "report.html")
    assert [each.get("d") for each in report.all("mark") if "alarm" in each.get("class")] == ["M101.0 0V1"]
    charts = report.all("chart")
    assert len(charts) >= 3
    for chart in charts:
        assert chart.find(".//use[@href='#marks']") is not None
        assert all(flag in "".join(chart.itertext()) for flag in ("▲ A1", "◆ F1", "◆ F2", "✗ C"))


def test_a_stuck_signal_is_drawn_with_the_truth_behind_it(jam, read):
    lanes = read(jam.folder / "report.html").all("binary", "signals")
    k = next(k for k, lane in enumerate(lanes) if "eye.blocked" in "".join(lane.itertext()))
    assert edges(lanes[k]) == []
    assert edges(lanes[k + 1]) == pytest.approx([50, 84], abs=1)  # at 3 mm a cycle, the ram is in it from 150 to 250


def test_the_picture_of_the_failure_shows_the_ram_in_red(jam, read):
    def share_of_red(picture):
        pixels = np.array(Image.open(BytesIO(b64decode(picture.get("src").partition(",")[2])))).astype(int)
        return (pixels[..., 0] - pixels[..., 1] > 130).mean()

    plant, failure = read(jam.folder / "report.html").root.iter("img")
    assert share_of_red(plant) < 0.002 and share_of_red(failure) > 0.01
    assert failure.get("alt").endswith("In red: ram")


def test_the_recording_alone_gives_the_same_report(jam, tmp_path, capsys):
    shutil.copy(jam.folder / "recording.mcap", tmp_path)
    assert main(["report", str(tmp_path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["verdict"] == "FAILED"
    assert (tmp_path / "report.html").read_bytes() == (jam.folder / "report.html").read_bytes()
    assert main(["report", str(tmp_path), "--html", str(tmp_path / "recording.mcap")]) == 2
    assert "ends in .html" in capsys.readouterr().err


def test_a_recording_that_is_cut_off_has_no_verdict(jam, tmp_path, read):
    with open_recording(jam.folder) as recording:
        cut = min(block.offset for kind, block in recording.store.attachments.items() if kind > 2)
    (tmp_path / "cut.mcap").write_bytes((jam.folder / "recording.mcap").read_bytes()[:cut])
    assert main(["report", str(tmp_path / "cut.mcap")]) == 0
    report = read(tmp_path / "report.html")
    assert "NO RESULT" in report.texts("verdict")[0] and "cut off" in report.texts("cautions")[0]
    assert [row[1] for row in report.rows("faults")] == ["stuck", "jammed"]
    assert len(report.rows("alarms")) == 1


def test_a_recording_without_notes_gives_a_report(tmp_path, read):
    assert main(["report", str(HERE.parent / "recording" / "format-1.mcap"), "--html", str(tmp_path / "a.html")]) == 0
    report = read(tmp_path / "a.html")
    assert report.all("binary", "signals") and report.root.find(".//img") is not None


def test_notes_of_format_1_keep_opening():
    stored = json.loads((HERE / "notes-1.json").read_text())
    notes = checked(Notes, stored, "notes", None)
    assert notes.judgement.checks[0].text == "never: eye.blocked" and not notes.judgement.passed
    assert (notes.pieces[0].holes[0].found.slot, notes.work["x"]) == ((40, 0, 0), ((0.5, 2, 1.5),))
    with pytest.raises(InputError, match=r"the notes cannot be read: work\.x\.0"):
        checked(Notes, stored | {"work": {"x": [["soon", 1, 1]]}}, "notes", None)


def test_after_a_reset_times_run_on_and_earlier_alarms_are_told_apart(slide, read, tmp_path):
    with slide() as session:
        session.simulation.alarm("early", "thrown away")
        run(session, 100)
        session.simulation.reset()
        run(session, 20)
        session.simulation.force("eye.blocked", True)
        session.simulation.alarm("late", "kept")
        run(session, 50, {"x.profile": True, "x.setpoint": 20})
        result = session.finish()
    report = read(tmp_path / "report.html")
    assert [row[1:4] for row in report.rows("alarms")] == [
        ["0.01 s", "early", "thrown awaybefore a reset"],
        ["1.20 s", "late", "kept"],
    ]
    assert report.rows("faults") == [["■", "forced", "eye.blocked", "true", "1.20 s", "the end", ""]]
    assert "A2 at 1.20 s: kept" in report.texts("verdict")[0]
    assert "reset at 1.00 s" in report.texts("cautions")[0]
    (bar,) = report.all("bar")
    start, end = map(float, re.fullmatch(r"M([\d.]+) 0v-100H([\d.]+)V0z", bar.get("d")).groups())
    assert start == pytest.approx(120, abs=1) and (end - start) / 100 == pytest.approx(result.use[0].seconds)


def test_a_flood_of_alarms_is_counted_and_its_text_is_tamed(slide, read, tmp_path):
    with slide() as session:
        session.simulation.inject(Fault("stuck", "eye", {"value": False}))
        for _ in range(1000):
            session.simulation.alarm("flood", "\udc80\u202e\0" + "long " * 400)
            run(session, 1)
        session.finish()
    report = read(tmp_path / "report.html")
    rows = report.rows("alarms")
    assert len(rows) == MAX_ROWS
    assert rows[0][3].startswith("???long") and rows[0][3].endswith("(1,003 more characters)")
    assert report.texts("left-out", "alarms") == ["700 more are not listed."]
    assert "never came into play" in report.texts("cautions")[0]
    assert (tmp_path / "report.html").stat().st_size < 600_000


def test_a_gap_in_the_recording_is_covered_and_said(slide, read, tmp_path, monkeypatch):
    with slide() as session:
        session.recorder.realtime = True
        for backlog in (2**25, -2, 2**25):  # as if the disk had stalled
            monkeypatch.setattr(recorder, "BACKLOG", backlog)
            run(session, 30, {"lamp.on": backlog < 0})
        session.finish()
    report = read(tmp_path / "report.html")
    assert "The recording has 1 gap" in report.texts("cautions")[0]
    assert report.all("band", "gaps")[0].get("d").startswith("M30.0 0V1H")


def test_a_signal_that_is_no_number_costs_only_what_needs_it(slide, read, tmp_path):
    with slide() as session:
        run(session, 5)
        session.simulation.rig.board.override("x.force", float("nan"))
        run(session, 5)
        assert session.finish().warnings == ()
    report = read(tmp_path / "report.html")
    assert "OK" in report.texts("verdict")[0] and "cannot be drawn" in report.texts("left-out", "signals")[0]


def test_an_empty_run_says_so(slide, read, tmp_path):
    with slide() as session:
        session.finish()
    report = read(tmp_path / "report.html")
    assert report.texts("verdict") == ["✓ OKNothing was simulated."] and not report.all("chart")


def test_a_report_that_cannot_be_written_costs_no_result(slide, tmp_path):
    with slide() as session:
        run(session, 5)
        (tmp_path / "report.html").mkdir()
        result = session.finish()
    assert result.ok and json.loads((tmp_path / "result.json").read_text())["ok"]
    assert result.warnings == (f"there is no report: {tmp_path / 'report.html'}: cannot be written: this is a folder",)


@pytest.mark.parametrize(("module", "name"), [(page, "pictures"), (reporter, "take_notes")])
def test_a_mistake_in_the_report_costs_no_result_and_leaves_no_older_one(slide, tmp_path, monkeypatch, module, name):
    monkeypatch.setattr(module, name, lambda *_: 1 / 0)
    (tmp_path / "report.html").write_text("an older run's")
    with slide() as session:
        run(session, 5)
        result = session.finish()
    assert result.ok and result.warnings == ("there is no report: ZeroDivisionError: division by zero",)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["recording.mcap", "result.json"]


def test_without_its_recording_a_report_shows_nothing_of_an_older_one(slide, jam, read, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    shutil.copy(jam.folder / "recording.mcap", tmp_path)
    monkeypatch.setattr(Writer, "_write", full)
    with slide() as session:
        run(session, 5)
        session.finish()
    report = read(tmp_path / "report.html")
    assert "could not be recorded" in report.texts("cautions")[0] and report.root.find(".//img") is None
    assert [row[2] for row in report.rows("alarms")] == ["output"]


def test_an_axis_that_only_bears_its_load_is_not_drawn(tmp_path):
    scene = tmp_path / "lift.yaml"
    scene.write_text(
        "format: 1\nnodes:\n"
        "- {name: head, mass: 10, joint: {type: prismatic, axis: [0, 0, 1]}, shapes: [{sphere: 50}]}\n"
        "devices: [{name: z, type: axis, joint: head}]\n"
    )
    assert main(["run", str(scene), "--duration", "0.2", "--out", str(tmp_path)]) == 0
    assert "Stood still, and not drawn: z" in (tmp_path / "report.html").read_text()
