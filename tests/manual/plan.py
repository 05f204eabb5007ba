"""Which commands of the manual are run, and how. One that no pattern here finds is run as it is written."""

import re

from .outcomes import written
from .pages import PAGES, commands

PROGRAMS = "plantsim [a-z-]|cd |mbpoll |mosquitto_"

# For `PAGE: COMMAND`, the test that runs it as it is written; the last is run with two boxes.
ELSEWHERE = {
    r"^first-plant: ": "test_tutorial.py::test_the_first_plant_does_what_its_page_says",
    r"^tutorial: ": "test_tutorial.py::test_the_commands_print_what_the_page_says",
    r"^plugins: .*acme.py --duration 2$": "plantsim/test_plugin.py::test_the_pages_command_runs_and_needs_its_flag",
    r"run sorting-conveyor$": "plantsim/test_sorting_conveyor.py::test_the_command_sorts_every_box_into_its_bin",
    r"compare sorting-conveyor$": "../tools/check-install::plantsim compare sorting-conveyor",
}

ONLY_PARSED = {
    r"^sweep: .* --scheduler tcp://HOST:8786$": "it needs other machines; test_cluster.py sweeps on a local cluster",
}

# Each pattern that a command has is replaced, in this order. A later flag overrides an earlier one.
SHORTENED = {
    # A window takes seconds to open, and test_windows.py opens each command's.
    r" --view\b": "",
    r"^plantsim view (?!.*--(screenshot|video)).*": r"\g<0> --screenshot window.png",
    r".* --(screenshot|video) .*": r"\g<0> --size 160x90 --quality fast",
    r".* --video .*": r"\g<0> --fps 2",
    # These last up to minutes, but for one that soon fails. With its braking, a run of the line then lasts 1.1 s.
    r"^plantsim (demo|(run|compare) (drill-saw-line|ball-and-plate|sorting-conveyor(?!.*metal))"
    r"|(run|analyze) .*--program bundled/).*": r"\g<0> --duration 0.1",
    r"^plantsim (run|sweep) bundled/(mechanisms/excavator|mill/).*": r"\g<0> --set time_limit=0.1",
    r"--at \d+": "--at 0.1",
    r"--from 20 --to 30": "--from 0 --to 1",
    r".* metal\.range=5$|^plantsim serve .*--once$": r"\g<0> --mode kinematics",
    r"^plantsim (run|serve) mill.* --(stock|setup) .*": r"\g<0> --grid 1",
    # Fewer runs, or coarser ones.
    r"=500\.\.900:50": "=500",
    r"=0\.1\.\.0\.4:0\.1 --vary speed=200\.\.1500:100": "=0.1 --vary speed=500",
    r"--draws 60": "--draws 2",
    r"kv=20,35,50": "kv=35",
    r"^plantsim calibrate .*": r"\g<0> --set step=0.01",
    r"^plantsim analyze feed-axis .*": r"\g<0> --no-measure",
    r"^plantsim test (scenes|bundled)( .*)?$": r"\g<0> --skip 'scenarios/*/'",
    r"^plantsim test bundled/mill$": r"\g<0> --skip clean-run --skip short-tool --skip clamp",
    r"^plantsim (sweep|calibrate) .*": r"\g<0> --workers 1",
    # These would go on until they are stopped.
    r"^mbpoll -0": "mbpoll -1 -0",
    r"^mosquitto_sub": "mosquitto_sub -C 1",
}


def shortened(command):
    for pattern, replacement in SHORTENED.items():
        command = re.sub(pattern, replacement, command, count=1)
    return command


def commands_to_run():
    """By page. A run that writes nothing is made once, however many pages show it."""
    found, seen = {}, set()
    for page in PAGES:
        for command in commands(page, PROGRAMS):
            if command in seen or any(re.search(each, f"{page}: {command}") for each in ELSEWHERE | ONLY_PARSED):
                continue
            found.setdefault(page, []).append(shortened(command).replace(" SCENE", " sorting-conveyor"))
            if re.match("plantsim (demo|run|analyze)", command) and not written(command):
                seen.add(command)
    return found
