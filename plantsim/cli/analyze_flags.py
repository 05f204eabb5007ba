"""The flags of `plantsim analyze`."""

from argparse import ArgumentParser
from math import inf

from plantsim.cli.shared_flags import MODES, add_trace_flags


def add_analyze_flags(sub: ArgumentParser) -> None:
    sub.add_argument("--out", metavar="DIR", help="write analysis.html, analysis.json, CSV files and plots")
    add = sub.add_argument_group(
        "pose and loads", "In the scene's units and degrees; each may be repeated."
    ).add_argument
    for flag, form, text in (
        ("--at", "AXIS=POSITION", "in place of its start"),
        ("--speed", "AXIS=SPEED", "at that pose, per second"),
        ("--payload", "NODE=KG[@X,Y,Z]", "a mass at a point of the node's frame"),
        ("--load", "NODE=FX,FY,FZ[@X,Y,Z]", "a steady force in N along the world's axes, at such a point"),
    ):
        add(flag, action="append", default=[], metavar=form, help=text)
    add("--point-masses", action="store_true", help="leave out each node's inertia about its centre")

    motion = sub.add_argument_group("motion", "A recording in place of SCENE gives both scene and motion.")
    add = motion.add_argument
    add("--motion", metavar="FILE", help="a recording, the folder of a run, or a CSV file of axis positions")
    add("--program", metavar="FILE", help="run this G-code, tool path or joint program")
    add("--setup", metavar="FILE", help="a mill's set-up for that program")
    add("--duration", type=float, metavar="S", help="run the scene for so long; with a job or program, a limit")
    add("--mode", choices=MODES, help="of that run (default: kinematics, the motion as planned)")
    add("--from", dest="start", type=float, default=0.0, metavar="S", help="the start of the part to analyse")
    add("--to", dest="end", type=float, default=inf, metavar="S", help="its end")
    add("--smooth", type=float, metavar="S", help="the window for differentiating (default: as a table's noise needs)")
    add_trace_flags(motion)

    add = sub.add_argument_group("control loops").add_argument
    add("--axis", metavar="NAME", help="only this axis's; with a motion, none is analysed without it")
    add("--no-measure", action="store_true", help="do not excite the simulated axes")
