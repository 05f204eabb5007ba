"""The real window in a process of its own, which evaluates what a test sends it. Input comes from xdotool alone."""

import sys
import time
import traceback
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Client
from pathlib import Path

from plantsim.live.parent import Parent

parent = Parent() if "--linked" in sys.argv else None

from plantsim.viewer.window.showing import Window  # noqa: E402  # isort: skip

import numpy as np  # noqa: E402
from imgui_bundle import imgui  # noqa: E402
from pyglet import gl  # noqa: E402
from pyglet.libs.x11 import xlib  # noqa: E402

from cnc_bridge.plant import SignalInfo  # noqa: E402
from plantsim.live.connecting import connect  # noqa: E402
from plantsim.recording import history  # noqa: E402, F401
from plantsim.recording.reader import open_recording  # noqa: E402
from plantsim.recording.replay import Replay  # noqa: E402
from plantsim.viewer.options import ViewOptions  # noqa: E402
from plantsim.viewer.panels import widgets  # noqa: E402

controls, texts, scopes = {}, [], []  # of the latest pass: where each control is, by "scope/name", and what is written
window = state = source = camera = appearance = picture = None


def spy(owner, name, after):
    original = getattr(owner, name)

    def call(*arguments, **keywords):
        result = original(*arguments, **keywords)
        after(*arguments)
        return result

    setattr(owner, name, call)


def note_control(label, *_):
    low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
    name = "".join(c for c in label.rpartition("#")[2] if not 0xE000 <= ord(c) < 0xF900).strip()
    controls["/".join([*scopes[-1:], name])] = low.x, low.y, high.x, high.y


for control in ("button", "invisible_button", "input_text_with_hint", "slider_int", "menu_item"):
    spy(imgui, control, note_control)
spy(imgui, "push_id", lambda name: scopes.append(name.encode().decode("unicode_escape")))
spy(imgui, "pop_id", scopes.pop)
spy(imgui, "new_frame", lambda: (controls.clear(), texts.clear()))
spy(widgets, "write", lambda text, *_: texts.append(text))
spy(widgets, "paragraph", lambda text, *_: texts.append(text))
spy(imgui, "calc_text_size", lambda text, *wrapped: wrapped and texts.append(text))


def open_window(given, **options):
    global window, state, source, camera, appearance
    window = Window(given, ViewOptions(**{"size": (800, 600), **options}))
    window.native.set_location(0, 0)
    flip = window.native.flip
    window.native.flip = lambda: (keep_picture(), flip())
    window.draw()
    state, source = window.desk.state, given
    camera, appearance = state.camera, state.appearance
    settle()


def open_replay(path, more_signals=0, **options):
    replay = Replay(open_recording(Path(path)))
    more = (SignalInfo(f"rack.slot_{index}", "float", "V") for index in range(more_signals))
    replay.layout = replace(replay.layout, outputs=(*replay.layout.outputs, *more))
    open_window(replay, **options)


def open_plant(port, **options):
    open_window(connect("127.0.0.1", port), **options)


def close_window():
    window.close()
    source.close()


def keep_picture():
    global picture
    width, height = window.native.get_framebuffer_size()
    pixels = np.empty((height, width, 4), np.uint8)
    gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
    picture = pixels[::-1, :, :3]


def settle():
    """Let the window take all that the X server has for it."""
    xlib.XSync(window.native.display._display, False)
    window.native.dispatch_events()
    while window.open and (window._events.arrived or window.desk.inbox):
        window.turn()


def until(condition):
    deadline = time.monotonic() + 30
    while not eval(condition):
        assert time.monotonic() < deadline, f"never: {condition}; the panels say {texts}"
        window.turn()


def frames_in(turns):
    before = window.frames
    for _ in range(turns):
        window.turn()
    return window.frames - before


def pixel_of(point):
    view, scale = window.desk.view, window.desk.scale
    x, y = camera.project(np.array(point, float))
    return view.x * scale + x, view.y * scale + y


with Client(sys.argv[1]) as test, suppress(EOFError):
    if parent:
        open_window(parent.remote())
        parent.ready()
    while True:
        request = test.recv()
        try:
            test.send((True, eval(request)))
        except Exception:
            test.send((False, traceback.format_exc()))
