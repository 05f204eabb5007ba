"""A field for a number, which counts only once it is entered: on the way to 1500, nothing goes to 1, 15 and 150."""

from math import inf, isfinite

from imgui_bundle import imgui

from cnc_bridge.plant import SignalInfo
from plantsim.viewer.panels import widgets
from plantsim.viewer.panels.state import ViewState

WIDTH = 84.0


def entered(state: ViewState, name: str, text: str, limits: tuple[float, float]) -> float | None:
    imgui.set_next_item_width(WIDTH)
    flags = imgui.InputTextFlags_.enter_returns_true | imgui.InputTextFlags_.auto_select_all
    done, text = imgui.input_text_with_hint("##number", "go to", text, flags)
    allowed = _span(*limits)
    widgets.tip(f"Type a number{allowed}, then Enter")
    if not done or not text.strip():
        return None
    try:
        number = float(text)
    except ValueError:
        number = inf
    if isfinite(number) and limits[0] <= number <= limits[1]:
        return number
    state.tell(f"{name} takes a number{allowed}, not {text!r}")
    return None


def for_signal(state: ViewState, signal: SignalInfo, text: str) -> float | None:
    """As the signal's own type, and within its range."""
    limits = -inf if signal.minimum is None else signal.minimum, inf if signal.maximum is None else signal.maximum
    number = entered(state, signal.name, text, limits)
    if number is None or signal.type != "int":
        return number
    if number.is_integer():
        return int(number)
    state.tell(f"{signal.name} takes a whole number")
    return None


def _span(low: float, high: float) -> str:
    return (f" from {low:.10g}" if low > -inf else "") + (f" up to {high:.10g}" if high < inf else "")
