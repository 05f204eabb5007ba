"""How the plots of a sweep show a run's status, and place a setting's values."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from plantsim.charts import BLUE, GREY, INK, ORANGE, label
from plantsim.sweeping.limits import is_numeric
from plantsim.sweeping.result import Run, Status
from plantsim.sweeping.values import shown

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

LOOKS: dict[Status, dict[str, Any]] = {
    "passed": {"color": BLUE, "marker": "o"},
    "failed": {"color": ORANGE, "marker": "x"},
    "crashed": {"color": INK, "marker": "^"},
    "not_run": {"color": GREY, "marker": "_"},
}
_MOST_TICKS = 16


class Scale:
    """A setting along an axis: numbers at their value, unless a grid's would hide each other; all else in a row."""

    def __init__(self, runs: Sequence[Run], name: str, drawn: bool = False) -> None:
        self.name, self.numeric = name, is_numeric(runs, name)
        values = {shown(run.settings[name]): run.settings[name] for run in runs}
        if self.numeric:
            values = dict(sorted(values.items(), key=lambda item: item[1]))
        self._to_scale = self.numeric and (drawn or not _crowded([*values.values()]))
        self._places = {text: value if self._to_scale else index for index, (text, value) in enumerate(values.items())}
        self.places: list[float] = list(self._places.values())

    def at(self, value: Any) -> float:
        place: float = self._places[shown(value)]
        return place

    def __call__(self, run: Run) -> float:
        return self.at(run.settings[self.name])

    def name_axis(self, axis: "Axis", every_value: bool = False) -> None:
        axis.set_label_text(label(self.name, 40) + " (not to scale)" * (self.numeric and not self._to_scale))
        if not self._to_scale or (every_value and len(self.places) <= _MOST_TICKS):
            ticks = list(self._places.items())[:: 1 + (len(self.places) - 1) // _MOST_TICKS]
            crowded = axis.axis_name == "x" and sum(len(text) + 1 for text, _ in ticks) > 45  # type: ignore[attr-defined]
            slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
            axis.set_ticks([place for _, place in ticks], [label(text, 20) for text, _ in ticks], **slant)


def _crowded(rising: Sequence[float]) -> bool:
    gaps = [high - low for low, high in pairwise(rising)]
    return bool(gaps) and min(gaps) * max(30, 5 * len(gaps)) < sum(gaps)


def mark(
    axes: "Axes", runs: Sequence[Run], x: Callable[[Run], Any], y: Callable[[Run], Any], ink: str | None = None
) -> None:
    """`ink` is one colour for all, where colours tell lines apart."""
    size = max(4.0, min(36.0, 6000 / max(len(runs), 1)))
    for status, look in LOOKS.items():
        if these := [run for run in runs if run.status == status]:
            area = size * (2 if status == "crashed" else 0.4 if ink and status == "passed" else 1)
            look = look | {"color": ink} if ink else look
            name = status.replace("_", " ")
            axes.scatter([*map(x, these)], [*map(y, these)], area, label=name, linewidths=1.2, zorder=3, **look)


def panels(figure: "Figure", count: int, columns: int) -> list["Axes"]:
    return [figure.add_subplot(-(-count // columns), min(count, columns), index + 1) for index in range(count)]


def finish(figure: "Figure", title: str) -> None:
    """The title, and one legend for all panels."""
    entries = {
        text: handle for axes in figure.axes for handle, text in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    width = figure.get_figwidth()
    figure.suptitle(label(title, int(10 * width)))
    if entries:
        columns = max(1, int(14.5 * width / (8 + max(map(len, entries)))))
        figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=columns)
