"""How closely calibration recovers known values from closed forms with noise, over seeds and first guesses."""

import random
import runpy
import tempfile
from pathlib import Path

import plantsim

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "calibration"
SLIDE = """
format: 1
parameters: {force: 100}
nodes:
  - name: carriage
    joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 50000], max_force: $force}
    mass: 10
    shapes: [{box: [100, 100, 100]}]
devices: [{name: x, type: axis, joint: carriage}]
"""
pushed = runpy.run_path(str(EXAMPLE / "make_trace.py"))["trace"]


def sprint(force, seed):
    """10 kg at full force, with 2 mm of noise. The setpoint is so far that the drive never brakes."""
    chance = random.Random(seed)
    rows = (f"{row / 100},40,{force / 20 * (row / 100) ** 2 + chance.gauss(0, 0.002):.5f}\n" for row in range(51))
    return "time [s],x.setpoint [m],x.position [m]\n" + "".join(rows)


def main(folder):
    (slide := folder / "slide.yaml").write_text(SLIDE)
    pusher, trace = EXAMPLE / "pusher.yaml", folder / "trace.csv"
    for name, scene, signal, bounds, truths, make in (
        ("friction", pusher, "x.force", (0.1, 0.8), (0.15, 0.23, 0.3, 0.37, 0.45, 0.6), lambda v, s: pushed(v, seed=s)),
        ("eye.delay", pusher, "eye.blocked", (0, 0.3), (0.022, 0.045, 0.138), lambda v, s: pushed(delay=v, seed=s)),
        ("force", slide, "x.position", (10, 500), (35, 60, 240), sprint),
    ):
        for seed, truth in enumerate(truths):
            trace.write_text(make(truth, seed))
            guess = round(random.Random(seed).uniform(*bounds), 3)
            found = plantsim.calibrate(scene, trace, {name: bounds}, {name: guess}, compare=[signal], workers=1)
            estimate = found.parameters[name]
            print(
                f"{name} {truth}, guessed {guess}: {estimate.status} {estimate.best} "
                f"({estimate.best / truth - 1:+.1%}), {estimate.message}, {found.runs} runs",
                flush=True,
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
