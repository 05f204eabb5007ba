"""Which of the plant's signals goes to which of LinuxCNC's joints, spindles and M-codes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from math import ceil

from cnc_bridge.adapters.linuxcnc.config.machine import Choices, Drive, Machine, Switch
from cnc_bridge.adapters.linuxcnc.names import hal_names, pin_names
from cnc_bridge.errors import InputError, unknown_name
from cnc_bridge.plant import device_of

LETTERS = "XYZABCUVW"
MAX_SPINDLES = 8
MAX_IO = 64  # of each kind
MAX_SIGNALS = 3000  # HAL's shared memory holds some more
MAX_WIRED = 160  # inputs: 8 samplers with 20 pins each
LATCH_SHARE = 0.75  # of the following error, up to which a latch is corrected for the plant's delay
_CYCLES = (0.0005, 0.1)  # s
# Where M-codes run out, these come last.
_MINOR = {"rises", "falls", "rise_time", "fall_time", "hold", "velocity", "force", "following_error", "in_position"}
_MINOR |= {"fault", "ready", "running", "tool_is_mill", "ok", "cutting", "in_part", "at_speed"}


@dataclass(frozen=True)
class Plan:
    machine: Machine
    choices: Choices
    names: Mapping[str, str]  # in HAL, of signals and of the two kinds of made-up ones below
    joints: Mapping[str, Drive]  # by letter, in the joints' order, and in LinuxCNC's units
    positioners: tuple[Drive, ...]  # the other axes, which plan their own moves
    spindles: tuple[str, ...]
    probes: tuple[Switch, ...]
    arming: Mapping[str, Switch]  # by a digital output, `DEVICE.probe`, that makes it a probe
    arrivals: Mapping[str, Drive]  # by a digital input, `AXIS.arrived`
    on_reset: tuple[str, ...]  # inputs that the reset of the emergency stop pulses
    on_power: tuple[str, ...]  # inputs that are true while the machine is on
    ports: Mapping[str, Sequence[str]]  # DOUT, DIN, AOUT and AIN: the signals by their numbers
    left_out: tuple[str, ...]  # for which no number was left

    @property
    def servo_period(self) -> int:
        """In ns: at most 1 ms, and a whole part of the plant's cycle."""
        return round(self.machine.cycle / ceil(round(self.machine.cycle / 0.001, 6)) * 1e9)

    @property
    def max_lag(self) -> float:
        """In s. A slow plant goes on falling behind until it has made the move with which a held feed brakes."""
        return self.choices.watchdog + 9.0


def make_plan(machine: Machine, choices: Choices) -> Plan:
    _check_size(machine)
    inputs = [signal.name for signal in machine.inputs]
    left = set(_matching(machine, choices.leave, inputs, "input"))
    drives = [drive for drive in machine.drives if f"{drive.name}.setpoint" not in left]
    joints = _joints(drives, choices.axes)
    positioners = tuple(drive for drive in drives if drive not in joints.values())
    spindles = _spindles([tool for tool in machine.tools if f"{tool}.run" not in left], choices.spindles)
    probes = _probes(machine, choices.probes)
    arming = {f"{each.signal.rpartition('.')[0]}.probe": each for each in probes if each not in machine.touch_probes}
    arrivals = {f"{drive.name}.arrived": drive for drive in positioners}
    on_reset = [*(f"{guard}.reset" for guard in machine.guards), "plant.acknowledge"]
    others = {drive.name for drive in machine.drives} - {drive.name for drive in drives}
    on_power = [f"{drive.name}.enable" for drive in drives]
    on_power += [
        name for name in inputs if name.endswith(".reset") and name not in on_reset and name[:-6] not in others
    ]
    taken = {*left, *on_reset, *on_power, *(f"{tool}.run" for tool in spindles)}
    taken |= {f"{drive.name}.profile" for drive in machine.drives}
    taken |= {f"{drive.name}.{key}" for drive in joints.values() for key in ("setpoint", "speed", "home")}
    taken |= {name for name in inputs if device_of(name) in others}
    on_reset, on_power = ([name for name in names if name not in left] for names in (on_reset, on_power))
    fixed = len(on_reset) + len(on_power) + len(joints) + len(spindles) + 1
    if fixed > MAX_WIRED:
        raise InputError(f"LinuxCNC can write {MAX_WIRED} inputs, and the drives need {fixed}; give --leave for some")
    kinds = dict.fromkeys(arming, "DOUT") | dict.fromkeys(arrivals, "DIN")
    kinds |= {each.name: "DOUT" if each.type == "bool" else "AOUT" for each in machine.inputs if each.name not in taken}
    kinds |= {each.name: "DIN" if each.type == "bool" else "AIN" for each in machine.outputs}
    ports, left_out = _ports(machine, kinds, choices.io, MAX_WIRED - fixed)
    arming = {name: switch for name, switch in arming.items() if name in ports["DOUT"]}
    return Plan(
        machine,
        choices,
        hal_names([*inputs, *kinds]) | pin_names(machine.inputs, machine.outputs),
        {letter: drive.scaled(machine.joint_scale(drive)) for letter, drive in joints.items()},
        positioners,
        spindles,
        tuple(each for each in probes if each in machine.touch_probes or each in arming.values()),
        arming,
        {name: drive for name, drive in arrivals.items() if name in ports["DIN"]},
        tuple(on_reset),
        tuple(on_power),
        ports,
        left_out,
    )


def _check_size(machine: Machine) -> None:
    if not _CYCLES[0] <= machine.cycle <= _CYCLES[1]:
        raise InputError(f"LinuxCNC needs a cycle from {_CYCLES[0]:g} to {_CYCLES[1]:g} s, not {machine.cycle:g}")
    if (count := len(machine.inputs) + len(machine.outputs)) > MAX_SIGNALS:
        raise InputError(f"HAL has room for {MAX_SIGNALS} of a plant's signals, and this one has {count}")


def _matching(machine: Machine, patterns: Iterable[str], names: Iterable[str], what: str) -> list[str]:
    """In the patterns' order."""
    known = {name: name for name in names}
    known |= {alias: name for alias, name in machine.aliases.items() if name in known}
    found: dict[str, None] = {}
    for pattern in patterns:
        matches = [name for text, name in known.items() if text == pattern or fnmatchcase(text, pattern)]
        if not matches:
            raise InputError(unknown_name(what, pattern, known))
        found |= dict.fromkeys(matches)
    return list(found)


def _joints(drives: Sequence[Drive], chosen: Mapping[str, str]) -> dict[str, Drive]:
    joints = _chosen_joints(drives, chosen) if chosen else _fitting_joints(drives)
    return {letter: joints[letter] for letter in LETTERS if letter in joints}


def _letters_for(drive: Drive) -> str:
    return "ABC" if drive.rotary else "XYZUVW"


def _chosen_joints(drives: Sequence[Drive], chosen: Mapping[str, str]) -> dict[str, Drive]:
    by_name, joints = {drive.name: drive for drive in drives}, dict[str, Drive]()
    for letter, name in chosen.items():
        if name not in by_name:
            raise InputError(unknown_name("axis", name, by_name))
        if letter not in list(letters := _letters_for(by_name[name])):
            raise InputError(f"the axis {name!r} takes one of the letters {letters}, not {letter[:20]!r}")
        if by_name[name] in joints.values():
            raise InputError(f"the axis {name!r} is given two letters")
        joints[letter] = by_name[name]
    return joints


def _fitting_joints(drives: Sequence[Drive]) -> dict[str, Drive]:
    """First those that are named as a letter; then, with interpolating ones ahead, by direction; then as they come."""
    joints: dict[str, Drive] = {}

    def place(drive: Drive, letters: Iterable[str]) -> None:
        free = [letter for letter in letters if letter in list(_letters_for(drive)) and letter not in joints]
        if free and drive not in joints.values():
            joints[free[0]] = drive

    for drive in drives:
        place(drive, [drive.name.upper()])
    for interpolated in (True, False):
        group = [drive for drive in drives if drive.interpolated == interpolated]
        for drive in group:
            place(drive, LETTERS[drive.along :: 3])
        for drive in group:
            place(drive, LETTERS)
    return joints


def _spindles(tools: Sequence[str], chosen: Sequence[str]) -> tuple[str, ...]:
    for name in chosen:
        if name not in tools:
            raise InputError(unknown_name("spindle or saw", name, tools))
    if len(chosen) > MAX_SPINDLES:
        raise InputError(f"LinuxCNC has {MAX_SPINDLES} spindles at most")
    return tuple(dict.fromkeys(chosen or tools[:MAX_SPINDLES]))


def _probes(machine: Machine, chosen: Sequence[str]) -> tuple[Switch, ...]:
    known = {switch.signal: switch for switch in (*machine.touch_probes, *machine.feelers)}
    return tuple(known[name] for name in _matching(machine, chosen, known, "probing signal") or known)


def _ports(
    machine: Machine, kinds: Mapping[str, str], chosen: Sequence[str], room: int
) -> tuple[dict[str, list[str]], tuple[str, ...]]:
    first = _matching(machine, chosen, kinds, "free signal")
    ports: dict[str, list[str]] = {"DOUT": [], "DIN": [], "AOUT": [], "AIN": []}
    left_out = []
    for name in dict.fromkeys([*first, *sorted(kinds, key=lambda name: name.rpartition(".")[2] in _MINOR)]):
        writes = kinds[name].endswith("OUT")
        if len(ports[kinds[name]]) < MAX_IO and (room or not writes):
            ports[kinds[name]].append(name)
            room -= writes
        elif name in first:
            raise InputError(f"--io names more signals than there are M-code numbers; none is left for {name!r}")
        else:
            left_out.append(name)
    return ports, tuple(left_out)
