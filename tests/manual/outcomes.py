"""What a command of the manual must end with, and which files it must write."""

import re
import shlex
from itertools import pairwise
from pathlib import Path

# The first pattern that a command has, as it is run, gives its exit status, a text that it prints, and the kinds of
# its alarms. Any other ends with 0 and no alarm.
ENDINGS = {
    r"run sorting-conveyor .*metal\.range=5": (1, "does not belong in", {"wrong_part", "unsorted"}),
    r"run sorting-conveyor .*--duration": (1, "not finished after 0.1 s", {"duration", "unsorted"}),
    r"run ball-and-plate .*--duration": (0, "stopped after 0.1 s", set()),
    r"(demo|run|compare) .*--duration": (1, "not finished after 0.1 s", {"duration"}),
    r"run .*time_limit=": (1, "still at work at 0.1 s", set()),
    r"control ": (1, "The program stopped at", set()),
    # A served plant judges what has been made by its end, which is not all.
    r"serve sorting-conveyor": (1, " of 12 boxes have reached a bin", {"unsorted"}),
    r"serve .*--job": (1, "Missing: 1 of S1", set()),
}

FILE_FLAGS = ("--screenshot", "--video", "--csv", "--yaml", "--html", "--junit", "--export")
# What is in the folder of `--out`, for each pattern that the command has. With none, `--out` names a file.
IN_FOLDER = {
    r"^plantsim (demo|run|serve)": ("recording.mcap", "result.json", "report.html"),
    r"^plantsim (run|serve) mill": ("part.stl",),
    r"--target ": ("deviation.ply",),
    r"^plantsim analyze": ("analysis.html", "analysis.json", "pose.csv"),
    r"^plantsim analyze feed-axis": ("x-step.png", "x-bode.png", "x-nyquist.png", "x-root-locus.png"),
    r"^plantsim calibrate": ("fit.png", "parameters.png", "calibration.json"),
    r"^plantsim linuxcnc": ("machine.ini",),
    r"^plantsim test": ("index.html",),
    r"^plantsim sweep": ("sweep.json", "sweep.csv"),
}


def check_ending(command, status, printed):
    endings = (ending for pattern, ending in ENDINGS.items() if re.match(f"plantsim {pattern}", command))
    expected, text, kinds = next(endings, (0, "", set()))
    alarms = set(re.findall(r"^Alarm (?:in \w+ )?at [\d.]+ s \((\w+)\)", printed, re.MULTILINE))
    assert (status, text in printed, alarms) == (expected, True, kinds), f"$ {command}\n{printed}"


def written(command):
    words = shlex.split(command)
    flags = dict(pairwise(words))
    files = [Path(flags[flag]) for flag in FILE_FLAGS if flag in flags]
    if "--opcua-pki" in flags:
        files += [Path(flags["--opcua-pki"], name) for name in ("server.der", "server-key.pem")]
    if out := flags.get("--out", f"{Path(words[2]).stem}-sweep" if words[1] == "sweep" else None):
        names = [name for pattern, names in IN_FOLDER.items() if re.search(pattern, command) for name in names]
        files += [Path(out, name) for name in names or [""]]
    return files


def stamp(path):
    """It tells a file from one that an earlier command has left. None for one that is missing or empty."""
    return path.stat().st_mtime_ns if path.is_file() and path.stat().st_size else None
