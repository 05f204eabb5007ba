"""What is wired to what, for people."""

from collections.abc import Iterable, Sequence

from cnc_bridge.adapters.linuxcnc.config.plan import Plan
from cnc_bridge.adapters.linuxcnc.names import COMPONENT
from cnc_bridge.errors import printable

_PORTS = {
    "DOUT": ("Digital outputs: M64 and M65 at once, M62 and M63 with the next move", "P"),
    "DIN": ("Digital inputs: M66", "P"),
    "AOUT": ("Analogue outputs: M68 at once, M67 with the next move", "E"),
    "AIN": ("Analogue inputs: M66 with L0", "E"),
}


def table_text(plan: Plan) -> str:
    machine = plan.machine
    signals = {signal.name: signal for signal in (*machine.inputs, *machine.outputs)}
    lines = [f"LinuxCNC and the plant {printable(machine.name)}, in {machine.units} and degrees"]
    lines += _table(
        "Joints",
        ("Letter", "Joint", "Axis", "Homes on"),
        (
            (letter, str(number), drive.name, drive.home.switch.signal if drive.home else "its encoder, with no move")
            for number, (letter, drive) in enumerate(plan.joints.items())
        ),
    )
    lines += _table(
        "Axes that plan their own moves: M68 sets `setpoint`, and M66 waits for `arrived`",
        ("Axis",),
        ((drive.name,) for drive in plan.positioners),
    )
    lines += _table(
        "Spindles: M3 and M5", ("Word", "Device"), ((f"${n}", tool) for n, tool in enumerate(plan.spindles))
    )
    arming = {switch: name for name, switch in plan.arming.items()}
    lines += _table(
        "Probe input: G38",
        ("Signal", "Counts"),
        ((each.signal, f"while {arming[each]} is on" if each in arming else "always") for each in plan.probes),
    )
    roles = [(f"{guard}.ok", "is in the emergency stop's chain") for guard in machine.guards]
    roles += [(name, "is pulsed by the reset of the emergency stop") for name in plan.on_reset]
    roles += [(name, "is true while the machine is on") for name in plan.on_power]
    for letter, drive in plan.joints.items():
        roles += [
            (each.signal, f"is a limit switch of {letter}") for each in (drive.low_switch, drive.high_switch) if each
        ]
    lines += _table("Safety and power", ("Signal", "Role"), roles)
    for kind, (title, word) in _PORTS.items():
        rows = [
            (
                f"{word}{number}",
                name,
                signals[name].unit if name in signals else "",
                f"{word}#<_ini[{kind.lower()}]{plan.names[name].lower()}>",
                ", ".join(alias for alias, signal in machine.aliases.items() if signal == name),
            )
            for number, name in enumerate(plan.ports[kind])
        ]
        lines += _table(title, ("Word", "Signal", "Unit", "By name", "Aliases"), rows)
    lines += _table(
        "No number is left for these; --io puts one first", ("Signal",), ((name,) for name in plan.left_out)
    )
    lines += _table(
        f"Each signal's pin is {COMPONENT}.SIGNAL, except for these",
        ("Signal", "Pin"),
        ((name, f"{COMPONENT}.{plan.names[name]}") for name in signals if plan.names[name] != name),
    )
    return "\n".join([*lines, ""])


def _table(title: str, head: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    cells = [[printable(cell) for cell in row] for row in rows]
    if not cells:
        return []
    columns = [(name, *column) for name, column in zip(head, zip(*cells, strict=True), strict=True) if any(column)]
    widths = [max(map(len, column)) for column in columns]
    padded = ("  ".join(map(str.ljust, row, widths)) for row in zip(*columns, strict=True))
    return ["", title, *(f"  {row.rstrip()}" for row in padded)]
