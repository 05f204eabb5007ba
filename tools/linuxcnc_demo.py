"""A real LinuxCNC homes the drill-saw line and runs a G-code program on it, and the plant inspects the piece."""

import json
import subprocess
import sys
import tempfile
from argparse import SUPPRESS, ArgumentParser, Namespace
from pathlib import Path

from cnc_bridge.adapters.linuxcnc.isolation import isolated
from plantsim.scene.files import BUNDLED

SCENE = "linuxcnc-line"
JOB = BUNDLED / "jobs" / "linuxcnc"
STOCK = "3000"
AXES = {"X": "gripper_x", "Y": "drill_v_cross", "Z": "drill_v_feed", "W": "saw_feed"}
# Each encoder reads 0 wherever its axis starts, so only homing can bring the tools to the right places.
INCREMENTAL = [f"{axis}.encoder=incremental" for axis in AXES.values()]
PLANTSIM = [sys.executable, "-m", "plantsim"]
LONGEST = 600  # s
CHATTER = (
    "Running with fallback_uid",
    "Note: Using POSIX",
    "Found file",
    "task: ",
    "emcTaskOnce",
    "emc/task",
    "libnml/cms/cms_srv",
    "identityKin",
    "   Joint ",
)


def main():
    parser = ArgumentParser(prog="linuxcnc-demo", description=__doc__)
    parser.add_argument("--program", type=Path, default=JOB / "strut.ngc", help="G-code in place of the bundled one")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="as for `plantsim serve`")
    parser.add_argument("--out", type=Path, metavar="DIR", help="keep the configuration, recording and result here")
    parser.add_argument("--isolated", action="store_true", help=SUPPRESS)
    arguments = parser.parse_args()
    if not arguments.program.is_file():
        parser.error(f"no such program: {arguments.program}")
    if arguments.isolated:
        return demonstrate(arguments)
    try:
        keep = [Path(__file__), arguments.program]
        if arguments.out:
            arguments.out.mkdir(parents=True, exist_ok=True)
            keep.append(arguments.out)
        command = isolated([sys.executable, Path(__file__).resolve(), *sys.argv[1:], "--isolated"], keep)
        return subprocess.run(command, stdin=subprocess.DEVNULL, timeout=LONGEST).returncode
    except OSError as error:
        parser.exit(2, f"linuxcnc-demo: {error}\n")
    except subprocess.TimeoutExpired:
        return verdict([f"it has not ended after {LONGEST} s"])
    except KeyboardInterrupt:
        return 130


def demonstrate(arguments: Namespace):
    folder = (arguments.out or Path(tempfile.mkdtemp())) / "config"
    scene = [SCENE, *(f"--set={override}" for override in (*INCREMENTAL, *arguments.set)), "--json"]
    axes = [f"{letter}={axis}" for letter, axis in AXES.items()]
    configure = [*PLANTSIM, "linuxcnc", *scene, "--out", folder, "--display", "none", "--axis", *axes]
    configure += ["--watchdog", "2"]  # for a PC that is busy with other work
    if subprocess.run(configure, stdout=subprocess.DEVNULL).returncode:
        return 2
    serve = [*PLANTSIM, "serve", *scene, "--job", JOB / "L1.nc1", "--stock", STOCK]
    serve += ["--out", arguments.out] if arguments.out else []
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True, start_new_session=True) as plant:
        try:
            if not plant.stdout.readline().startswith("listening"):
                return 2
            status = run_linuxcnc(folder / "machine.ini", arguments.program)
        finally:
            plant.terminate()
        report = plant.stdout.read().strip()
    faults = [f"LinuxCNC ended with status {status}"] if status else []
    return verdict(faults + (inspection(json.loads(report)) if report else ["the plant gave no result"]))


def run_linuxcnc(ini, program):
    # LinuxCNC's script splits its arguments at blanks.
    copy = Path(tempfile.mkdtemp()) / "program.ngc"
    copy.write_bytes(program.read_bytes())
    command = ["linuxcnc", "-r", ini.resolve(), copy]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as linuxcnc:
        for line in linuxcnc.stdout:
            if line.strip() and not line.startswith(CHATTER):
                print(f"linuxcnc | {line.rstrip()}", flush=True)
    return linuxcnc.returncode


def inspection(result):
    faults = [f"{alarm['kind']}: {alarm['message']}" for alarm in result["alarms"]]
    for piece in result["pieces"]:
        print(f"Piece {piece['piece']}: {piece['length']:.2f} mm long, of {piece['ordered_length']:g} ordered")
        for hole in piece["holes"]:
            print(f"  hole of {hole['diameter']:.2f} mm at x {hole['x']:.2f}, y {hole['y']:.2f}")
        faults += piece["faults"]
    if not (faults or (result["ok"] and result["pieces"])):
        faults.append("the plant's inspection has not passed a piece")
    return faults


def verdict(faults):
    for fault in faults:
        print(f"FAILED: {fault}")
    if not faults:
        print("PASSED: LinuxCNC homed, found the bar, and made the piece in tolerance")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
