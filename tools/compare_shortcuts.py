"""Runs random plants with the physics' shortcuts and without, and lists those that differ by more than they may.

A third run, without shortcuts and with the parts moved by a micrometre, shows the solver's own scatter.
Exits with 1 if any differs. Look at each: a blow or a fall can magnify a lateness that is allowed.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from random import Random

import numpy as np
from random_plants import KINDS, Plant

from plantsim import Simulation, load_scene

POSTS = {"name": "post_$i", "repeat": {"count": 40, "step": [99, 0, 0]}, "position": [0, 2000, 0]}
CORNERS = np.array([[0, 0, 0, 1], [0.3, 0, 0, 1], [0, 0.3, 0, 1]]).T  # m; the points of a node that are compared
SINKING = 0.5  # mm by which any two runs may differ, as a corner sinks into a face
SCATTERS = 5  # and so many times the scatter


def trace(plant: Plant, shortcuts: bool, shift: float = 0.0) -> tuple[np.ndarray, list[str], float]:
    """The mm of each cycle, node and coordinate; the nodes' names; and the share of the steps that were skipped."""
    nodes = [node | {"position": [shift, 0, 0]} if node.get("free") else node for node in plant.nodes]
    nodes.append(POSTS | {"shapes": [{"box": [9, 9, 9]}]})  # a crowded plant has further shortcuts
    scene = {"format": 1, "shortcuts": shortcuts, "nodes": nodes, "devices": plant.devices} | plant.more
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "plant.yaml").write_text(json.dumps(scene))
        simulation = Simulation(load_scene(path), "physics")
    world, places = simulation.rig.world, dict[str, list[np.ndarray]]()
    links = [joint.child for joint in world.joints.values() if not joint.roller_radius]
    for cycle in range(plant.cycles):
        simulation.advance(plant.commands.get(cycle))
        for own in places.values():  # a part that has gone counts as where it was last, and a new one as where it came
            own.append(own[-1])
        for body in (*world.parts, *links):
            place = (body.pose @ CORNERS)[:3].ravel() * 1000
            places.setdefault(body.name, [place] * (cycle + 1))[-1] = place
    skipped = simulation.rig.engine.skipped_steps / simulation.rig.steps
    simulation.close()
    return np.stack(list(places.values()), axis=1), list(places), skipped


def off_course(rows: np.ndarray, solved: np.ndarray) -> np.ndarray:
    """For each cycle and node, the mm by which it differs, less its longest way in one cycle so far.

    A part may find out 9 ms late what has happened to it.
    """
    strides = np.maximum.accumulate(np.abs(np.diff(solved, axis=0)))
    return (np.abs(rows - solved)[:-1] - strides).max(axis=2)


def compare(plant: Plant) -> tuple[str, float]:
    """What differs, if anything does, and the share of the steps that were skipped."""
    (quick, names, skipped), (solved, solved_names, _) = trace(plant, True), trace(plant, False)
    if names != solved_names:
        return f"it has the bodies {names}, and not {solved_names}", skipped
    off = off_course(quick, solved)
    if off.max() <= SINKING:
        return "", skipped
    scatter = np.maximum.accumulate(np.abs(trace(plant, False, 0.001)[0] - solved).max(axis=(1, 2)))[:-1]
    if not len(beyond := np.argwhere(off > SINKING + SCATTERS * scatter[:, None])):
        return "", skipped
    cycle, node = beyond[0]
    sizes = f"by up to {off[:, node].max():.1f} mm; the scatter is up to {scatter[-1]:.2f} mm"
    return f"{names[node]} differs from cycle {cycle}, {sizes}", skipped


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="*", default=range(10), help="default: 0 to 9")
    parser.add_argument("--kinds", choices=KINDS, nargs="+", default=list(KINDS), help="default: all")
    arguments, failures = parser.parse_args(), 0
    for kind in arguments.kinds:
        results = {seed: compare(KINDS[kind](Random(seed))) for seed in arguments.seeds}
        faults = [f"  seed {seed}: {fault}" for seed, (fault, _) in results.items() if fault]
        skipped = np.mean([share for _, share in results.values()])
        print(f"{kind}: {len(faults)} of {len(results)} differ; {skipped:.0%} of the steps skipped", *faults, sep="\n")
        failures += len(faults)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
