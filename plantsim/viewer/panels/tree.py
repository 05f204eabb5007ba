"""The scene tree, with the free parts that are in the plant now."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from plantsim.viewer.panels import keys, theme, widgets
from plantsim.viewer.panels.state import ViewState
from plantsim.viewer.panels.widgets import Area

_INDENT = 14.0
_ICON = 22.0


class Tree:
    def __init__(self, state: ViewState) -> None:
        self._state = state
        self._bodies = {body.name: body for body in state.layout.bodies}
        self._children: dict[str | None, list[str]] = {}
        for node in state.layout.nodes:
            self._children.setdefault(node.parent, []).append(node.name)
        self._open: set[str] = set()
        self._filter = ""
        self._selected: str | None = None
        self._listed: object = None  # what `_rows` was made from
        self._rows: list[tuple[str, int]] = []  # name and depth

    def draw(self) -> None:
        state = self._state
        self._filter = widgets.filter_field(self._filter, "Filter nodes", -80)
        imgui.same_line()
        keys.button(state, "U", "Show all", width=-1)
        imgui.begin_child("nodes")
        chosen_elsewhere = state.appearance.selected != self._selected
        if chosen_elsewhere:
            self._selected = state.appearance.selected
            self._open.update(self._above(self._selected))
        self._list()
        if chosen_elsewhere:
            self._scroll_to_selection()
        if not self._rows:
            widgets.paragraph("No node fits the filter." if self._filter else "The scene is empty.")
        for index, area in widgets.rows(len(self._rows)):
            with widgets.scope(self._rows[index][0]):
                self._row(*self._rows[index], area)
        imgui.end_child()

    def _above(self, name: str | None) -> list[str]:
        nodes, above = self._state.nodes, []
        while name in nodes and (name := nodes[name].parent) is not None:
            above.append(name)
        return above

    def _list(self) -> None:
        state = self._state
        parts = state.snapshot.parts
        if self._listed == (listed := (self._filter, tuple(parts), frozenset(self._open))):
            return
        self._listed, self._rows = listed, []
        found = {name for name in (*state.nodes, *parts) if widgets.matches(self._filter, name)}
        if self._filter:
            found.update([above for name in found for above in self._above(name)])
        tops = [*self._children.get(None, ()), *(name for name in parts if name not in state.nodes)]
        waiting = [(name, 0) for name in reversed(tops)]
        while waiting:
            name, depth = waiting.pop()
            gone = name in self._bodies and self._bodies[name].joint is None and name not in parts
            if name in found and not gone:
                self._rows.append((name, depth))
                if self._filter or name in self._open:
                    waiting += [(child, depth + 1) for child in reversed(self._children.get(name, ()))]

    def _scroll_to_selection(self) -> None:
        for index, (name, _) in enumerate(self._rows):
            room = imgui.get_window_height()
            if name == self._selected and not 0 <= index * theme.ROW - imgui.get_scroll_y() <= room - theme.ROW:
                imgui.set_scroll_y(index * theme.ROW - room / 2)

    def _row(self, name: str, depth: int, area: Area) -> None:
        state, appearance = self._state, self._state.appearance
        hidden = name in appearance.hidden
        chosen = name == appearance.selected or name in appearance.marked
        faint = theme.DIM if chosen else theme.FAINT
        if widgets.row(area, chosen=chosen):
            state.select(name)
            self._selected = name
        if imgui.is_item_hovered() and imgui.is_mouse_double_clicked(0):
            state.fit(name)
        x = area.x + min(depth * _INDENT, area.width / 3)
        if name in self._children:
            arrow = icons.ICON_FA_ANGLE_DOWN if self._filter or name in self._open else icons.ICON_FA_ANGLE_RIGHT
            if widgets.icon("open", arrow, Area(x, area.y, 18, area.height)):
                self._open ^= {name}
        tint = theme.ALARM if name in state.snapshot.colliding else theme.FAINT if hidden else theme.TEXT
        widgets.write(self._symbol(name), Area(x + 16, area.y, _ICON, area.height), faint, 0.5)
        widgets.label(name, Area(x + 40, area.y, area.right - x - 40 - 2 * _ICON, area.height), tint)
        pointed = widgets.hovered(area)
        isolate = Area(area.right - 2 * _ICON, area.y, _ICON, area.height)
        if widgets.icon("isolate", icons.ICON_FA_CROSSHAIRS if pointed else "", isolate, hint="Isolate"):
            state.isolate(name)
        eye = icons.ICON_FA_EYE_SLASH if hidden else icons.ICON_FA_EYE
        place = Area(area.right - _ICON, area.y, _ICON, area.height)
        if widgets.icon("hide", eye, place, theme.WARNING if hidden else faint, "Show" if hidden else "Hide"):
            state.set_hidden(name, hidden=not hidden)

    def _symbol(self, name: str) -> str:
        if name in self._state.snapshot.parts:
            return icons.ICON_FA_CUBE
        if name in self._bodies and (joint := self._bodies[name].joint):
            return icons.ICON_FA_ROTATE if joint.type == "revolute" else icons.ICON_FA_LEFT_RIGHT
        return icons.ICON_FA_SITEMAP if name in self._children else ""
