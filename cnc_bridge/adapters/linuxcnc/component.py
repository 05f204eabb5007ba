"""The HAL component `plantsim`, as `loadusr` starts it."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path

from cnc_bridge.access import find_token
from cnc_bridge.adapters.linuxcnc.exchange import Exchange, tell
from cnc_bridge.adapters.linuxcnc.pins import RESET, Pins
from cnc_bridge.adapters.linuxcnc.sampling import Sampling
from cnc_bridge.client import Client
from cnc_bridge.errors import InputError
from cnc_bridge.link import Link, Welcome
from cnc_bridge.operator import Operator
from cnc_bridge.plant import Value
from cnc_bridge.protocol import DEFAULT_PORT, BridgeError


def main() -> int:
    parser = ArgumentParser(prog="plantsim-hal", description=__doc__, allow_abbrev=False)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=DEFAULT_PORT)
    parser.add_argument("--token-file", type=Path, help="holds the plant's token (default: PLANTSIM_TOKEN)")
    parser.add_argument("--servo-period", type=float, required=True, metavar="NS", help="of the samplers' thread")
    parser.add_argument("--max-lag", type=float, default=10.0, metavar="S", help="by which the plant may be behind")
    parser.add_argument("--wait", type=float, default=30.0, metavar="S", help="for the plant, at the start")
    try:
        _run(parser.parse_args())
    except (InputError, BridgeError) as error:
        tell(error.message if isinstance(error, BridgeError) else str(error))
        return 2
    except KeyboardInterrupt:  # as which the `hal` module passes on the signal to unload
        pass
    return 0


def _run(arguments: Namespace) -> None:
    token, servo_period = find_token(arguments.token_file), arguments.servo_period / 1e9

    def look() -> tuple[Welcome, Mapping[str, Value]]:
        with Operator(arguments.host, arguments.port, token=token) as plant:
            return plant.signals(), plant.values()

    def connect() -> tuple[Link, Mapping[str, Value]]:
        signals, values = look()
        if _interface(signals) != _interface(welcome):
            raise BridgeError("bad_reply", "this plant has other signals or another cycle; start LinuxCNC again")
        return Client(arguments.host, arguments.port, subscribe=pins.reads, token=token), values

    deadline = time.monotonic() + arguments.wait
    while True:
        try:
            welcome, start = look()
            break
        except BridgeError as error:
            if error.code != "cannot_connect":
                raise
            if time.monotonic() > deadline:
                raise InputError(f"{error.message}; start `plantsim serve` first") from None
            time.sleep(0.1)
    periods = round(welcome.cycle / servo_period) if servo_period > 0 else 0
    if abs(periods * servo_period - welcome.cycle) > 1e-5 * welcome.cycle:
        raise InputError(f"the plant's cycle of {welcome.cycle:g} s is no multiple of the servo period")
    pins = Pins(welcome)
    try:
        for name in pins.inputs.keys() - {RESET}:
            pins.preset(name, start[name])
        pins.show(start)
        sampling = Sampling(pins, start, periods)
        Exchange(pins, sampling, start, welcome.cycle, servo_period, arguments.max_lag).run(connect)
    finally:
        if pins.time.get():
            lag, skipped = pins.worst_lag.get(), pins.skipped.get()
            tell(f"the plant was at most {lag * 1000:.0f} ms behind, and left out {skipped:.2f} s")


def _interface(welcome: Welcome) -> object:
    return welcome.cycle, {(signal.name, signal.type, signal.unit) for signal in (*welcome.inputs, *welcome.outputs)}
