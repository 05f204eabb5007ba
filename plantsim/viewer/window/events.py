"""pyglet's events, put into ImGui's queue. All input passes there, so that clicks and keys keep their order."""

from string import ascii_lowercase

from imgui_bundle import imgui
from pyglet.window import BaseWindow, key, mouse

from plantsim.viewer.window.inbox import Inbox

_KEYS = {
    **{getattr(key, letter.upper()): getattr(imgui.Key, letter) for letter in ascii_lowercase},
    key.TAB: imgui.Key.tab,
    key.LEFT: imgui.Key.left_arrow,
    key.RIGHT: imgui.Key.right_arrow,
    key.UP: imgui.Key.up_arrow,
    key.DOWN: imgui.Key.down_arrow,
    key.PAGEUP: imgui.Key.page_up,
    key.PAGEDOWN: imgui.Key.page_down,
    key.HOME: imgui.Key.home,
    key.END: imgui.Key.end,
    key.DELETE: imgui.Key.delete,
    key.BACKSPACE: imgui.Key.backspace,
    key.SPACE: imgui.Key.space,
    key.RETURN: imgui.Key.enter,
    key.NUM_ENTER: imgui.Key.keypad_enter,
    key.ESCAPE: imgui.Key.escape,
    key.F1: imgui.Key.f1,
    key.F12: imgui.Key.f12,
}
_MODIFIERS = (
    (imgui.Key.mod_ctrl, key.MOD_CTRL, (key.LCTRL, key.RCTRL)),
    (imgui.Key.mod_shift, key.MOD_SHIFT, (key.LSHIFT, key.RSHIFT)),
    (imgui.Key.mod_alt, key.MOD_ALT, (key.LALT, key.RALT)),
    (imgui.Key.mod_super, key.MOD_COMMAND, (key.LCOMMAND, key.RCOMMAND)),
)
_REPEATING = (key.LEFT, key.RIGHT, key.BACKSPACE, key.DELETE)  # ImGui repeats them, if it is given frames
_BUTTONS = {mouse.LEFT: 0, mouse.RIGHT: 1, mouse.MIDDLE: 2}


class Events:
    """Handlers for a pyglet window. `arrived` is set by every event that calls for a new frame."""

    def __init__(self, window: BaseWindow, inbox: Inbox) -> None:
        self._window, self._inbox = window, inbox
        self._io = imgui.get_io()
        self.arrived = True
        self.closed = self.hidden = False
        self._buttons: set[int] = set()
        self._held: set[int] = set()
        platform = imgui.get_platform_io()
        platform.platform_get_clipboard_text_fn = lambda _: window.get_clipboard_text()
        platform.platform_set_clipboard_text_fn = lambda _, text: window.set_clipboard_text(text)

    @property
    def busy(self) -> bool:
        """Whether a key or button is held, or input is still waiting."""
        return bool(self._inbox or self._held or self._buttons)

    def on_mouse_motion(self, x: float, y: float, *_: float) -> None:
        width, height = self._window.get_size()
        points = self._io.display_size.x / max(width, 1)  # ImGui's, to one of the window's
        self._inbox.put(self._io.add_mouse_pos_event, x * points, (height - 1 - y) * points)
        self.arrived = True

    on_mouse_drag = on_mouse_enter = on_mouse_motion

    def on_mouse_leave(self, x: float, y: float) -> None:
        if not self._buttons:
            self._inbox.put(self._io.add_mouse_pos_event, -imgui.FLT_MAX, -imgui.FLT_MAX)
            self.arrived = True

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        self._modify(modifiers)
        self._button(x, y, button, down=True)

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        self._button(x, y, button, down=False)

    def on_mouse_scroll(self, x: float, y: float, across: float, up: float) -> None:
        self.on_mouse_motion(x, y)
        self._inbox.put(self._io.add_mouse_wheel_event, -across, up)

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        self._key(symbol, modifiers, down=True)
        return True  # or pyglet would close the window at Esc

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self._key(symbol, modifiers, down=False)

    def on_text(self, text: str) -> None:
        self._inbox.put(self._io.add_input_characters_utf8, text)
        self.arrived = True

    def on_activate(self) -> None:
        self._inbox.put(self._io.add_focus_event, True)

    def on_deactivate(self) -> None:
        self._inbox.put(self._io.add_focus_event, False)  # which lets go of every key and button, and so ends a jog
        self._held.clear()
        self._buttons.clear()
        self.arrived = True

    def on_hide(self) -> None:
        self.hidden = True

    def on_expose(self, *_: float) -> None:
        self.arrived, self.hidden = True, False

    on_resize = on_scale = on_show = on_expose

    def on_close(self) -> bool:
        self.closed = True
        return True  # the context is still needed, to free what was made in it

    def _button(self, x: float, y: float, button: int, *, down: bool) -> None:
        self.on_mouse_motion(x, y)
        if button in _BUTTONS:
            (self._buttons.add if down else self._buttons.discard)(button)
            self._inbox.put(self._io.add_mouse_button_event, _BUTTONS[button], down, apart=True)

    def _key(self, symbol: int, modifiers: int, *, down: bool) -> None:
        self._modify(modifiers, symbol, down=down)
        if symbol in _KEYS:
            self._inbox.put(self._io.add_key_event, _KEYS[symbol], down)
        if symbol in _REPEATING:
            (self._held.add if down else self._held.discard)(symbol)
        self.arrived = True

    def _modify(self, modifiers: int, symbol: int = 0, *, down: bool = False) -> None:
        for index, (modifier, mask, symbols) in enumerate(_MODIFIERS):
            held = down if symbol in symbols else bool(modifiers & mask)  # X gives the mask as it was before this key
            self._inbox.put(self._io.add_key_event, modifier, held, apart=index == 0)
