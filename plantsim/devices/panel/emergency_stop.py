"""A mushroom button with its safety relay."""

from plantsim.devices.device import Rig
from plantsim.devices.panel.interlock import Interlock, InterlockSettings
from plantsim.scene.model import DeviceSpec


class EmergencyStop(Interlock):
    """A mushroom button with its safety relay. `press` is the operator's hand, and the outputs are what a safety PLC
    sees. Both are true while all is well, as normally closed contacts are.

    From the cycle after `ok` has dropped, the devices in `stops` brake and ignore their commands, whatever the
    controller does. They do not start again by themselves when `ok` returns: each needs a fresh command, as its own
    section says. A `source`, a `sink` and a `magnet` work on. Pressing the button is no alarm. The two channels of a
    real circuit, and faults between them, are not modelled.
    """

    settings_type = InterlockSettings
    example = """
        nodes:
          - {name: ram, mass: 50, joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 1500], max_force: 5000}}
        devices:
          - {name: x, type: axis, joint: ram}
          - {name: estop, type: emergency_stop, stops: x}
    """

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: InterlockSettings) -> None:
        super().__init__(spec, rig, settings)
        self._press = self.add_input("press", False, about="The mushroom is down. False is twisting it free")
        self._press.by_hand = True
        self._closed = self.add_output("closed", True, about="The button's contact: false while it is down")
        self.add_relay(True, "The relay: false from a press until the button is free and `reset` has risen")

    def end_cycle(self) -> bool:
        self._closed.set(not self._press.value)
        self.switch_relay(not self._press.value)
        return False
