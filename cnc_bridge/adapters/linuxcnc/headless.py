"""LinuxCNC without a window: it is switched on, homed and given a program, in the place of a GUI."""

import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

import hal
import linuxcnc

from cnc_bridge.adapters.linuxcnc.names import COMPONENT

_PATIENCE = 20.0  # s for what LinuxCNC does at once
# A late servo thread spoils nothing here, since the plant goes by servo time.
_HARMLESS = ("Unexpected realtime delay", "Note: ")


class MachineError(Exception):
    """LinuxCNC has refused something, or has stopped."""


class Panel:
    """What an operator does. Each method returns when that is done."""

    def __init__(self) -> None:
        self._component = hal.component("plantsim-panel")  # only a component may read pins
        self._component.ready()
        self.status, self.command = linuxcnc.stat(), linuxcnc.command()
        self._messages = linuxcnc.error_channel()

    def errors(self) -> list[str]:
        """Those since the last call. Other messages, such as a program's, are printed."""
        errors = []
        while message := self._messages.poll():
            kind, text = message
            if kind in (linuxcnc.NML_ERROR, linuxcnc.OPERATOR_ERROR) and not text.startswith(_HARMLESS):
                errors.append(text.strip())
            else:
                print(text.strip(), flush=True)
        return errors

    def wait(self, done: Callable[[], object], what: str, limit: float = _PATIENCE) -> None:
        deadline = time.monotonic() + limit
        while True:
            self.status.poll()
            finished = done()
            if errors := self.errors():
                time.sleep(0.2)  # one cause may bring several
                raise MachineError("; ".join(errors + self.errors()))
            if finished:
                return
            if time.monotonic() > deadline:
                raise MachineError(f"waited {limit:g} s for {what}")
            time.sleep(0.02)

    def switch_on(self) -> None:
        self.wait(lambda: hal.get_value(f"{COMPONENT}.connected"), "the plant")
        self._order(self.command.state, linuxcnc.STATE_ESTOP_RESET)
        self.wait(lambda: not self.status.estop, "the emergency stop to clear")
        self._order(self.command.state, linuxcnc.STATE_ON)
        self.wait(lambda: self.status.task_state == linuxcnc.STATE_ON, "the machine to switch on")

    def home(self) -> None:
        self._order(self.command.mode, linuxcnc.MODE_MANUAL)
        self._order(self.command.teleop_enable, 0)
        self._order(self.command.home, -1)
        self._work(lambda: all(self.status.homed[: self.status.joints]) and self.status.inpos)

    def run(self, program: Path) -> None:
        self._order(self.command.mode, linuxcnc.MODE_AUTO)
        self._order(self.command.program_open, str(program))
        self.command.auto(linuxcnc.AUTO_RUN, 0)
        self._finish()

    def mdi(self, line: str) -> None:
        self._order(self.command.mode, linuxcnc.MODE_MDI)
        self.command.mdi(line)
        self._finish()

    def _order(self, command: Callable[..., None], argument: object) -> None:
        command(argument)
        self.command.wait_complete(_PATIENCE)

    def _finish(self) -> None:
        status = self.status

        def done() -> bool:
            if status.echo_serial_number < self.command.serial:
                return False
            if status.task_paused:
                raise MachineError("the program has paused, and nobody is there to resume it")
            return bool(status.interp_state == linuxcnc.INTERP_IDLE and status.state != linuxcnc.RCS_EXEC)

        self._work(done)
        # The plant has yet to make the last moves, and may raise an alarm in them.
        end = hal.get_value(f"{COMPONENT}.time") + hal.get_value(f"{COMPONENT}.lag") + 0.1
        self._work(lambda: hal.get_value(f"{COMPONENT}.time") >= end)

    def _work(self, done: Callable[[], object]) -> None:
        self.wait(lambda: done() or not self.status.enabled, "the machine", float("inf"))
        if not self.status.enabled:
            time.sleep(0.2)
            raise MachineError("; ".join(self.errors()) or "the machine has stopped")


def main() -> int:
    parser = ArgumentParser(prog="plantsim-headless", description=__doc__)
    parser.add_argument("-ini", help="as LinuxCNC passes it")
    parser.add_argument("programs", nargs="*", type=Path, help="relative to the INI file; without any it stays on")
    programs = [program.resolve() for program in parser.parse_args().programs]
    try:
        if missing := [str(program) for program in programs if not program.is_file()]:
            print(f"error: no such program: {missing[0]}", file=sys.stderr)
            return 2
        panel = Panel()
        panel.switch_on()
        panel.home()
        print("Homed", flush=True)
        for program in programs:
            panel.run(program)
            print(f"Finished {program.name}", flush=True)
        while not programs:
            for error in panel.errors():
                print(f"error: {error}", file=sys.stderr, flush=True)
            time.sleep(0.1)
    except MachineError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
