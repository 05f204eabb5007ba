"""The signals that the CNC of a drill-saw line needs, which depend on the units that the line has."""

from cnc_bridge.emulator.line_data import LineData

WAYS = ("infeed", "saw_way", "outfeed")
DRILLS = ("drill_v", "drill_u", "drill_o")
TOOLS = (*DRILLS, "saw")
CLAMPS = ("gripper", "vise", "hold_down")
GUARDS = {"emergency_stop": "the emergency stop has been pressed", "guard_door": "the guard door has been opened"}


def signals(devices: tuple[str, ...], *keys: str) -> list[str]:
    return [f"{device}.{key}" for device in devices for key in keys]


class Wiring:
    def __init__(self, line: LineData) -> None:
        def used(**devices: bool) -> tuple[str, ...]:
            return tuple(name for name, present in devices.items() if present)

        slides = ("cross", "feed", "x") if line.has_x_axes else ("cross", "feed")
        self.axes = (
            *("gripper_x", "gripper_y", "datum", "saw_mitre", "saw_feed"),
            *(f"{drill}_{slide}" for drill in DRILLS for slide in slides),
        )
        self.lifts = used(infeed_transfer=line.infeed_transfer, outfeed_transfer=line.outfeed_transfer)
        self.strokes = used(queue_stop=line.infeed_transfer, pusher=line.pusher)
        self.probes = used(drill_v_probe=line.probing, drill_o_probe=line.probing)
        chains = (*self.lifts, *used(queue=line.infeed_transfer))
        self.conveyors = (*WAYS, *chains)
        self.source = "store" if line.infeed_transfer else "source"
        self.guards = tuple(GUARDS) if line.guarded else ()
        self.contact = "emergency_stop.press" if line.guarded and line.supervised else None  # see `stopping.Stop`
        self.resets = signals((*self.axes, *CLAMPS, *self.lifts, *self.strokes), "reset") if line.guarded else []
        mills = DRILLS if line.has_x_axes else ()
        cranes = used(short_sink=True, long_sink=not line.outfeed_transfer)
        gauges = used(queue_front=line.infeed_transfer, queue_back=line.infeed_transfer)
        self.requests = (f"{self.source}.request", *signals(cranes, "take"))
        self.measured = (*CLAMPS, *self.strokes) if line.supervised else ()  # no axes, but their position is read
        # Not `runout`, whose ray passes through rows of holes.
        self.steady = (
            *("entry.blocked", "gripper_switch.pressed"),
            *(("queue_occupied.blocked", "infeed_seated.pressed") if line.infeed_transfer else ()),
            *signals(self.probes, "touched"),
            *signals(CLAMPS, "holding", "open", "released"),
            *signals(TOOLS, "at_speed"),
            *signals(self.lifts, "up", "down"),
            *signals(self.strokes, "extended", "retracted"),
        )
        supervised = (
            *signals(self.measured, "position"),
            *signals(CLAMPS, "force"),
            *signals(TOOLS, "cutting"),
            *signals(used(entry=line.measuring), "fall_position"),
        )

        self.reads = (
            *("plant.alarm", "entry.blocked", "gripper_switch.pressed", f"{self.source}.done"),
            *("saw.at_speed", "saw.cuts"),
            *signals(self.axes, "position"),
            *signals(self.conveyors, "running"),
            *signals(DRILLS, "at_speed", "tool_diameter"),
            *signals(CLAMPS, "holding", "empty", "open", "released"),
            *signals(cranes, "occupied", "count"),
            *signals(mills, "tool_is_mill"),
            *signals((*self.probes, *used(entry=line.measuring)), "rises", "rise_position"),
            *signals(self.probes, "touched"),
            *signals((*chains, *(WAYS if line.outfeed_transfer or line.supervised else ())), "velocity"),
            *signals(self.lifts, "up", "down"),
            *signals(self.strokes, "extended", "retracted"),
            *signals(used(queue_occupied=line.infeed_transfer, runout=line.outfeed_transfer), "blocked"),
            *signals(gauges, "distance", "valid"),
            *(("store.remaining", "infeed_seated.pressed") if line.infeed_transfer else ()),
            *signals(used(short_bay=line.pusher, long_bay=line.outfeed_transfer), "count"),
            *signals(self.guards, "ok"),
            *(supervised if line.supervised else ()),
        )
        self.writes = (
            *(f"{self.source}.request", "saw.run"),
            *signals(self.axes, "setpoint", "enable"),
            *signals(self.conveyors, "run", "speed"),
            *signals(DRILLS, "run", "diameter"),
            *signals(CLAMPS, "close", "opening", "pressure"),
            *signals(cranes, "take"),
            *signals(mills, "mill"),
            *signals(self.probes, "deploy"),
            *signals(self.lifts, "lift"),
            *signals(self.strokes, "extend"),
            *self.resets,
            *([self.contact] if self.contact else []),
        )
