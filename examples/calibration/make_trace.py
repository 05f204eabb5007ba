"""Writes synthetic-trace.csv for pusher.yaml, from Coulomb's law and seeded noise. No machine or simulator made it."""

import random
from math import acos, cos, pi, sin
from pathlib import Path

STROKE, PERIOD, CYCLE = 0.2, 1.2, 0.01  # m, s, s
RAM, CRATE, TO_BARRIER = 20, 50, 0.08  # kg, kg, m


def trace(friction: float = 0.23, delay: float = 0.045, noise: float = 12.0, seed: int = 1) -> str:
    """The ram brakes so gently that the crate stays against it, for any friction above 0.07. `noise` is in N."""
    chance, turn = random.Random(seed), pi / PERIOD
    arrival = acos(1 - 2 * TO_BARRIER / STROKE) / turn + delay
    lines = [
        f"Synthetic trace from a formula and not from a machine: friction {friction} and a delay of {delay} s",
        "Time [ms];Ram_SetPos [mm];Ram_Force [kN];Crate_Arrived",
    ]
    for row in range(111):
        time = row * CYCLE
        position = STROKE / 2 * (1 - cos(turn * time))
        acceleration = STROKE / 2 * turn * (sin(turn * time) - sin(turn * (time - CYCLE))) / CYCLE
        force = ((RAM + CRATE) * acceleration + friction * CRATE * 9.81 if row else 0.0) + chance.gauss(0, noise)
        cells = (f"{1000 * time:.0f}", f"{1000 * position:.5f}", f"{force / 1000:.4f}", str(time >= arrival).upper())
        lines.append(";".join(cells).replace(".", ","))
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("synthetic-trace.csv").write_text(trace(), encoding="ascii")
