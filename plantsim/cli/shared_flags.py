"""The flags that many commands have. Nothing heavy is imported here."""

from argparse import ArgumentParser, ArgumentTypeError

MODES = ("physics", "kinematics")
BAR = "in I300x150x10.7x7.1x15:6000"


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


def _seed(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= 12):
        raise ArgumentTypeError(f"a seed is a whole number of up to 12 digits, not {text!r}")
    return int(text)
