"""The flags of `plantsim sweep`."""

from argparse import ArgumentParser

from plantsim.cli.suite_flags import add_worker_flags


def add_sweep_flags(sweep: ArgumentParser) -> None:
    sweep.add_argument(
        "scenario", metavar="SCENARIO", help="a scenario file, or a bundled one such as bundled/feed-slip"
    )
    sweep.add_argument(
        "--vary",
        action="append",
        required=True,
        metavar="NAME=VALUES",
        help="a setting as for --set, with A,B,C or FROM..TO:STEP; for draws also FROM..TO or normal:MEAN:DEVIATION. "
        "May be repeated; limits are sought along the last",
    )
    sweep.add_argument("--draws", type=int, metavar="N", help="make N runs with random values, in place of the grid")
    sweep.add_argument(
        "--out", metavar="DIR", help="for the table, the plots and the journal to resume from (default: SCENARIO-sweep)"
    )
    sweep.add_argument("--must-pass", action="store_true", help="exit with 1 if any run fails its scenario")
    add_worker_flags(sweep, "30 times the scenario's time limit, and at least 600")
    sweep.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, as in tcp://HOST:8786")
    sweep.add_argument("--max-runs", type=int, metavar="N", help="refuse a larger sweep (default: 2000)")
