"""A push button or a selector."""

from plantsim.devices.device import Rig
from plantsim.devices.sensors.binary import BinarySensor, BinarySensorSettings
from plantsim.scene.fields import setting
from plantsim.scene.model import DeviceSpec


class ButtonSettings(BinarySensorSettings):
    latching: bool = setting("Each press switches it over, and it stays so", False)
    pressed: bool = setting("A latching button is down at the start", False)


class Button(BinarySensor):
    """A push button. `press` is the operator's finger, and `closed` is the contact that the controller reads. It is
    normally open, as a start button is; `invert` makes it normally closed, as a stop button is.
    """

    settings_type = ButtonSettings
    example = """
        devices:
          - {name: start, type: button}
          - {name: stop, type: button, invert: true}
          - {name: automatic, type: button, latching: true, pressed: true}
    """

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: ButtonSettings) -> None:
        super().__init__(spec, rig, settings, "closed", "The contact")
        if settings.pressed and not settings.latching:
            raise self.error("pressed", "only a latching button stays down")
        self._latching, self._down, self._was_pressed = settings.latching, settings.pressed, False
        self._press = self.add_input("press", False, about="The operator's finger is on it")
        self._press.by_hand = True
        self.signal.set(self._down)

    def start_cycle(self) -> None:
        pressed = bool(self._press.value)
        self._down = self._down != (pressed and not self._was_pressed) if self._latching else pressed
        self._was_pressed = pressed
        self.signal.set(self._down)
