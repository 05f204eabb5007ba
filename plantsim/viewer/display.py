"""Finds out whether this machine can show a window or draw without one, and says what is lacking if not.

Each trial is made in a process of its own: pyglet settles on a platform when it is imported, and a broken driver may
crash, hang or fill the terminal.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from cnc_bridge.children import child_environment
from cnc_bridge.errors import InputError

_OPENGL = (3, 3)
_PATIENCE = 60  # s, for one trial
_MOST_DEVICES = 8
_ON_X11 = sys.platform not in ("win32", "darwin")
_PACKAGES = {
    "EGL": "libegl1 libegl-mesa0",
    "GL": "libgl1",
    "X11": "libx11-6",
    "Xext": "libxext6",
    "Xrender": "libxrender1",
}
_WITHOUT_WINDOW = "--screenshot FILE.png and --video FILE need no display"


@dataclass(frozen=True)
class Surface:
    """Where OpenGL draws unseen."""

    egl_device: int | None  # None stands for a hidden window


@dataclass(frozen=True)
class _Lack:
    kind: str  # library, module, display, device, driver or version
    detail: str = ""


def require_window() -> None:
    if _ON_X11 and not os.environ.get("DISPLAY"):
        raise InputError(f"there is no display for the window, as DISPLAY is not set; {_WITHOUT_WINDOW}")
    if lack := _try(Surface(None), panels=True):
        raise InputError(f"cannot open a window: {_advice(lack, 'libgl1-mesa-dri libglx-mesa0')}")


def find_surface(panels: bool = False) -> Surface:
    """EGL if it works, on a later device if the first is a graphics card that is closed to this user."""
    lacks: list[_Lack] = []
    for device in range(_MOST_DEVICES if _ON_X11 else 0):
        if (lack := _try(Surface(device), panels)) is None:
            return Surface(device)
        lacks.append(lack)
        if lack.kind in ("library", "module", "device"):
            break
    if not _ON_X11 or os.environ.get("DISPLAY"):
        if (lack := _try(Surface(None), panels)) is None:
            return Surface(None)
        lacks.append(lack)
    raise InputError(f"cannot draw: {_advice(lacks[0], 'libegl-mesa0 libgl1-mesa-dri')}")


@contextmanager
def opengl(surface: Surface) -> Iterator[None]:
    """Makes a context current. Enter it before anything imports `pyglet.gl`."""
    import pyglet

    pyglet.options.shadow_window = False
    pyglet.options.debug_gl = False
    pyglet.options.headless = surface.egl_device is not None
    pyglet.options.headless_device = surface.egl_device or 0
    import pyglet.window

    before = pyglet.gl.current_context
    window = pyglet.window.Window(16, 16, visible=False, config=_config(_OPENGL))
    try:
        yield
    finally:
        window.close()
        if before:
            before.set_current()


def _config(version: tuple[int, int]) -> Any:
    from pyglet import gl

    platforms_own: Any = gl.Config
    return platforms_own(major_version=version[0], minor_version=version[1], forward_compatible=version >= _OPENGL)


def _advice(lack: _Lack, drivers: str) -> str:
    if lack.kind == "display":
        return f"no display answers at DISPLAY={os.environ.get('DISPLAY', '')[:80]}; {_WITHOUT_WINDOW}"
    if lack.kind == "module":
        return f"the Python package {lack.detail} is missing; run: pip install {lack.detail}"
    if lack.kind == "library":
        return f"lib{lack.detail} cannot be loaded; {_install(_PACKAGES.get(lack.detail, 'libgl1'))}"
    found = f"the graphics driver offers only {lack.detail}" if lack.kind == "version" else "no driver offers it"
    return f"OpenGL {_OPENGL[0]}.{_OPENGL[1]} is needed, and {found}; {_install(drivers)}"


def _install(packages: str) -> str:
    return f"on Debian or Ubuntu run: sudo apt install {packages}" if _ON_X11 else "update the graphics driver"


def _try(surface: Surface, panels: bool) -> _Lack | None:
    try:
        trial = subprocess.run(
            [sys.executable, "-P", "-m", __name__, json.dumps([surface.egl_device, panels])],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=child_environment(),
            timeout=_PATIENCE,
        )
    except subprocess.TimeoutExpired:
        return _Lack("display" if surface.egl_device is None else "driver")
    # A driver may have printed before it.
    kind, _, detail = trial.stdout.decode(errors="replace").strip().rpartition("\n")[2].partition(" ")
    return None if kind == "ok" else _Lack(kind or "driver", detail)


def _trial(surface: Surface, panels: bool) -> str:
    try:
        with opengl(surface):
            if panels:
                import_module("imgui_bundle")
            return "ok" if _version() >= _OPENGL else _older_version()
    except ModuleNotFoundError as error:
        return f"module {(error.name or 'pyglet').partition('.')[0]}"
    except ImportError as error:
        # As pyglet or the loader says it.
        named = re.search(r'(?:Library "|\blib)(\w+)(?:" not found|\.so)', str(error))
        return f"library {named[1]}" if named else "driver"
    except Exception as error:
        if type(error).__name__ == "NoSuchDisplayException":
            return "display"
        if "XRender" in str(error):  # pyglet takes it for optional, and then calls it
            return "library Xrender"
        return "device" if "EGL device" in str(error) else _older_version()


def _version() -> tuple[int, ...]:
    from pyglet.gl import gl_info

    return tuple(map(int, re.findall(r"\d+", gl_info.get_version_string())[:2]))


def _older_version() -> str:
    """A driver refuses a version that it lacks, so ask it for any. If it has none, this raises and nothing is said."""
    import pyglet

    class Bare(pyglet.window.Window):  # type: ignore[misc]
        def _create_projection(self) -> None:
            """Its shaders need 3.3."""

    Bare(16, 16, visible=False, config=_config((1, 0)))
    return "version " + ".".join(map(str, _version())) if _version() < _OPENGL else "driver"


if __name__ == "__main__":
    egl_device, with_panels = json.loads(sys.argv[1])
    print("\n" + _trial(Surface(egl_device), with_panels), flush=True)
