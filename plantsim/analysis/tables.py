"""An analysis as tables of text, for the terminal and the page alike."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cnc_bridge.wording import counted
from plantsim.analysis.outcome import Analysis, Check, Duty, Pose, Structure, figure

_WIDEST_MATRIX = 10
_ENGINE = "The engine also feels contact, parts and cutting. What friction can hold at rest is no difference."
_OPEN = "Redundant constraints leave the components under Open undetermined."


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]
    left: int = 1  # columns of text


def summary(structure: Structure) -> str:
    free, undriven = len(structure.coordinates), len(structure.undriven)
    parts = [counted(len(structure.joints), "joint"), counted(len(structure.loops), "closed loop")]
    parts += [counted(len(structure.subsystems), "subsystem"), f"{counted(free, 'freedom')} ({free - undriven} driven)"]
    return ", ".join(parts + [counted(len(structure.idle), "idle spin")] * bool(structure.idle))


def tables(result: Analysis, with_pose: bool = True) -> list[Table]:
    found = [_subsystems(result.mechanism)]
    found += _of_motion(result.motion) if result.motion else ()
    found += _of_pose(result.pose) if with_pose else ()
    return [each for each in found if each.rows]


def _subsystems(structure: Structure) -> Table:
    rows: list[tuple[str, ...]] = [
        (", ".join(name for name in each if name in structure.coordinates) or "none", ", ".join(each))
        for each in structure.subsystems
        if len(each) > 1
    ]
    note = "Loops or gears tie these joints together. Each other joint is a subsystem by itself."
    return Table("Subsystems", note, ("Coordinates", "Joints"), rows, 2)


def _against(check: Check) -> tuple[str, str, str]:
    if check.limit is None or check.share is None:
        return figure(check.value), "none", ""
    return figure(check.value), figure(check.limit), f"{check.share:.1%}"


def _of_pose(pose: Pose) -> Iterator[Table]:
    rows: list[tuple[str, ...]] = []
    for index, each in enumerate(pose.axes):
        terms = each.position, each.speed, pose.D[index][index], pose.H[index], pose.G[index]
        force, limit, share = _against(each.force)
        units = f"{each.unit}, {each.force_unit}"
        rows.append(
            (each.name, each.joint, units, *map(figure, terms), force, limit if each.driven else "no drive", share)
        )
    yield Table(
        "At the pose",
        "Force is H + G with the given loads and the drive's own friction. D is in kg or kg m². "
        f"Kinetic energy {figure(pose.kinetic_energy)} J, potential energy {figure(pose.potential_energy)} J.",
        ("Drive", "Joint", "Units", "Position", "Speed", "D", "H", "G", "Force", "Limit", "Used"),
        rows,
        3,
    )
    names, matrix = tuple(each.name for each in pose.axes), np.array(pose.D)
    if 1 < len(names) <= _WIDEST_MATRIX and np.abs(matrix - np.diag(np.diag(matrix))).max() > 1e-8:
        rows = [(name, *map(figure, row)) for name, row in zip(names, pose.D, strict=True)]
        yield Table("Mass matrix D", "In kg, kg m and kg m².", ("", *names), rows)
    rows = [
        (name, *map(figure, (*each.force, *each.moment)), " ".join(each.open)) for name, each in pose.reactions.items()
    ]
    note = "What each joint exerts on its node, along that node's axes, in N and N m."
    yield _with_open(Table("Reactions at the pose", note, ("Joint", "fx", "fy", "fz", "mx", "my", "mz", "Open"), rows))


def _with_open(table: Table) -> Table:
    if any(row[-1] for row in table.rows):
        return Table(table.title, f"{table.note} {_OPEN}", table.headings, table.rows)
    return Table(table.title, table.note, table.headings[:-1], [row[:-1] for row in table.rows])


def _of_motion(duty: Duty) -> Iterator[Table]:
    axes, (low, high) = duty.axes, duty.potential_energy_range
    smoothed = ", ".join(f"{each.name} {each.smoothed_s:g} s" for each in axes if each.smoothed_s)
    yield Table(
        "Forces",
        f"Over {duty.duration_s:g} s of {duty.source}, in {duty.samples:,} samples."
        + f" Smoothed over: {smoothed}." * bool(smoothed),
        ("Axis", "Unit", "Peak", "Limit", "Used", "At, s", "RMS", "Rating", "Used"),
        [
            (
                each.name,
                each.force_unit,
                *_against(each.peak_force),
                f"{each.peak_force.time:g}",
                *_against(each.rms_force),
            )
            for each in axes
        ],
        2,
    )
    rows: list[tuple[str, ...]] = [
        (
            each.name,
            each.unit,
            *map(figure, each.travel),
            *_against(each.peak_speed),
            *map(figure, (each.rms_speed, each.peak_acceleration)),
        )
        for each in axes
    ]
    headings = ("Axis", "Unit", "From", "To", "Peak speed", "Limit", "Used", "RMS speed", "Peak acceleration")
    yield Table("Speeds", "In that unit, per s and per s².", headings, rows, 2)
    yield Table(
        "Power and energy",
        f"Mechanical, in W and J; braking power is negative. Kinetic energy reaches {figure(duty.peak_kinetic_energy)} "
        f"J, and potential energy varies by {figure(high - low)} J.",
        ("Axis", "Peak power", "Limit", "Used", "RMS power", "Driving work", "Braking work"),
        [
            (
                each.name,
                *_against(each.peak_power),
                *map(figure, (each.rms_power, each.driving_work, each.braking_work)),
            )
            for each in axes
        ],
    )
    rows = [
        (
            each.name,
            each.force_unit,
            *map(figure, (each.peak_force.value, engine.peak, each.rms_force.value, engine.rms, engine.rms_difference)),
            "" if engine.share is None else f"{engine.share:.2%}",
        )
        for each in axes
        if (engine := each.engine)
    ]
    titles = ("Axis", "Unit", "Solver's peak", "Engine's peak", "Solver's RMS", "Engine's RMS", "RMS apart", "Share")
    yield Table("Against the physics engine", _ENGINE, titles, rows, 2)
    rows = [
        (name, *map(figure, (each.peak_force, each.rms_force, each.peak_moment, each.rms_moment)), " ".join(each.open))
        for name, each in duty.reactions.items()
    ]
    columns: tuple[str, ...] = ("Joint", "Peak force", "RMS force", "Peak moment", "RMS moment", "Open")
    yield _with_open(Table("Reactions along the motion", "Sizes, in N and N m.", columns, rows))
