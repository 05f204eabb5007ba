"""The INI file."""

from collections.abc import Mapping
from math import copysign, inf

from cnc_bridge.adapters.linuxcnc.config.machine import Drive
from cnc_bridge.adapters.linuxcnc.config.plan import LATCH_SHARE, Plan
from cnc_bridge.adapters.linuxcnc.names import hal_names

_FAR = 1e9  # the most that a setpoint takes
_IDLE = Drive("", False, 0, True, (-inf, inf), 1.0, 1.0, 1.0, 1.0)

Section = Mapping[str, str | float]


def ini_text(plan: Plan) -> str:
    machine, choices, joints = plan.machine, plan.choices, plan.joints or {"X": _IDLE}
    display = "plantsim-headless" if choices.display == "none" else choices.display
    sections: dict[str, Section] = {
        "PLANTSIM": {
            "FORMAT": 1,
            "HOST": choices.host,
            "PORT": choices.port,
            "WATCHDOG": choices.watchdog,
            "MAX_LAG": plan.max_lag,
        },
        "EMC": {"VERSION": "1.1", "MACHINE": hal_names([machine.name])[machine.name], "NML_FILE": "machine.nml"},
        "DISPLAY": {
            "DISPLAY": display,
            "PROGRAM_PREFIX": ".",
            "OPEN_FILE": '""',
            "CYCLE_TIME": 0.1,
            "POSITION_OFFSET": "RELATIVE",
            "POSITION_FEEDBACK": "ACTUAL",
            "MAX_FEED_OVERRIDE": 1.2,
            **_speeds(joints),
        },
        "TASK": {"TASK": "milltask", "CYCLE_TIME": 0.005},
        "RS274NGC": {"PARAMETER_FILE": "machine.var", "SUBROUTINE_PATH": "."},
        "EMCIO": {"EMCIO": "io", "CYCLE_TIME": 0.05, "TOOL_TABLE": "tool.tbl"},
        "EMCMOT": {"EMCMOT": "motmod", "COMM_TIMEOUT": 4, "SERVO_PERIOD": plan.servo_period},
        "HAL": {"HALUI": "halui", "HALFILE": "machine.hal\nHALFILE = custom.hal"},
        "KINS": {"KINEMATICS": f"trivkins coordinates={''.join(joints)}", "JOINTS": len(joints)},
        "TRAJ": {
            "COORDINATES": " ".join(joints),
            "LINEAR_UNITS": "mm" if machine.units == "m" else machine.units,
            "ANGULAR_UNITS": "degree",
            "SPINDLES": max(len(plan.spindles), 1),
            **_speeds(joints),
        },
    }
    for number, (letter, drive) in enumerate(joints.items()):
        sections[f"AXIS_{letter}"] = _envelope(drive)
        sections[f"JOINT_{number}"] = {
            "TYPE": "ANGULAR" if drive.rotary else "LINEAR",
            **_envelope(drive),
            "FERROR": drive.following_error,
            "MIN_FERROR": drive.following_error,
            **_homing(drive, choices.watchdog),
        }
    for kind, signals in plan.ports.items():
        sections[kind] = {plan.names[signal].upper(): number for number, signal in enumerate(signals)}
    sections["SPINDLES"] = {
        plan.names[f"{tool}.run"].removesuffix(".run").upper(): number for number, tool in enumerate(plan.spindles)
    }
    lines = ["# Written by `plantsim linuxcnc`. The last sections name the numbers of M-codes, as in wiring.txt."]
    for title, section in sections.items():
        lines += ["", f"[{title}]", *(f"{key} = {_written(value)}" for key, value in section.items())]
    return "\n".join([*lines, ""])


def _written(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"


def _speeds(joints: Mapping[str, Drive]) -> dict[str, str | float]:
    speeds: dict[str, str | float] = {}
    for kind, rotary in (("LINEAR", False), ("ANGULAR", True)):
        own = [drive.speed for drive in joints.values() if drive.rotary == rotary]
        if own or not rotary:
            own = own or [drive.speed for drive in joints.values()]
            speeds |= {f"MAX_{kind}_VELOCITY": sum(own), f"DEFAULT_{kind}_VELOCITY": min(own) / 10}
    return speeds


def _envelope(drive: Drive) -> Section:
    low, high = drive.home.limits if drive.home else drive.limits
    # Homing is not exact. Without it, an axis that starts at its limit must not count as having run into it.
    margin = min(2 * drive.window, (high - low) / 4) if drive.home else -1e-10
    return {
        "MIN_LIMIT": max(low + margin, -_FAR),
        "MAX_LIMIT": min(high - margin, _FAR),
        "MAX_VELOCITY": drive.speed,
        "MAX_ACCELERATION": drive.acceleration,
    }


def _homing(drive: Drive, watchdog: float) -> Section:
    envelope = _envelope(drive)
    wanted = drive.home.position if drive.home else 0.0
    home = max(float(envelope["MIN_LIMIT"]), min(wanted, float(envelope["MAX_LIMIT"])))
    if not drive.home:
        return {"HOME": home, "HOME_OFFSET": 0, "HOME_ABSOLUTE_ENCODER": 2, "HOME_SEQUENCE": 0}
    # So slow that the latch is corrected in full for any delay that the HAL file lets pass in homing.
    creep = min(drive.home.creep, LATCH_SHARE * drive.following_error / watchdog)
    return {
        "HOME": home,
        "HOME_OFFSET": drive.home.position,
        "HOME_SEARCH_VEL": drive.home.speed,
        "HOME_LATCH_VEL": copysign(creep, drive.home.speed),
        "HOME_FINAL_VEL": abs(drive.home.speed),
        "HOME_IGNORE_LIMITS": "YES" if drive.home.switch in (drive.low_switch, drive.high_switch) else "NO",
        "HOME_SEQUENCE": 0,
    }
