"""The axis plots and the timing diagram."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from cnc_bridge.plant import device_of
from cnc_bridge.wording import counted
from plantsim.recording.reader import Recording
from plantsim.report.curves import Curve, read_curves
from plantsim.report.lanes import binary_lane, value_lane
from plantsim.report.markup import Content, Html, html, left_out, note, number, table, tag
from plantsim.report.story import Story
from plantsim.report.timeline import Timeline

MAX_AXES = 40
MAX_LANES = 240  # of binary signals, and again of others
_MAX_STILL = 2000
_MAX_INVOLVED = 24
_PER_CHART = 24  # lanes, which fit on a page
_AXES_PER_CHART = 3
_AXIS_KEYS = ("setpoint", "position", "following_error", "force")
_LOADS = (
    ("force", "tall", "Cutting force"),
    ("power", "tall", "Spindle power"),
    ("torque", "value", "Spindle torque"),
    ("deflection", "value", "Bending of the tool"),
    ("actual_speed", "low", "Spindle speed"),
    ("loaded_tool", "low", "Tool"),
    ("line", "value", "Program line"),
)


class Signals:
    def __init__(self, story: Story, recording: Recording, timeline: Timeline) -> None:
        self._story, self._timeline, self._layout = story, timeline, recording.layout
        self._infos = recording.store.signals
        self._curves, self._at_device = read_curves(recording.store)
        self._inputs = {signal.name for signal in self._layout.inputs}
        self._aliases = {signal: alias for alias, signal in self._layout.aliases.items()}
        self._involved = [name for name in _involved(story, recording, self._at_device) if name in self._curves]
        self._axes = [
            device.name
            for device in self._layout.devices
            if all(f"{device.name}.{key}" in self._curves for key in _AXIS_KEYS)
        ]
        mill = self._layout.mill
        loads = {f"{mill.device}.{key}": (size, label) for key, size, label in _LOADS} if mill else {}
        self._loads = {
            name: lane for name, lane in loads.items() if name in self._curves and self._curves[name].changes
        }

    def loads(self) -> Html | None:
        if not self._loads:
            return None
        lanes = (
            value_lane(self._timeline, size, label, self._infos[name], self._curves[name])
            for name, (size, label) in self._loads.items()
        )
        return html(
            note("Each load is the mean over a turn of the tool, so the blows of single teeth do not show."),
            self._timeline.chart(lanes),
        )

    def axes(self) -> Html | None:
        """Those that were involved in what went wrong come first."""
        concerned = {device_of(name) for name in self._involved}
        lively = [axis for axis in self._axes if self._is_lively(axis)]
        ranked = list(dict.fromkeys([*(axis for axis in self._axes if axis in concerned), *lively]))
        still = [axis for axis in self._axes if axis not in ranked]
        if not self._axes:
            return None
        return html(
            note(
                "The position is the thin dark line, and its setpoint the broad pale one. "
                "Each scale spans just what its curve reached, so compare the numbers, not the heights.",
                " Kinematics mode has no forces to draw." if self._layout.mode == "kinematics" else None,
            )
            if ranked
            else None,
            (self._timeline.chart(map(self._axis, group)) for group in _groups(ranked[:MAX_AXES], _AXES_PER_CHART)),
            left_out(f"{len(ranked) - MAX_AXES:,} more axes moved, and are not drawn.") if ranked[MAX_AXES:] else None,
            left_out("Stood still, and not drawn: ", ", ".join(still)) if still else None,
        )

    def _is_lively(self, axis: str) -> bool:
        """Taking up its load in the first cycle is no change."""
        return any(self._curves[f"{axis}.{key}"].cycles[-1] > (key == "force") for key in _AXIS_KEYS)

    def _axis(self, axis: str) -> Html:
        def lane(size: str, key: str, label: Content, limit: float | None = None) -> Html:
            name = f"{axis}.{key}"
            behind = self._curves[f"{axis}.setpoint"] if key == "position" else None
            return value_lane(self._timeline, size, label, self._infos[name], self._curves[name], behind, limit)

        limit = self._story.notes.lag_limits.get(axis)
        allowed = tag("small", f"limit ±{number(limit)} {self._infos[f'{axis}.position'].unit}") if limit else None
        lanes = [
            lane("tall", "position", "Position"),
            lane("value", "following_error", ("Following error", allowed), limit),
            lane("value", "force", "Force") if self._layout.mode != "kinematics" else None,
        ]
        return html(tag("div.lane.heading", tag("div.name", tag("h3", axis))), lanes)

    def diagram(self) -> Html:
        first = self._involved[:_MAX_INVOLVED]
        done = {*first, *self._loads, *(f"{axis}.{key}" for axis in self._axes for key in _AXIS_KEYS)}
        places = {device.name: k for k, device in enumerate(self._layout.devices)}
        names = sorted((name for name in self._curves if name not in done), key=lambda n: places.get(device_of(n), -1))
        changed = [name for name in names if self._curves[name].changes]
        binary = [name for name in changed if self._infos[name].type == "bool"]
        others = [name for name in changed if self._infos[name].type != "bool"]
        still = [name for name in names if not self._curves[name].changes]
        values = self._charts(others, "Numbers")
        return html(
            note(
                "As the controller wrote or read them, so with any force or fault. A binary signal is true where it is "
                "high and shaded. “In” is an input of the plant, and “out” an output."
            )
            if first or changed
            else note("No other signal changed." if self._axes else "No signal changed."),
            self._charts(first, "Of faults, alarms and checks"),
            self._charts(binary, "Binary signals"),
            tag("details", tag("summary", f"{counted(len(others), 'signal')} with numbers"), values)
            if len(others) > _PER_CHART // 2
            else values,
            self._still(still),
            self._thinning(),
        )

    def _charts(self, names: Sequence[str], title: str) -> Html:
        shown, rest = names[:MAX_LANES], names[MAX_LANES:]
        return html(
            (self._timeline.chart(map(self._lane, group), tag("h3", title)) for group in _groups(shown, _PER_CHART)),
            left_out(f"{len(rest):,} more changed, and are not drawn: ", ", ".join(rest)) if rest else None,
        )

    def _lane(self, name: str) -> Html:
        info, curve = self._infos[name], self._curves[name]
        label = tag("i", "in" if name in self._inputs else "out"), tag("code", name)
        alias = tag("small", self._aliases[name]) if name in self._aliases else None
        lanes: list[tuple[Content, Curve]] = [((label, alias), curve)]
        if name in self._at_device and name in self._involved:
            lanes.append(((tag("i"), tag("small", "the same at its device, behind the fault")), self._at_device[name]))
        if info.type == "bool":
            return html(binary_lane(self._timeline, *each) for each in lanes)
        return html(value_lane(self._timeline, "low", text, info, its) for text, its in lanes)

    def _still(self, names: Sequence[str]) -> Html | None:
        def value(name: str) -> str:
            info, first = self._infos[name], float(self._curves[name].values[0])
            return str(bool(first)).lower() if info.type == "bool" else f"{number(first)} {info.unit}"

        devices: dict[str, list[str]] = {}
        for name in names[:_MAX_STILL]:
            devices.setdefault(device_of(name), []).append(f"{name.rpartition('.')[2]} = {value(name)}")
        rows = ((tag("code", device), ", ".join(values)) for device, values in devices.items())
        more = left_out(f"and {len(names) - _MAX_STILL:,} more") if names[_MAX_STILL:] else None
        summary = tag("summary", f"{counted(len(names), 'signal')} never changed")
        return tag("details", summary, table(("Device", "Values"), rows), more) if names else None

    def _thinning(self) -> Html | None:
        if all(curve.grain == 1 for curve in (*self._curves.values(), *self._at_device.values())):
            return None
        return left_out(
            "A curve that is marked as thinned keeps its lowest, its highest and its last value in each such stretch "
            "of time. So every peak and every pulse shows, but not how many there were within one stretch, nor how "
            "long each was. The recording has every cycle."
        )


def _involved(story: Story, recording: Recording, falsified: Iterable[str]) -> list[str]:
    """The signals of failed checks, alarms, faults and forces. One that is stuck matters though it never changes."""
    failed = (text for check in story.checks if not check.passed for text in (*check.values, check.text))
    alarms = (alarm.event.message for alarm in story.alarms[:_MAX_INVOLVED])
    words = [word for text in (*failed, *alarms) for word in re.findall(r"[\w.]+", text)]
    words += [fault.target for fault in story.faults if fault.start is not None]
    words += [force.signal for force in story.forces]
    words += islice(falsified, _MAX_INVOLVED // 3)  # a faulty link falsifies all
    signals, targets = recording.store.signals, {fault.target for fault in story.faults if fault.start is not None}
    aliases: Mapping[str, str] = recording.layout.aliases
    named = [name for word in words if (name := aliases.get(word, word)) in signals]
    struck = [name for name, info in signals.items() if device_of(name) in targets and info.type == "bool"]
    return list(dict.fromkeys([*named, *struck]))


def _groups(names: Sequence[str], most: int) -> list[Sequence[str]]:
    """As few as may be, and equally long."""
    count = -(-len(names) // most)
    return [names[k * len(names) // count : (k + 1) * len(names) // count] for k in range(count)]
