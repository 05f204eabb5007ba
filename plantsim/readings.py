"""What can be read from a simulation: its clocks, signals and parts."""

from collections.abc import Mapping, Sequence

from cnc_bridge.plant import SignalInfo, Value
from plantsim.devices.device import Rig
from plantsim.devices.names import Names
from plantsim.devices.whereabouts import PartState, frame_to_world, part_states
from plantsim.geometry.transform import Transform
from plantsim.scene.model import Scene


class Readings:
    """A base of `Simulation`, which builds these attributes."""

    scene: Scene
    rig: Rig
    _names: Names
    _earlier_steps: int  # before the latest reset

    @property
    def cycle(self) -> float:
        return self.scene.cycle

    @property
    def time(self) -> float:
        return self.rig.time

    @property
    def elapsed(self) -> float:
        """As `time`, but it runs on through a reset."""
        return round((self._earlier_steps + self.rig.steps) * self.rig.dt, 9)

    @property
    def inputs(self) -> Sequence[SignalInfo]:
        return self.rig.board.input_list

    @property
    def outputs(self) -> Sequence[SignalInfo]:
        return self.rig.board.output_list

    @property
    def aliases(self) -> Mapping[str, str]:
        return self._names.aliases

    @property
    def meanings(self) -> Mapping[str, str]:
        """What each signal stands for, by `device.signal`, as in the device reference. It may be empty."""
        return {name: about for name, (_, about) in self.rig.board.about.items()}

    @property
    def values(self) -> Mapping[str, Value]:
        """The present value of every input and output, by `device.signal`."""
        return self.rig.board.values

    @property
    def written(self) -> Sequence[str]:
        """A growing log of the signals that may have changed. A new list means that any may have."""
        return self.rig.board.written

    @property
    def parts(self) -> list[PartState]:
        """Those that have left at a sink, then those in the plant."""
        return part_states(self.rig)

    def world_pose(self, name: str) -> Transform:
        """The present 4 x 4 pose of a node or a part."""
        return frame_to_world(self.rig, name)
