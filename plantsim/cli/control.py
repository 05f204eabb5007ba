"""`plantsim control`."""

import json
import time
from argparse import Namespace

from cnc_bridge import BridgeError, Client, Event
from cnc_bridge.access import find_token
from cnc_bridge.emulator.runner import Runner, check_signals
from cnc_bridge.errors import InputError
from plantsim.cli import console, display
from plantsim.cli.invocation import scene_of, stop_on_signal
from plantsim.cli.mill_flags import setup_of
from plantsim.cli.served import address_of, refusal
from plantsim.results.result import plain
from plantsim.work_order import read_work_order

_PATIENCE = 10.0  # s


def execute(arguments: Namespace) -> int:
    scene = scene_of(arguments)
    order = read_work_order(scene, arguments.job, arguments.stock, arguments.program, setup_of(arguments))
    if (control := order.control) is None:
        raise InputError("give the DSTV files to make with --job, or G-code with --program")
    warnings = [*scene.warnings, *order.warnings]
    for warning in warnings:
        console.warn(warning)
    with _connect(arguments, control.reads) as client, stop_on_signal() as stop, console.progress_bar() as progress:
        check_signals(client.welcome, control)
        runner, finished = Runner(client, realtime=arguments.clock == "realtime"), False
        try:
            finished = runner.run(control, stop.is_set, progress)
        except BridgeError as error:
            runner.alarms.append(Event(runner.time, "connection", error.message))
    alarms = sorted([*runner.plant_alarms, *runner.alarms], key=lambda alarm: alarm.time)
    ok = finished and not alarms
    if arguments.json:
        print(json.dumps({"ok": ok, "simulated_s": runner.time, "alarms": plain(alarms), "warnings": warnings}))
    else:
        display.show_alarms(alarms)
        print(f"The program {'ran to its end' if finished else 'stopped'} at {runner.time:.2f} s.")
    return 0 if ok else 1


def _connect(arguments: Namespace, reads: tuple[str, ...]) -> Client:
    """A plant that was started at the same moment needs a few seconds before it listens."""
    deadline, token = time.monotonic() + _PATIENCE, find_token(arguments.token_file)
    while True:
        try:
            return Client(*address_of(arguments), clock=arguments.clock, subscribe=reads, token=token)
        except BridgeError as error:
            if not isinstance(error.__cause__, ConnectionRefusedError) or time.monotonic() > deadline:
                raise refusal(error, arguments, token) from None
        time.sleep(0.1)
