"""The stretch of time that the plots show, and how the mouse moves it."""

from imgui_bundle import imgui

from plantsim.viewer.panels import widgets
from plantsim.viewer.panels.state import ViewState
from plantsim.viewer.panels.widgets import Area


class TimeRange:
    """It slides with a running plant. In a replay it turns the page when the cursor leaves it."""

    def __init__(self, state: ViewState) -> None:
        self._state = state
        timeline = state.source.timeline
        self.span: float | None = None if timeline and timeline.end <= 600 else 60.0 if timeline else 10.0  # or all
        self.start = 0.0
        self.left_behind = False  # whether the user has dragged it away from a running plant's present
        self._cursor: float | None = None

    @property
    def known(self) -> float:
        """The time up to which there are values."""
        timeline = self._state.source.timeline
        return timeline.end if timeline else self._state.snapshot.elapsed

    @property
    def length(self) -> float:
        return self.span or max(self.known, self._state.layout.cycle)

    @property
    def end(self) -> float:
        return self.start + self.length

    def x(self, time: float, area: Area) -> float:
        return area.x + (time - self.start) / self.length * area.width

    def choose(self, span: float | None) -> None:
        self.span = span
        self.catch_up()

    def catch_up(self) -> None:
        self.left_behind = False
        self._move_to(self._state.snapshot.elapsed - self.length / 2 if self._state.source.timeline else self.known)

    def keep_up(self) -> None:
        now = self._state.snapshot.elapsed
        if not self._state.source.timeline:
            self._move_to(self.start if self.left_behind else now)
        elif now != self._cursor and not self.start <= now <= self.end:
            self._move_to(now - self.length * (0.1 if now > self.end else 0.9))
        self._cursor = now

    def steer(self, area: Area) -> float | None:
        """The wheel zooms, a drag pans, and a click seeks. Gives the time under the mouse."""
        io, cycle = imgui.get_io(), self._state.layout.cycle
        clicked = widgets.spot("time", area)
        imgui.set_item_key_owner(imgui.Key.mouse_wheel_y)
        share = (io.mouse_pos.x - area.x) / area.width
        time = self.start + share * self.length
        if imgui.is_item_active() and imgui.is_mouse_dragging(0):
            self._move_to(self.start - io.mouse_delta.x / area.width * self.length)
            self.left_behind = not self._state.source.timeline and self.end < self.known - cycle
        elif clicked and io.mouse_drag_max_distance_sqr[0] < io.mouse_drag_threshold**2:
            self._state.seek(time)
        if not imgui.is_item_hovered():
            return None
        if io.mouse_wheel:
            self.span = min(max(self.length * 0.8**io.mouse_wheel, 5 * cycle), max(self.known, 60.0))
            self._move_to(time - share * self.length)
        return time if time <= self.known else None

    def _move_to(self, start: float) -> None:
        self.start = max(min(start, self.known - self.length), 0.0)
