"""Machines that lack a display, a library or a driver, as the environment makes them."""

import os
import shutil
import subprocess
import sys
from itertools import count

import pytest
from PIL import Image


@pytest.fixture(autouse=True)
def without_display(monkeypatch, tmp_path):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def refusal(command, fall, tmp_path):
    def of(*flags):
        done = command("run", fall, "--duration", 1, "--out", "out", *flags)
        assert (done.returncode, done.stdout, (tmp_path / "out").exists()) == (2, "", False)
        (line,) = done.stderr.splitlines()
        return line

    return of


def break_library(name, folder, monkeypatch):
    """The loader takes the first file of a name that it finds, and gives up if that is no library."""
    for suffix in ("", ".1"):
        (folder / f"lib{name}.so{suffix}").touch()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(folder))


def test_no_display_names_the_flags_that_need_none(refusal, monkeypatch):
    assert "DISPLAY is not set; --screenshot FILE.png and --video FILE need no display" in refusal("--view")
    free = next(number for number in count(7000) if not os.path.exists(f"/tmp/.X11-unix/X{number}"))
    monkeypatch.setenv("DISPLAY", f"unix/:{free}")  # with no protocol, Xlib would try TCP too
    assert f"no display answers at DISPLAY=unix/:{free}; --screenshot" in refusal("--view")


@pytest.mark.parametrize(("library", "package"), [("EGL", "libegl1"), ("GL", "libgl1")])
def test_a_missing_library_names_its_package(refusal, tmp_path, monkeypatch, library, package):
    break_library(library, tmp_path, monkeypatch)
    line = refusal("--screenshot", "s.png")
    assert f"lib{library} cannot be loaded; on Debian or Ubuntu run: sudo apt install {package}" in line


def test_a_window_needs_xrender(refusal, tmp_path, monkeypatch, xvfb):
    break_library("Xrender", tmp_path, monkeypatch)
    monkeypatch.setenv("DISPLAY", xvfb)
    assert refusal("--view").endswith("sudo apt install libxrender1")


def test_a_missing_driver_names_mesa(refusal, monkeypatch):
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "absent.json")
    assert "no driver offers it; on Debian or Ubuntu run: sudo apt install libegl-mesa0" in refusal("--video", "v.mp4")


def test_an_old_opengl_is_named(refusal, monkeypatch, xvfb):
    monkeypatch.setenv("MESA_GL_VERSION_OVERRIDE", "2.1")
    monkeypatch.setenv("DISPLAY", xvfb)
    assert "OpenGL 3.3 is needed, and the graphics driver offers only 2.1" in refusal("--view")


PROGRAM = """
import signal, sys
from plantsim.cli import main

# A served plant ends as soon as it listens.
sys.addaudithook(lambda event, _: event == "socket.bind" and "serve" in words and signal.raise_signal(signal.SIGTERM))
for words, status in {commands!r}:
    assert main(words) == status, words
"""


def run_without(modules, commands, folder):
    """Importing one of the modules leaves a mark, also in a child and also if the error is caught."""
    for module in modules:
        (folder / f"{module}.py").write_text(f"open('imported-{module}', 'w').close()\nraise ImportError")
    program = PROGRAM.format(commands=[(words.split(), status) for words, status in commands.items()])
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(folder), *sys.path])}
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, env=environment, timeout=300)
    assert (done.returncode, list(folder.glob("imported-*"))) == (0, []), done.stderr


def test_headless_commands_load_nothing_that_draws(fall, tmp_path):
    shutil.copy(fall, tmp_path)
    commands = {
        "run fall.yaml --duration 0.1 --out out": 0,
        "demo --duration 0 --mode kinematics": 1,
        "serve fall.yaml --port 0 --out served": 0,
        "compare fall.yaml --duration 0 --out both": 0,
        "check out": 0,
        "export out --csv out.csv": 0,
        "rerun out": 0,
    }
    run_without(["pyglet", "imgui_bundle", "av"], commands, tmp_path)
    assert (tmp_path / "both" / "physics" / "recording.mcap").exists()


def test_a_replay_loads_no_physics_and_without_egl_draws_in_a_hidden_window(recorded, xvfb, tmp_path, monkeypatch):
    break_library("EGL", tmp_path, monkeypatch)
    monkeypatch.setenv("DISPLAY", xvfb)
    shutil.copytree(recorded, tmp_path / "out")
    commands = {
        "view out --screenshot s.png --size 64x64 --quality fast": 0,
        "export out --csv out.csv": 0,
        "check out": 0,
    }
    run_without(["pybullet", "imgui_bundle", "av"], commands, tmp_path)
    with Image.open("s.png") as picture:
        assert any(min(red, blue) > green + 50 for _, (red, green, blue) in picture.getcolors(64 * 64))
