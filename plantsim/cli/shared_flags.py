"""The flags that many commands have. Nothing heavy is imported here."""

from argparse import ArgumentParser
from functools import partial
from typing import TYPE_CHECKING

from plantsim.cli.values import whole_number

if TYPE_CHECKING:
    from argparse import _ActionsContainer

MODES = ("physics", "kinematics")
BAR = "in I300x150x10.7x7.1x15:6000"
_seed = partial(whole_number, "a seed", 0, 10**12 - 1)


def add_json_flag(sub: ArgumentParser) -> None:
    sub.add_argument("--json", action="store_true", help="print one JSON object and nothing else")


def add_override_flags(sub: ArgumentParser) -> None:
    sub.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="override a parameter, step, cycle, DEVICE.SETTING, materials.NAME.KEY or nodes.NAME.KEY; may be repeated",
    )
    sub.add_argument("--seed", type=_seed, metavar="N", help="replace the scene's seed for all that is random")


def add_plugin_flag(sub: ArgumentParser) -> None:
    sub.add_argument(
        "--plugin",
        action="append",
        default=[],
        metavar="FILE_OR_MODULE",
        help="run Python code that adds device types; may be repeated",
    )


def add_hooks_flag(sub: ArgumentParser) -> None:
    sub.add_argument("--hooks", metavar="FILE", help="Python functions to run at each step, or in place of a model")


def add_order_flags(sub: ArgumentParser) -> None:
    sub.add_argument("--job", nargs="+", action="extend", default=[], metavar="NC1", help="DSTV files to make")
    sub.add_argument(
        "--stock",
        nargs="+",
        action="extend",
        default=[],
        metavar="BAR",
        help=f"stock lengths in mm to nest on, or whole bars to lay, as {BAR}; on a mill, a box as 100x60x20[@X,Y,Z], "
        "a cylinder as D50x80[@X,Y,Z], or an STL file",
    )


def add_duration_flag(sub: ArgumentParser) -> None:
    sub.add_argument(
        "--duration", type=float, metavar="S", help="simulated seconds to run; with a job or program, a limit"
    )


def add_engine_flag(sub: ArgumentParser, default: str = "the scene's, or else pybullet") -> None:
    sub.add_argument("--engine", choices=("pybullet", "mujoco"), help=f"of physics mode (default: {default})")


def add_plant_flags(sub: ArgumentParser, mode: str | None = "physics") -> None:
    sub.add_argument("--mode", choices=MODES, default=mode, help="with forces or without (default: physics)")
    add_engine_flag(sub)
    sub.add_argument("--out", metavar="DIR", help="write report.html, recording.mcap, result.json and parts as STL")


def add_token_flag(sub: "_ActionsContainer") -> None:
    sub.add_argument(
        "--token-file", metavar="FILE", help="holds the plant's shared token (default: the variable PLANTSIM_TOKEN)"
    )


def add_commands_flag(sub: ArgumentParser) -> None:
    sub.add_argument("--allow-commands", action="store_true", help="let a scenario start the controller that it names")


def add_signal_flag(sub: ArgumentParser) -> None:
    about = "only these signals or aliases; * is any text; may be repeated"
    sub.add_argument("--signal", action="append", default=[], metavar="PATTERN", help=about)


def add_trace_flags(sub: "_ActionsContainer") -> None:
    """What a CSV file may leave in doubt."""
    sub.add_argument("--time", metavar="COLUMN", help="the column of the time, if its title does not say so")
    about = "the unit of a column whose title has none, or a wrong one; may be repeated"
    sub.add_argument("--unit", action="append", default=[], metavar="COLUMN=UNIT", help=about)
    sub.add_argument("--decimal", choices=("point", "comma"), help="the decimal mark, where it is in doubt")
