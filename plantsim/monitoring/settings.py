"""What `serve` is told about MQTT."""

from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from cnc_bridge.adapters.adapter import Adapter
from cnc_bridge.adapters.mqtt.broker import Broker
from cnc_bridge.errors import InputError, unknown_name
from cnc_bridge.plant import Plant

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
        inputs = {signal.name: signal.name for signal in plant.inputs}
        inputs |= {alias: name for alias, name in plant.aliases.items() if name in inputs}
        writable: set[str] = set()
        for pattern in self.write:
            matches = [inputs[name] for name in inputs if name == pattern or fnmatchcase(name, pattern)]
            if not matches:
                raise InputError(f"--mqtt-write: {unknown_name('input', pattern, inputs)}")
            writable.update(matches)
        return replace(self, writable=tuple(sorted(writable)))
