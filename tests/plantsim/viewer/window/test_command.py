"""`plantsim view` from start to end, as a user meets it. Its own screenshots say what the window shows."""

import os
import subprocess
import sys
import time

import numpy as np
from PIL import Image


def test_a_scene_is_opened_jogged_and_closed(xvfb, cell, tmp_path):
    environment = {**os.environ, "DISPLAY": xvfb, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    deadline = time.monotonic() + 120

    def xdotool(*words):
        subprocess.run(["xdotool", *map(str, words)], env=environment, check=True, timeout=120, capture_output=True)

    def ram():
        """Its x in a new screenshot."""
        path = tmp_path / f"plantsim-{len(list(tmp_path.glob('*.png'))) + 1:03}.png"
        xdotool("key", "F12")
        while not (path.exists() and path.stat().st_size):
            assert time.monotonic() < deadline and viewer.poll() is None
            time.sleep(0.05)
        red, green, blue = np.array(Image.open(path))[100:450, 300:].astype(int).transpose(2, 0, 1)
        return np.argwhere((blue > 2.5 * green) & (green > red))[:, 1].mean()

    command = [sys.executable, "-m", "plantsim", "view", str(cell), "--mode", "kinematics", "--size", "800x600"]
    with subprocess.Popen(command, env=environment, cwd=tmp_path) as viewer:
        try:
            xdotool("search", "--sync", "--onlyvisible", "--name", "^plantsim: cell", "windowmove", 0, 0)
            xdotool("mousemove", 400, 20)
            start = ram()
            xdotool("mousemove", 67, 172, "mousedown", 1)  # the first axis's +
            while ram() < start + 20:
                assert time.monotonic() < deadline
            xdotool("mouseup", 1, "key", "ctrl+q")
            assert viewer.wait(60) == 0
        finally:
            viewer.kill()
    assert all(path.suffix == ".png" for path in tmp_path.iterdir())
