"""The flags of `export`, `report` and `rerun`. Nothing heavy is imported here."""

from argparse import ArgumentParser

from plantsim.cli.shared_flags import (
    MODES,
    add_engine_flag,
    add_hooks_flag,
    add_json_flag,
    add_override_flags,
    add_plugin_flag,
    add_signal_flag,
)
from plantsim.cli.values import seconds

RECORDING = "a recording, or the folder of --out that holds one"


def add_export_flags(sub: ArgumentParser) -> None:
    sub.add_argument("recording", metavar="RECORDING", help=RECORDING)
    sub.add_argument("--csv", required=True, metavar="FILE", help="the file to write")
    add_signal_flag(sub)
    sub.add_argument("--from", type=seconds, metavar="S", help="the simulated time of the first row")
    sub.add_argument("--to", type=seconds, metavar="S", help="the simulated time of the last row")
    sub.add_argument("--every", type=seconds, metavar="S", help="the time between rows (default: one cycle)")
    add_json_flag(sub)


def add_report_flags(sub: ArgumentParser) -> None:
    sub.add_argument("recording", metavar="RECORDING", help=RECORDING)
    sub.add_argument("--html", metavar="FILE", help="the file to write (default: report.html beside the recording)")
    add_json_flag(sub)


def add_rerun_flags(sub: ArgumentParser) -> None:
    sub.add_argument("recording", metavar="RECORDING", help=RECORDING)
    sub.add_argument("--scene", metavar="SCENE", help="use this scene in place of the one that was recorded")
    sub.add_argument("--mode", choices=MODES, help="use this mode in place of the one that was recorded")
    add_engine_flag(sub, "the one that was recorded")
    sub.add_argument(
        "--tolerance", type=float, default=0.0, metavar="X", help="in each signal's own unit (default: none)"
    )
    add_json_flag(sub)
    add_override_flags(sub)
    add_plugin_flag(sub)
    add_hooks_flag(sub)
