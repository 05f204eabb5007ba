import os
import subprocess
import sys
from contextlib import contextmanager
from multiprocessing.connection import Listener
from pathlib import Path

import numpy as np
import pytest

from plantsim import Simulation, load_scene
from plantsim.recording.recorder import Recorder

HERE = Path(__file__).parent
PAINTS = {"ram": (0, 0, 1), "post": (1, 0, 1), "door": (1, 1, 0)}  # the channels that are bright in cell.yaml's colours


class User:
    """Sits at the window that puppet.py has open. Each action returns once the window has drawn its effect."""

    def __init__(self, display, link):
        self._environment, self._link = {**os.environ, "DISPLAY": display}, link

    def __call__(self, expression):
        self._link.send(expression)
        assert self._link.poll(120), f"no answer to {expression}"
        done, answer = self._link.recv()
        assert done, answer
        return answer

    def do(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self._environment, check=True, timeout=60)
        self("settle()")

    def until(self, condition):
        self(f"until({condition!r})")

    def place(self, target, across=0.5):
        """The pixel of a control, by its name; of a point of the world; or a pixel itself."""
        if isinstance(target, str):
            controls, scale = self("controls, window.desk.scale")
            assert target in controls, sorted(controls)
            left, top, right, bottom = controls[target]
            return round((left + (right - left) * across) * scale), round((top + bottom) / 2 * scale)
        return tuple(map(round, self(f"pixel_of({target})") if len(target) == 3 else target))

    def point(self, target, across=0.5):
        self.do("mousemove", *self.place(target, across))

    def click(self, target, across=0.5, times=1):
        self.do("mousemove", *self.place(target, across), *("mousedown", 1, "mouseup", 1) * times)

    def drag(self, target, dx, dy, button=1, across=0.5):
        x, y = self.place(target, across)
        self.do("mousemove", x, y, "mousedown", button, "mousemove", x + dx, y + dy, "mouseup", button)

    def wheel(self, target, notches):
        self.do(
            "mousemove",
            *self.place(target),
            *("mousedown", 4 + (notches < 0), "mouseup", 4 + (notches < 0)) * abs(notches),
        )

    def press(self, *keys):
        self.do("key", "--delay", 1, *keys)

    def type(self, field, text, enter=False):
        self.click(field)
        self.do("type", "--delay", 1, text)
        if enter:
            self.press("Return")

    def reads(self, *words):
        """Whether the panels have these texts, one after the other."""
        texts = self("texts")
        return any(tuple(texts[index : index + len(words)]) == words for index in range(len(texts)))

    def view(self):
        """The pixels of the 3D view."""
        picture, area = self("picture, window.desk.view")
        return picture[int(area.y) : int(area.bottom), int(area.x) : int(area.right)].astype(int)

    def painted(self, name):
        """The x and y of the view's pixels that have a node's colour."""
        pixels, bright = self.view(), np.array(PAINTS[name], bool)
        low, high = pixels[..., bright].min(axis=-1), pixels[..., bright].max(axis=-1)
        return np.argwhere((low > 1.8 * pixels[..., ~bright].max(axis=-1) + 20) & (low > 0.9 * high))[:, ::-1]

    def count(self, color, control=None):
        """The pixels of just that colour, in the window or on one control."""
        picture, controls = self("picture, controls")
        if control:
            left, top, right, bottom = map(round, controls[control])
            picture = picture[top:bottom, left:right]
        return int((np.abs(picture - np.array([*bytes.fromhex(color[1:])])).max(axis=-1) <= 12).sum())


@pytest.fixture(scope="session")
def seat(xvfb):
    """Gives the arguments that start the puppet, and a function that waits for it and gives its user."""

    @contextmanager
    def take():
        with Listener() as listener:
            listener._listener._socket.settimeout(120)
            yield [str(HERE / "puppet.py"), listener.address], lambda: User(xvfb, listener.accept())

    return take


@pytest.fixture(scope="session")
def cell():
    return HERE / "cell.yaml"


@pytest.fixture(scope="session")
def recording(tmp_path_factory, cell):
    """30 s. A bar comes at 1 s, and the ram goes 100 mm/s from 2 s until it has run into the post. `store.request` is
    on for one cycle."""
    path = tmp_path_factory.mktemp("cell") / "recording.mcap"
    with Simulation(load_scene(cell), "kinematics") as simulation:
        recorder = Recorder(simulation, path)
        for cycle in range(1, 3001):
            simulation.advance({"x.setpoint": min(max(cycle - 200, 0), 1100), "store.request": cycle == 100})
        recorder.close()
    return path


@pytest.fixture(scope="session")
def puppet(xvfb, seat, tmp_path_factory):
    folder = tmp_path_factory.mktemp("working")
    environment = {**os.environ, "DISPLAY": xvfb, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with (
        seat() as (arguments, sit),
        subprocess.Popen([sys.executable, *arguments], env=environment, cwd=folder) as child,
    ):
        try:
            user = sit()
            user.folder = folder
            yield user
        finally:
            child.kill()


@pytest.fixture
def replay(puppet, recording):
    """Opens the window on the recording, with some ViewOptions."""

    def start(path=recording, **options):
        puppet(f"open_replay({str(path)!r}, **{options!r})")
        puppet.point((400, 20))  # with no window manager, keys go to the window under the mouse
        return puppet

    yield start
    puppet("close_window()")
