"""The mouse in the 3D view."""

from imgui_bundle import ImVec2, imgui

from plantsim.viewer.drawing import Renderer
from plantsim.viewer.panels.state import ViewState
from plantsim.viewer.panels.widgets import Area
from plantsim.viewer.stage import Hit

_NOTCH = 0.85  # of the distance, for one notch of the wheel
_SLIP = 4.0  # points that the mouse may move in a click


class Steering:
    def __init__(self, state: ViewState, renderer: Renderer) -> None:
        self._state, self._renderer = state, renderer
        self._grabbed: Hit | None = None  # what was under the mouse when its button went down
        self._last = (0.0, 0.0)
        self._button = 0
        self._dragged = False

    def steer(self, view: Area) -> None:
        state, io = self._state, imgui.get_io()
        camera, scale = state.camera, io.display_framebuffer_scale.x
        imgui.set_cursor_screen_pos(ImVec2(view.x, view.y))
        imgui.set_next_item_allow_overlap()
        size = ImVec2(max(view.width, 1), max(view.height, 1))
        imgui.invisible_button("view", size, imgui.ButtonFlags_.mouse_button_mask_)
        if not imgui.is_mouse_pos_valid():
            return
        x, y = (io.mouse_pos.x - view.x + 0.5) * scale, (io.mouse_pos.y - view.y + 0.5) * scale
        if imgui.is_item_activated():
            self._grabbed, self._last, self._dragged = self._renderer.pick(x, y), (x, y), False
            self._button = next((button for button in range(3) if imgui.is_mouse_clicked(button)), 0)
            if imgui.is_mouse_double_clicked(0) and (name := self._name()) is not None:
                state.fit(name)
        elif imgui.is_item_active():
            self._drag(x - self._last[0], y - self._last[1], scale)
        elif imgui.is_item_deactivated() and self._button == 0 and not self._dragged:
            state.select(self._name())
        if io.mouse_wheel and imgui.is_item_hovered():
            hit = self._renderer.pick(x, y)
            camera.zoom(_NOTCH**io.mouse_wheel, x, y, hit.point if hit else None)

    def _name(self) -> str | None:
        """Of what was grabbed. The floor counts as nothing."""
        return self._grabbed.name if self._grabbed and self._grabbed.name not in self._state.stage.floor else None

    def _drag(self, dx: float, dy: float, scale: float) -> None:
        self._dragged |= max(abs(dx), abs(dy)) > _SLIP * scale
        if not self._dragged or not (dx or dy):
            return
        camera, hit = self._state.camera, self._grabbed
        self._last = self._last[0] + dx, self._last[1] + dy
        if self._button or imgui.get_io().key_shift:
            camera.pan(dx, dy, hit.point if hit else None)
        else:  # about a far point of the floor, the plant would swing out of sight
            about = self._name() is not None and camera.following is None
            camera.orbit(dx / scale, dy / scale, hit.point if hit and about else None)
