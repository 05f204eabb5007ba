"""What `serve` is told about MQTT."""

from dataclasses import dataclass, replace

from cnc_bridge.adapters.adapter import Adapter
from cnc_bridge.adapters.mqtt.broker import Broker
from cnc_bridge.errors import InputError
from cnc_bridge.plant import Plant
from cnc_bridge.protocol import BridgeError
from cnc_bridge.signals import SignalTable

RATES = (0.01, 30.0)  # a second; the plant tells a watcher no more often


@dataclass(frozen=True)
class Mqtt(Adapter):
    name = "mqtt"
    module = "plantsim.monitoring.relay"
    needs = ("aiomqtt",)

    broker: Broker
    rate: float = 10.0  # messages a second on each signal's topic, at most
    view: bool = True
    write: tuple[str, ...] = ()  # patterns of the inputs that may be written
    writable: tuple[str, ...] = ()  # those inputs, once prepared

    def prepare(self, plant: Plant) -> "Mqtt":
        if not RATES[0] <= self.rate <= RATES[1]:
            raise InputError(f"--mqtt-rate is from {RATES[0]:g} to {RATES[1]:g} a second, not {self.rate:g}")
        try:
            writable = SignalTable(plant.inputs, plant.outputs, plant.aliases).matching_inputs(list(self.write))
        except BridgeError as error:
            raise InputError(f"--mqtt-write: {error.message}") from None
        return replace(self, writable=tuple(writable))
