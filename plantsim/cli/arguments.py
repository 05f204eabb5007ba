"""The commands, and which flags each has. Nothing heavy is imported here, so that `--help` is quick."""

from argparse import SUPPRESS, Action, ArgumentParser
from typing import NoReturn

from cnc_bridge import DEFAULT_PORT
from plantsim.cli import signal_flags
from plantsim.cli.addresses import add_address_flags, host_and_port, port_number
from plantsim.cli.analyze_flags import add_analyze_flags
from plantsim.cli.calibrate_flags import add_calibrate_flags
from plantsim.cli.fault_flags import add_fault_flag
from plantsim.cli.import_flags import add_import_flags, add_model_flags
from plantsim.cli.linuxcnc_flags import add_linuxcnc_flags
from plantsim.cli.mill_flags import add_mill_flags, add_reading_flags
from plantsim.cli.modbus_flags import add_map_flags
from plantsim.cli.mqtt_flags import add_view_flags
from plantsim.cli.plan_flags import add_plan_flags
from plantsim.cli.recording_flags import RECORDING, add_export_flags, add_report_flags, add_rerun_flags
from plantsim.cli.serve_flags import add_serve_flags
from plantsim.cli.shared_flags import (
    BAR,
    add_commands_flag,
    add_duration_flag,
    add_engine_flag,
    add_hooks_flag,
    add_json_flag,
    add_order_flags,
    add_override_flags,
    add_plant_flags,
    add_plugin_flag,
    add_token_flag,
)
from plantsim.cli.suite_flags import add_test_flags
from plantsim.cli.sweep_flags import add_sweep_flags
from plantsim.cli.usage import Parser
from plantsim.cli.values import seconds
from plantsim.cli.viewer_flags import add_viewer_flags

_SCENE = "a scene file, or the name of a bundled scene such as drill-saw-line"
_SCENE_OR_RECORDING = f"{_SCENE}; or {RECORDING}"
_RUNNABLE = f"{_SCENE}; or a scenario, such as bundled/feed-slip"


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> NoReturn:
        from cnc_bridge.release import release  # a quarter of the time of `--help`

        print(f"plantsim {release()}")
        parser.exit()


def build_parser() -> ArgumentParser:
    parser = Parser(
        prog="plantsim",
        description="A physics-based plant simulator for virtual commissioning.",
        epilog="Begin with `plantsim demo`. `plantsim COMMAND --help` lists a command's flags. The exit status is 0 if "
        "all is well, 1 if a run or a check fails, and 2 for bad input.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, default=SUPPRESS, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def bare(name: str, text: str) -> ArgumentParser:
        return commands.add_parser(name, help=text, description=text[0].upper() + text[1:] + ".", allow_abbrev=False)

    def command(name: str, text: str, scene: str | None = _SCENE) -> ArgumentParser:
        sub = bare(name, text)
        if scene:
            sub.add_argument("scene", metavar="SCENE", help=scene)
        add_json_flag(sub)
        add_override_flags(sub)
        add_plugin_flag(sub)
        return sub

    for sub in (
        command("demo", "make the bundled job on the drill-saw line", scene=None),
        command("run", "run a scenario, or a scene with the emulated controller or with none", _RUNNABLE),
    ):
        add_order_flags(sub)
        add_plant_flags(sub, mode=None)
        add_duration_flag(sub)
        add_fault_flag(sub)
        add_hooks_flag(sub)
        sub.add_argument("--in-process", action="store_true", help="connect the emulated CNC without TCP")
        add_viewer_flags(sub, window_flag=True)
    add_mill_flags(commands.choices["run"])
    add_commands_flag(commands.choices["run"])

    compare = command("compare", "run a scene in physics and in kinematics mode, and show where they part")
    add_order_flags(compare)
    add_mill_flags(compare)
    add_duration_flag(compare)
    add_hooks_flag(compare)
    compare.add_argument(
        "--tolerance", type=float, default=0.5, metavar="MM", help="for positions and sizes (default: %(default)s)"
    )
    compare.add_argument("--out", metavar="DIR", help="write each mode's files to a folder in this one")

    add_test_flags(test := command("test", "run scenarios, and say which of them fail", scene=None))
    add_hooks_flag(test)
    calibrate = command("calibrate", "fit a scene's values to a trace from the machine", scene=None)
    add_calibrate_flags(calibrate)
    add_order_flags(calibrate)
    add_hooks_flag(calibrate)
    add_sweep_flags(sweep := command("sweep", "run a scenario over a grid or random draws of its settings", scene=None))
    add_hooks_flag(sweep)

    add_plan_flags(command("plan", "turn a tool path into a joint program for a scene's robot"))

    add_analyze_flags(
        analyze := command(
            "analyze", "work out a scene's forces, size its drives, and study its loops", _SCENE_OR_RECORDING
        )
    )
    add_order_flags(analyze)
    for sub in (compare, test, calibrate, sweep, analyze):
        add_engine_flag(sub)

    serve = command("serve", "wait for a controller, and inspect what it made")
    add_order_flags(serve)
    add_mill_flags(serve, runs=False)
    add_plant_flags(serve)
    _listening(serve)
    serve.add_argument("--once", action="store_true", help="end when the first controller goes, not at Ctrl-C")
    add_fault_flag(serve)
    add_hooks_flag(serve)
    add_serve_flags(serve)
    add_viewer_flags(serve, window_flag=True)

    control = command("control", "run the emulated controller alone, against a plant that is being served")
    add_order_flags(control)
    add_mill_flags(control)
    add_address_flags(control.add_argument_group("the running plant").add_argument)
    add_token_flag(control)
    control.add_argument(
        "--clock",
        choices=("lockstep", "realtime"),
        default="lockstep",
        help="in lockstep the plant waits for each cycle; in realtime it keeps its own clock (default: %(default)s)",
    )

    check = command("check", "read a file and say what it holds, or what is wrong and where", scene=None)
    check.add_argument(
        "file",
        metavar="FILE",
        help="a scene, a scenario, G-code, a mill's set-up, DSTV, a tool path, a joint program, a trace, a mesh, "
        "a file to import, a recording or a Modbus mapping",
    )
    add_reading_flags(check.add_argument)
    add_model_flags(check)
    add_import_flags(sub := bare("import", "write a CAD file or a robot description as a scene"))
    add_json_flag(sub)
    add_map_flags(command("modbus-map", "list a scene's Modbus addresses, or check a mapping file against it"))
    linuxcnc = command("linuxcnc", "write a LinuxCNC configuration that controls a scene")
    add_address_flags(linuxcnc.add_argument_group("the plant that it will control").add_argument)
    add_linuxcnc_flags(linuxcnc)

    _view(command("view", "work a scene by hand, replay a recording, or watch a running plant", scene=None))
    add_export_flags(bare("export", "write a recording's signals as CSV"))
    add_report_flags(bare("report", "write a recording's report, as one HTML file"))
    add_rerun_flags(bare("rerun", "run a recording's inputs through the plant again, and report the first difference"))

    signal_flags.add_signals_flags(command("signals", "list a plant's inputs and outputs", scene=None), _SCENE)
    for name, text, add_flags in (
        ("force", "hold signals of a running plant at a value, or list those that are", signal_flags.add_force_flags),
        ("release", "give forced signals back to the plant and its controllers", signal_flags.add_release_flags),
        ("ping", "check the connection to a running plant, and its timing", signal_flags.add_ping_flags),
    ):
        add_flags(sub := bare(name, text))
        add_json_flag(sub)
    return parser


def _view(sub: ArgumentParser) -> None:
    sub.add_argument("file", nargs="?", metavar="SCENE_OR_RECORDING", help=_SCENE_OR_RECORDING)
    sub.add_argument(
        "--connect",
        type=lambda text: text if text.lower().startswith(("mqtt://", "mqtts://")) else host_and_port(text),
        metavar="ADDRESS",
        help="watch a plant that is being served at HOST:PORT, or from its broker at mqtt[s]://HOST[:PORT][/PREFIX]",
    )
    sub.add_argument("--allow-forcing", action="store_true", help="with --connect: allow forces and faults")
    add_token_flag(sub)
    sub.add_argument("--stock", nargs="+", action="extend", default=[], metavar="BAR", help=f"bars to lay, as {BAR}")
    add_plant_flags(sub, mode=None)
    sub.add_argument(
        "--duration", type=seconds, metavar="S", help="for pictures: how long to run the scene, or to film the plant"
    )
    add_viewer_flags(sub, window_flag=False)
    add_view_flags(sub)


def _listening(sub: ArgumentParser) -> None:
    sub.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    sub.add_argument(
        "--port", type=port_number, default=DEFAULT_PORT, help="the port; 0 picks a free one (default: %(default)s)"
    )
