"""Colours and spacing. Sizes are in points, which are pixels at 96 dpi."""

from imgui_bundle import ImVec2, ImVec4, imgui, implot

from plantsim.viewer.panels import fonts

ROW = 22.0


def color(code: str, alpha: float = 1.0) -> ImVec4:
    red, green, blue = bytes.fromhex(code[1:7])
    return ImVec4(red / 255, green / 255, blue / 255, alpha)


def packed(tint: ImVec4, alpha: float = 1.0) -> int:
    """As draw lists take a colour."""
    return imgui.color_convert_float4_to_u32(ImVec4(tint.x, tint.y, tint.z, tint.w * alpha))


PANEL = color("#20242b")
WELL = color("#171a1f")
RAISED = color("#313741")
HOVER = color("#404855")
LINE = color("#363c47")
TEXT = color("#e4e7ec")
DIM = color("#98a1ae")
FAINT = color("#636c7a")
ACCENT = color("#5aa9f5")
CHOSEN = color("#2b5482")
GOOD = color("#52c98a")
WARNING = color("#f2b33d")
ALARM = color("#ff6b63")
ALARM_FILL = color("#b3261e")
FORCED = color("#731f99")
FAULTY = color("#a34a00")
CLEAR = color("#000000", 0.0)
CURVES = tuple(map(color, ("#5aa9f5", "#f2a33d", "#52c98a", "#d98ae6", "#e8dc5a", "#55d3d9", "#f58f9b", "#b5bdc9")))

_COLORS = {
    "text": TEXT,
    "text_disabled": DIM,
    "window_bg": PANEL,
    "popup_bg": color("#282d36"),
    "border": LINE,
    "separator": LINE,
    "frame_bg": WELL,
    "frame_bg_hovered": color("#12151a"),
    "frame_bg_active": color("#12151a"),
    "button": RAISED,
    "button_hovered": HOVER,
    "button_active": CHOSEN,
    "header": CHOSEN,
    "header_hovered": color("#ffffff", 0.08),
    "header_active": CHOSEN,
    "check_mark": TEXT,
    "checkbox_selected_bg": CHOSEN,
    "slider_grab": CHOSEN,
    "slider_grab_active": CHOSEN,
    "scrollbar_bg": CLEAR,
    "scrollbar_grab": HOVER,
    "text_selected_bg": CHOSEN,
    "nav_cursor": CLEAR,
}


def apply() -> None:
    """Set up the current ImGui and ImPlot contexts."""
    style = imgui.get_style()
    style.font_size_base = fonts.SIZE
    style.window_padding, style.frame_padding = ImVec2(10, 8), ImVec2(8, 4)
    style.item_spacing, style.cell_padding = ImVec2(6, 6), ImVec2(4, 2)
    style.window_min_size = ImVec2(1, 1)
    style.window_border_size = 0
    style.frame_rounding = style.grab_rounding = style.popup_rounding = 4
    style.scrollbar_size = 11
    style.disabled_alpha = 0.4
    for name, tint in _COLORS.items():
        style.set_color_(getattr(imgui.Col_, name), tint)
    plots = implot.get_style()
    plots.plot_padding, plots.plot_min_size = ImVec2(0, 0), ImVec2(1, 1)
    for part in (implot.Col_.plot_bg, implot.Col_.plot_border):
        plots.set_color_(part, CLEAR)
