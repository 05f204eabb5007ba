"""The flags of `plantsim calibrate`."""

from argparse import ArgumentParser

from plantsim.cli.shared_flags import MODES, add_trace_flags
from plantsim.cli.suite_flags import add_worker_flags


def add_calibrate_flags(sub: ArgumentParser) -> None:
    sub.add_argument("scene", metavar="SCENE", help="a scene, into which the trace's inputs go; or a scenario")
    sub.add_argument("trace", metavar="TRACE", help="a CSV file with a time and the machine's signals")
    for flag, form, about in (
        ("--fit", "NAME=LOW:HIGH", "a value that --set could name, and its bounds"),
        ("--map", "COLUMN=SIGNAL", "the signal of a column that has neither its name nor an alias"),
        ("--compare", "PATTERN", "compare only these outputs; * is any text"),
    ):
        required, about = flag == "--fit", f"{about}; may be repeated"
        sub.add_argument(flag, action="append", default=[], required=required, metavar=form, help=about)
    add_trace_flags(sub)
    about = "by how many seconds the trace's outputs are late; as LOW:HIGH it is fitted; write --offset=-1:1"
    sub.add_argument("--offset", metavar="S", help=about)
    about = "the misfit that still explains a signal, of its standard deviation (default: %(default)g)"
    sub.add_argument("--tolerance", type=float, default=5.0, metavar="PERCENT", help=about)
    about = "with forces or without (default: physics, or a scenario's)"
    sub.add_argument("--mode", choices=MODES, help=about)
    sub.add_argument("--max-runs", type=int, metavar="N", help="give up after so many runs (default: 300 a parameter)")
    sub.add_argument("--out", metavar="DIR", help="write fit.png, parameters.png and calibration.json")
    add_worker_flags(sub)
