"""The HAL file."""

from collections import Counter
from math import ceil, isfinite

from cnc_bridge.adapters.linuxcnc.config.machine import Drive, Switch
from cnc_bridge.adapters.linuxcnc.config.netlist import Netlist
from cnc_bridge.adapters.linuxcnc.config.plan import LATCH_SHARE, MAX_WIRED, Plan
from cnc_bridge.adapters.linuxcnc.names import COMPONENT

_SAMPLER_PINS = 20
_HOLD_FROM, _HOLD_PROBING_FROM = 0.5, 0.05  # s behind, from which the feed is held
_MESSAGES = {
    "say-link": "plantsim: the plant is lost or late or has refused an input. The log says which",
    "say-alarm": "plantsim: the plant has raised an alarm. The log says which",
    "say-silent": "plantsim: the plant does not answer",
    "say-late": "plantsim: the plant is too far behind for exact homing",
}


def hal_text(plan: Plan) -> str:
    return _HalFile(plan).text()


class _HalFile:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._hal = plan, Netlist()
        self._nets: dict[str, str] = {}  # of the plant's outputs and inputs that have one
        self._types = {signal.name: signal.type for signal in (*plan.machine.inputs, *plan.machine.outputs)}
        self._wired: list[str] = []

    def text(self) -> str:
        hal, plan = self._hal, self._plan
        hal.call("motion-command-handler")
        self._power()
        self._ports()
        self._probe()
        self._feed_hold()
        self._emergency_stop(self._unhoming())
        for number, drive in enumerate(plan.joints.values()):
            self._joint(number, drive)
        if not plan.joints:
            hal.section("LinuxCNC needs a joint, and the plant has no axis for one.")
            hal.net("idle-joint", "joint.0.motor-pos-cmd", "joint.0.motor-pos-fb")
        for number, tool in enumerate(plan.spindles):
            self._spindle(number, tool)
        hal.section("M6 changes no tool of the plant's.")
        hal.net("tool-prepare", "iocontrol.0.tool-prepare", "iocontrol.0.tool-prepared")
        hal.net("tool-change", "iocontrol.0.tool-change", "iocontrol.0.tool-changed")
        hal.section("The component links the samplers' pins to whichever of its inputs are wired.")
        hal.call("motion-controller")
        channels = self._channels()
        for channel in range(len(channels)):
            hal.call(f"sampler.{channel}")
        return hal.text(self._head(channels))

    def _head(self, channels: list[str]) -> list[str]:
        plan = self._plan
        digital, analog = (max(len(plan.ports[f"{kind}OUT"]), len(plan.ports[f"{kind}IN"]), 4) for kind in "DA")
        depth = ceil((plan.max_lag + 1) * 1e9 / plan.servo_period)
        return [
            "# Written by `plantsim linuxcnc`. wiring.txt sums it up, and custom.hal is the place for additions.",
            "loadrt [KINS]KINEMATICS",
            "loadrt [EMCMOT]EMCMOT servo_period_nsec=[EMCMOT]SERVO_PERIOD num_joints=[KINS]JOINTS "
            f"num_spindles=[TRAJ]SPINDLES num_dio={digital} num_aio={analog}",
            f"loadrt sampler depth={','.join([str(depth)] * len(channels))} cfg={','.join(channels)}",
            f"loadusr -Wn {COMPONENT} plantsim-hal --host [PLANTSIM]HOST --port [PLANTSIM]PORT "
            "--servo-period [EMCMOT]SERVO_PERIOD --max-lag [PLANTSIM]MAX_LAG",
            "loadrt watchdog num_inputs=1",
            f'loadrt message names={",".join(_MESSAGES)} messages="{",".join(_MESSAGES.values())}"',
            "loadrt select8",
        ]

    def _channels(self) -> list[str]:
        """A pin for each input that is wired, and for as many of the others as fit."""
        spare = [signal.name for signal in self._plan.machine.inputs if signal.name not in self._wired]
        count = Counter(self._types[name] for name in [*self._wired, *spare][: MAX_WIRED - 1])
        letters = "f" * count["float"] + "s" * count["int"] + "b" * (count["bool"] + 1)
        return [letters[start : start + _SAMPLER_PINS] for start in range(0, len(letters), _SAMPLER_PINS)]

    def _pin(self, signal: str) -> str:
        return f"{COMPONENT}.{self._plan.names[signal]}"

    def _net(self, signal: str) -> str:
        return f"plant:{self._plan.names[signal]}"

    def _read(self, signal: str) -> str:
        if signal not in self._nets:
            self._nets[signal] = self._hal.net(self._net(signal), self._pin(signal))
        return self._nets[signal]

    def _write(self, net: str, signal: str) -> None:
        self._hal.feed(net, self._pin(signal))
        self._nets[signal] = net
        self._wired.append(signal)

    def _actuated(self, switch: Switch) -> str:
        net = self._read(switch.signal)
        return self._hal.block("not", in_=net) if switch.inverted else net

    def _scaled(self, net: str, gain: float) -> str:
        return net if gain == 1 else self._hal.block("scale", in_=net, gain=gain)

    def _power(self) -> None:
        hal, plan = self._hal, self._plan
        hal.section("Switching the machine on enables the drives, and clears their faults.")
        hal.net("machine-on", "joint.0.amp-enable-out")
        for signal in plan.on_power:
            self._write("machine-on", signal)
        for drive in (*plan.joints.values(), *plan.positioners):
            if drive.interpolated == (drive in plan.positioners):
                hal.line(f"setp {self._pin(f'{drive.name}.profile')} {int(drive.interpolated)}")

    def _ports(self) -> None:
        hal, plan = self._hal, self._plan
        hal.section("M62 to M65. What makes something run is cut off while the machine is off.")
        for number, signal in enumerate(plan.ports["DOUT"]):
            net = hal.net(self._net(signal), f"motion.digital-out-{number:02}")
            if signal not in plan.arming:
                self._write(hal.gate("and2", [net, "machine-on"]) if signal.endswith(".run") else net, signal)
        hal.section("M67 and M68")
        for number, signal in enumerate(plan.ports["AOUT"]):
            net = hal.net(self._net(signal), f"motion.analog-out-{number:02}")
            self._write(hal.block("conv_float_s32", in_=net) if self._types[signal] == "int" else net, signal)
        hal.section("M66 P. An axis's `arrived` goes false with a new target at once, which `in_position` cannot.")
        for number, signal in enumerate(plan.ports["DIN"]):
            if drive := plan.arrivals.get(signal):
                target, position = (self._read(f"{drive.name}.{key}") for key in ("setpoint", "position"))
                net = hal.block("near", self._net(signal), in1=target, in2=position, difference=drive.window)
            else:
                net = self._read(signal)
            hal.feed(net, f"motion.digital-in-{number:02}")
        hal.section("M66 E")
        for number, signal in enumerate(plan.ports["AIN"]):
            net = self._read(signal)
            net = hal.block("conv_s32_float", in_=net) if self._types[signal] == "int" else net
            hal.feed(net, f"motion.analog-in-{number:02}")

    def _emergency_stop(self, further: list[str]) -> None:
        hal, plan = self._hal, self._plan
        hal.section("The emergency stop. Each of its causes stays until it is reset.")
        hal.net("estop-reset", "iocontrol.0.user-request-enable", f"{COMPONENT}.reset")
        for signal in plan.on_reset:
            self._write("estop-reset", signal)
        hal.feed(hal.block("not", in_="estop-reset"), "watchdog.enable-in")
        hal.net("heartbeat", f"{COMPONENT}.heartbeat", "watchdog.input-0")
        hal.line("setp watchdog.timeout-0 [PLANTSIM]WATCHDOG")
        hal.call("watchdog.set-timeouts")
        hal.call("watchdog.process")
        chain = [
            hal.net("estop-button-ok", "iocontrol.0.user-enable-out"),
            hal.net("link-ok", f"{COMPONENT}.ok"),
            hal.block("not", "no-alarm", in_=hal.net("plant-alarm", f"{COMPONENT}.alarm")),
            hal.net("watchdog-ok", "watchdog.ok-out"),
            hal.block("not", "homing-in-time", in_=hal.gate("and2", ["homing", self._behind(plan.choices.watchdog)])),
        ]
        for message, net in zip(_MESSAGES, chain[1:], strict=True):
            cause = hal.gate("and2", [hal.block("not", in_=net), "machine-on"])
            hal.feed(cause, f"{message}.trigger")
            hal.call(message)
        all_ok = hal.gate("and2", chain + further + [self._read(f"{guard}.ok") for guard in plan.machine.guards])
        hal.feed(all_ok, "iocontrol.0.emc-enable-in motion.enable")

    def _unhoming(self) -> list[str]:
        """Returns nets that are false until it is done."""
        hal, done = self._hal, []
        hal.section("A plant that was lost may have been started anew, with encoders that count from elsewhere.")
        lost = hal.block("not", in_=hal.gate("or2", [hal.net("connected", f"{COMPONENT}.connected"), "machine-on"]))
        for number, drive in enumerate(self._plan.joints.values()):
            if drive.home:
                homed = hal.net(f"j{number}-homed", f"joint.{number}.homed")
                due = hal.block("flipflop", set=hal.gate("and2", [lost, homed]), reset=hal.block("not", in_=homed))
                hal.feed(due, f"halui.joint.{number}.unhome")
                done.append(hal.block("not", in_=due))
        return done

    def _feed_hold(self) -> None:
        hal, cycle = self._hal, self._plan.machine.cycle
        hal.section(
            "While the plant is behind, the feed is held: soon in probing, which must not run far past an edge."
        )
        hal.block("conv_s32_float", "backlog", in_=hal.net("backlog-periods", "sampler.0.curr-depth"))
        probing = hal.gate("and2", ["probing", self._behind(cycle + _HOLD_PROBING_FROM)])
        hold = hal.gate("or2", [probing, self._behind(cycle + _HOLD_FROM, until=cycle + _HOLD_PROBING_FROM)])
        hal.feed(hold, f"motion.feed-inhibit {COMPONENT}.catch-up")

    def _behind(self, seconds: float, until: float | None = None) -> str:
        on, off = (round(time * 1e9 / self._plan.servo_period) for time in (seconds, until or seconds))
        return self._hal.block("comp", in0=(on + off) / 2, in1="backlog", hyst=on - off)

    def _probe(self) -> None:
        hal, plan = self._hal, self._plan
        hal.section("G38. A sensor that is no touch probe counts while its digital output `probe` is on.")
        hal.net("motion-type", "motion.motion-type", "select8.0.sel")
        hal.call("select8.0")
        hal.net("probing", "select8.0.out5")
        homing = [hal.net(f"j{number}-homing", f"joint.{number}.homing") for number in range(len(plan.joints) or 1)]
        hal.block("or2", "homing", in0=hal.gate("or2", homing))
        arming = {switch: [self._net(signal)] for signal, switch in plan.arming.items()}
        if nets := [hal.gate("and2", [self._actuated(each), *arming.get(each, [])]) for each in plan.probes]:
            hal.feed(hal.gate("or2", nets), "motion.probe-input")

    def _joint(self, number: int, drive: Drive) -> None:
        hal, joint = self._hal, f"joint.{number}"
        hal.section(
            f"Joint {number}. The plant answers late, so its feedback is the command plus the plant's deviation.",
            "While it homes or probes, that is drawn towards the plant's position, which goes with the switch's edge.",
            "While the machine is off, it is that position.",
        )
        switches = {"home": drive.home and drive.home.switch, "neg-lim": drive.low_switch, "pos-lim": drive.high_switch}
        for kind, switch in switches.items():
            if switch:
                hal.feed(self._actuated(switch), f"{joint}.{kind}-sw-in")
        command = hal.net(f"j{number}-command", f"{joint}.motor-pos-cmd")
        scale = self._plan.machine.joint_scale(drive)
        self._write(self._scaled(command, 1 / scale), f"{drive.name}.setpoint")
        position, deviation = (
            self._scaled(self._read(f"{drive.name}.{key}"), scale) for key in ("position", "deviation")
        )
        moving = hal.block("sum2", f"j{number}-moving", in0=command, in1=deviation)
        slack = round(LATCH_SHARE * drive.following_error, 9)
        delay = hal.block("limit1", in_=hal.block("sum2", in0=position, in1=moving, gain1=-1), min=-slack, max=slack)
        latching = hal.block("sum2", f"j{number}-latching", in0=moving, in1=delay)
        # An axis that rests on its end stop may read a hair beyond it, which must not become its command.
        ends = {key: end for key, end in zip(("min", "max"), drive.limits, strict=True) if isfinite(end)}
        off = hal.block("limit1", f"j{number}-off", in_=position, **ends)
        seeking = hal.gate("or2", ["probing", f"j{number}-homing"])
        feedback = hal.block("mux4", in0=off, in1=moving, in2=off, in3=latching, sel0="machine-on", sel1=seeking)
        hal.feed(feedback, f"{joint}.motor-pos-fb")

    def _spindle(self, number: int, tool: str) -> None:
        hal = self._hal
        hal.section(f"Spindle {number}. Feed moves wait for all spindles, so one that is off counts as at speed.")
        on = hal.net(f"spindle{number}-on", f"spindle.{number}.on")
        self._write(on, f"{tool}.run")
        ready = hal.gate("or2", [self._read(f"{tool}.at_speed"), hal.block("not", in_=on)])
        hal.feed(ready, f"spindle.{number}.at-speed")
