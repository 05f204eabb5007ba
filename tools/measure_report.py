"""What a report costs. All times are CPU times. The long recording is the demo's, written over and over."""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from threading import Event
from time import process_time

from measure_recording import lengthen, peak

from plantsim import demo_job
from plantsim.cli import main as command
from plantsim.running import carry_out
from plantsim.session import Session


def timed(label: str, folder: Path, action, *arguments) -> None:
    before = process_time()
    action(*arguments)
    print(
        f"{label}: {process_time() - before:.2f} s, {(folder / 'report.html').stat().st_size / 1e6:.2f} MB", flush=True
    )


def after_run(label: str, folder: Path, scene: str, mode: str, job=(), duration=None) -> None:
    with Session(scene, job, (), mode, folder, None) as session:
        session.report_later = True
        result = carry_out(session, duration, True, Event(), None)
        timed(label, folder, session.write_report, result)
        if result.pieces:
            many = replace(result, pieces=(result.pieces * 1000)[:1000])
            session._reporter.take_notes(many, None)
            timed("the same with 1,000 pieces", folder, session.write_report, many)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=8)
    parser.add_argument("--mode", default="kinematics", help="of the demo")
    parser.add_argument("--read", type=Path, metavar="FILE", help="only write the report of this recording")
    arguments = parser.parse_args()
    if arguments.read:
        timed("from the recording", arguments.read.parent, command, ["report", str(arguments.read)])
        return print(peak())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "box.yaml").write_text("format: 1\nnodes: [{name: box, free: true, shapes: [{box: [99, 99, 99]}]}]")
        after_run("one box for 1 s, with the imports", folder, str(folder / "box.yaml"), "physics", duration=1)
        after_run(f"demo, {arguments.mode}", folder, "drill-saw-line", arguments.mode, demo_job())
        lengthen(folder / "recording.mcap", folder / "long.mcap", arguments.hours)
        subprocess.run([sys.executable, __file__, "--read", folder / "long.mcap"], check=True)


if __name__ == "__main__":
    main()
