"""Small parts of panels. Users' text is only ever drawn: in an ImGui label, ## would cut it short."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from imgui_bundle import ImVec2, ImVec4, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from cnc_bridge.errors import printable
from plantsim.viewer.panels import fonts, theme

_LONGEST = 2000  # characters that are shown of any text
_ICONS = range(0xE000, 0xF900)  # Unicode's private use area
_FIXED = (
    imgui.WindowFlags_.no_decoration
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_background
    | imgui.WindowFlags_.no_scroll_with_mouse
    | imgui.WindowFlags_.no_bring_to_front_on_focus
    | imgui.WindowFlags_.no_focus_on_appearing
)


@dataclass(frozen=True)
class Area:
    """In points from the window's top left."""

    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height


@contextmanager
def panel(name: str, area: Area) -> Iterator[None]:
    """It has no background, because the frame is cleared to the panels' colour, which is cheaper without a GPU."""
    imgui.set_next_window_pos(ImVec2(area.x, area.y))
    imgui.set_next_window_size(ImVec2(area.width, area.height))
    imgui.begin(name, None, _FIXED)
    imgui.push_clip_rect(ImVec2(area.x, area.y), ImVec2(area.right, area.bottom), False)
    yield
    imgui.pop_clip_rect()
    imgui.end()


@contextmanager
def scope(name: str) -> Iterator[None]:
    """Tells apart the controls of one row from those of the next."""
    imgui.push_id(name.encode("unicode_escape").decode().replace("#", r"\x23"))
    yield
    imgui.pop_id()


@contextmanager
def strong() -> Iterator[None]:
    imgui.push_font(fonts.bold(), 0.0)
    yield
    imgui.pop_font()


@contextmanager
def small() -> Iterator[None]:
    imgui.push_font(None, fonts.SIZE - 2)
    yield
    imgui.pop_font()


def rows(count: int, height: float = theme.ROW) -> Iterator[tuple[int, Area]]:
    """Those of a long list that are in sight. The cursor is at each one's corner."""
    origin, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    above = imgui.get_window_pos().y - origin.y
    for index in range(
        max(int(above // height), 0), min(int((above + imgui.get_window_height()) // height) + 1, count)
    ):
        area = Area(origin.x, origin.y + index * height, width, height)
        imgui.set_cursor_screen_pos(ImVec2(area.x, area.y))
        yield index, area
    imgui.set_cursor_screen_pos(origin)
    imgui.dummy(ImVec2(1, count * height))


def row(area: Area, *, chosen: bool = False) -> bool:
    """The background of a row, and whether it was clicked. Buttons may lie on it."""
    imgui.set_next_item_allow_overlap()
    clicked = spot("row", area)
    if chosen or hovered(area):
        fill(area, theme.CHOSEN if chosen else theme.RAISED, 3)
    return clicked


def spot(name: str, area: Area) -> bool:
    imgui.set_cursor_screen_pos(ImVec2(area.x, area.y))
    return imgui.invisible_button(name, ImVec2(max(area.width, 1), max(area.height, 1)))


def hovered(area: Area) -> bool:
    inside = imgui.is_mouse_hovering_rect(ImVec2(area.x, area.y), ImVec2(area.right, area.bottom))
    return inside and imgui.is_window_hovered(imgui.HoveredFlags_.allow_when_blocked_by_active_item)


def fill(area: Area, tint: ImVec4, rounding: float = 0, alpha: float = 1) -> None:
    corners = ImVec2(area.x, area.y), ImVec2(area.right, area.bottom)
    imgui.get_window_draw_list().add_rect_filled(*corners, theme.packed(tint, alpha), rounding)


def rule(area: Area) -> None:
    fill(area, theme.LINE)


def shown(text: str) -> str:
    text = text[:_LONGEST]
    if text.isprintable():
        return text
    return "".join(each if ord(each) in _ICONS else printable(each) for each in text)


def width_of(text: str) -> float:
    return imgui.calc_text_size(shown(text)).x


def write(text: str, area: Area, tint: ImVec4 = theme.TEXT, align: float = 0.0) -> bool:
    """One line, from the left (0) to the right (1). Says whether it fitted: if not, its middle is left out."""
    if area.width <= 0:
        return not text
    text = shown(text)
    width = imgui.calc_text_size(text).x
    if not (fits := width <= area.width + 0.5):
        keep = int(len(text) * area.width / width)
        whole = text
        while width > area.width and keep >= 0:  # names differ at both ends: drill_left.position
            text = f"{whole[: (keep + 1) // 2]}\N{HORIZONTAL ELLIPSIS}{whole[len(whole) - keep // 2 :]}"
            width, keep = imgui.calc_text_size(text).x, keep - 1
    at = ImVec2(round(area.x + (area.width - width) * align), round(area.y + (area.height - imgui.get_font_size()) / 2))
    imgui.get_window_draw_list().add_text(at, theme.packed(tint, imgui.get_style().alpha), text)
    return fits


def label(text: str, area: Area, tint: ImVec4 = theme.TEXT, align: float = 0.0) -> None:
    """As `write`, with the whole text under the mouse if it does not fit."""
    if not write(text, area, tint, align) and hovered(area):
        tooltip(text)


def paragraph(text: str, tint: ImVec4 = theme.DIM, wrap: float = 0.0) -> None:
    imgui.push_style_color(imgui.Col_.text, tint)
    imgui.push_text_wrap_pos(wrap)
    imgui.text_unformatted(shown(text))
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def line(height: float = theme.ROW) -> Area:
    """Take the next line of the panel."""
    origin, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    imgui.dummy(ImVec2(1, height - imgui.get_style().item_spacing.y))
    return Area(origin.x, origin.y, width, height)


def heading(text: str) -> None:
    with strong():
        label(text, line(), theme.DIM)


def tooltip(*lines: str) -> None:
    if imgui.begin_tooltip():
        for index, text in enumerate(filter(None, lines)):
            paragraph(text, theme.DIM if index else theme.TEXT, 420)
        imgui.end_tooltip()


def tip(*lines: str) -> None:
    """For the last control, once the mouse rests on it."""
    if imgui.is_item_hovered(imgui.HoveredFlags_.for_tooltip) and not imgui.is_item_active():
        tooltip(*lines)


def icon(name: str, symbol: str, area: Area, tint: ImVec4 = theme.DIM, hint: str = "") -> bool:
    """A button that is only its symbol."""
    clicked = spot(name, area)
    write(symbol, area, theme.TEXT if imgui.is_item_hovered() else tint, 0.5)
    if hint:
        tip(hint)
    return clicked


def plate(name: str, text: str, x: float, bar: Area, tint: ImVec4) -> tuple[bool, float]:
    """A coloured count in a bar. Gives whether it was clicked, and the x at which the bar goes on."""
    area = Area(x, bar.y, width_of(text) + 22, bar.height)
    clicked = spot(name, area)
    fill(area, tint, 10)
    write(text, area, align=0.5)
    return clicked, area.right + 10


def button(text: str, *, on: bool = False, width: float = 0.0) -> bool:
    imgui.push_style_color(imgui.Col_.button, theme.CHOSEN if on else theme.RAISED)
    clicked = imgui.button(text, ImVec2(width, 0))
    imgui.pop_style_color()
    return clicked


def filter_field(text: str, hint: str, width: float = -1.0) -> str:
    imgui.set_next_item_width(width)
    hint = f"{icons.ICON_FA_MAGNIFYING_GLASS}  {hint}"
    return imgui.input_text_with_hint("##filter", hint, text, imgui.InputTextFlags_.escape_clears_all)[1]


def matches(wanted: str, text: str) -> bool:
    """Whether each word of a filter is somewhere in the text."""
    text = text.casefold()
    return all(word in text for word in wanted.casefold().replace("*", " ").split())
