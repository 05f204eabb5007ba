"""A signal lamp."""

from typing import Annotated, Literal

from plantsim.devices.device import Device, Rig
from plantsim.scene.fields import Lower, NodeName, Point, Positive, Settings, Size, setting
from plantsim.scene.model import DeviceSpec

_COLORS = {"white": "#f4f4ec", "green": "#22c552", "yellow": "#ffc400", "red": "#ef2b2b", "blue": "#2b7bff"}


class LampSettings(Settings):
    color: Annotated[Literal["white", "green", "yellow", "red", "blue"], Lower] = setting(
        "`white`, `green`, `yellow`, `red` or `blue`. It changes no signal", "white"
    )
    period: Positive = setting("Of one blink, light and dark together; at least two cycles", 1.0, unit="s")
    node: NodeName | None = setting("The node that it is mounted on", None)
    at: Point = setting("Its centre. With this or `node`, the viewer draws it", (0.0, 0.0, 0.0), unit="length")
    radius: Size = setting("As it is drawn", 0.03, unit="length")


class Lamp(Device):
    """A signal lamp, or one tier of a stack light. It goes dark when the controller goes."""

    settings_type = LampSettings
    example = """
        devices:
          - {name: fault, type: lamp, color: red, period: 0.5}
    """

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: LampSettings) -> None:
        super().__init__(spec, rig)
        if "period" in settings.model_fields_set and settings.period < 2 * rig.cycle - 1e-9:
            raise self.error("period", f"a blink takes at least two cycles, which is {2 * rig.cycle:g} s")
        self._half_period = max(settings.period / 2 / rig.cycle, 1.0)  # cycles
        self._blinked = 0  # cycles
        self._on = self.add_input("on", False, about="The lamp has power")
        self._blink = self.add_input("blink", False, about="While `on`, it blinks, starting with the light half")
        self._lit = self.add_output("lit", False, about="What the operator sees")
        if settings.model_fields_set & {"node", "at"}:
            mount, color = self.mount(settings.node), _COLORS[settings.color]
            self.show("lamp", mount, settings.at, settings.at, radius=settings.radius, active="lit", color=color)

    def end_cycle(self) -> bool:
        blinking = bool(self._on.value and self._blink.value)
        dark_half = blinking and int(self._blinked / self._half_period + 1e-9) % 2 == 1
        self._blinked = self._blinked + 1 if blinking else 0
        self._lit.set(bool(self._on.value) and not dark_half)
        return blinking

    def halt(self) -> None:
        self._on.put(False)
        self.wake()
