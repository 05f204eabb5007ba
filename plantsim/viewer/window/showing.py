"""The window, and when it draws. The plant shares the machine, so a frame needs a reason."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from math import inf

import plantsim.viewer.drawing  # noqa: F401  # isort: skip  # it sets pyglet's options, before pyglet.gl is loaded

import pyglet
from imgui_bundle import imgui

from cnc_bridge.errors import InputError, printable
from plantsim.snapshots.source import Source
from plantsim.viewer.options import ViewOptions
from plantsim.viewer.window.desk import Desk
from plantsim.viewer.window.events import Events
from plantsim.viewer.window.screenshots import save_screenshot

# The least seconds from one frame to the next
_HANDLED = 1 / 60  # under the user's hand
_MOVING = 1 / 30  # while the picture changes
_PLOTTING = 1 / 10  # while only plots do
_COUNTING = 1 / 4  # while only numbers do
_LOOKING = 0.1  # s between looks at a source that has no news
_AFTER = 0.5  # s after input, one more frame: tooltips wait for the mouse to rest
_SMALLEST = (760, 480)  # points
_CURSORS: dict[int, str] = {
    imgui.MouseCursor_.text_input: "text",
    imgui.MouseCursor_.resize_ew: "size_left_right",
    imgui.MouseCursor_.resize_ns: "size_up_down",
}


def show(source: Source, options: ViewOptions, ready: Callable[[], None] | None = None) -> None:
    """Returns when the user closes the window. `ready` is called once the first frame is up."""
    with closing(Window(source, options)) as window:
        window.draw()
        if ready:
            ready()
        while window.open:
            window.turn()


class Window:
    def __init__(self, source: Source, options: ViewOptions) -> None:
        caption = f"plantsim: {printable(source.title)[:200]}"
        config = pyglet.gl.Config(major_version=3, minor_version=3, forward_compatible=True, double_buffer=True)  # type: ignore[abstract]
        with ExitStack() as self._exits:
            self.native = pyglet.window.Window(*options.size, caption, resizable=True, visible=False, config=config)
            self._exits.callback(self.native.close)
            self.desk = self._exits.enter_context(closing(Desk(source, options, self.native.scale)))
            self._exits = self._exits.pop_all()
        self._events = Events(self.native, self.desk.inbox)
        self.native.push_handlers(self._events)
        self._fit_to_screen(options.size)
        self.native.set_visible()
        self.frames = 0
        self._size = self.native.get_framebuffer_size()
        self._began = self._ended = -inf  # of the latest frame
        self._again = inf
        self._shown: tuple[object, ...] = ()
        self._cursor: str | None = None

    @property
    def open(self) -> bool:
        return not (self._events.closed or self.desk.state.closing)

    def turn(self) -> None:
        """Take the events, and then draw a frame if one is due, or else wait a little."""
        self.native.dispatch_events()
        now = time.monotonic()
        self.desk.state.refresh(now)
        if (due := self._due()) <= now:
            self.draw()
        else:
            pyglet.app.platform_event_loop.step(min(due - now, _LOOKING))

    def draw(self) -> None:
        state, size = self.desk.state, self.native.get_framebuffer_size()
        self._began = time.monotonic()
        if self._events.arrived or self._again <= self._began:
            self._again = self._began + _AFTER if self._events.arrived else inf
        self._events.arrived, self._size = size != self._size, size  # a driver may resize its buffer only at the flip
        self._shown = self._news()  # first, or news that comes during the frame would pass for shown
        self.native.switch_to()
        pyglet.gl.glBindFramebuffer(pyglet.gl.GL_FRAMEBUFFER, 0)
        self.desk.scale = self.native.scale
        self.desk.draw(size := (max(size[0], 1), max(size[1], 1)))
        if state.screenshot_wanted:
            state.screenshot_wanted = False
            try:
                state.tell(f"Saved {save_screenshot(size)}")
            except InputError as error:
                state.tell(str(error))
        self.native.flip()
        if (cursor := _CURSORS.get(imgui.get_mouse_cursor())) != self._cursor:
            self._cursor = cursor
            self.native.set_mouse_cursor(self.native.get_system_mouse_cursor(cursor) if cursor else None)
        self.frames += 1
        self._ended = time.monotonic()

    def close(self) -> None:
        self._exits.close()

    def _news(self) -> tuple[object, ...]:
        """All that a frame shows and that can change with no input."""
        state, source = self.desk.state, self.desk.state.source
        alarms, clock, timeline = source.alarms(), source.clock, source.timeline
        return (
            state.snapshot,
            (source.status, source.ended, source.stale, len(alarms), alarms[-1:], state.pace.moving, state.note),
            (clock and clock.paused, timeline and timeline.end),
        )

    def _due(self) -> float:
        state = self.desk.state
        if self._events.hidden:
            return inf
        if self._events.arrived or self._events.busy:
            return self._began + _HANDLED
        news = self._news()
        reading = state.plots_open and self.desk.panels.plots.traces.reading
        playing = reading or (state.source.timeline is not None and news != self._shown)
        if playing or not self.desk.renderer.settled or news[1:] != self._shown[1:]:
            # Without a GPU, a frame takes every core: leave a running plant at least half of the time.
            rest = self._ended - self._began if self.desk.renderer.software and not state.source.timeline else 0.0
            return max(self._began + _MOVING, self._ended + min(rest, _COUNTING))
        if news != self._shown:
            return min(self._ended + (_PLOTTING if state.plots_open and state.plots else _COUNTING), self._again)
        return self._again

    def _fit_to_screen(self, size: tuple[int, int]) -> None:
        """Where the system counts a window in pixels, one on a dense screen has to be made larger."""
        native = self.native
        factor = native.scale * native.get_size()[0] / native.get_framebuffer_size()[0]
        if factor != 1:
            width, height = round(size[0] * factor), round(size[1] * factor)
            native.set_size(min(width, native.screen.width), min(height, native.screen.height))
        native.set_minimum_size(
            *(round(min(least, asked) * factor) for least, asked in zip(_SMALLEST, size, strict=True))
        )
