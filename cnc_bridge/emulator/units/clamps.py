"""Jaws."""

from cnc_bridge.emulator.motion import Positioner
from cnc_bridge.emulator.plc import Io, Sequence, SequenceError, together

_RELEASE = 15.0  # mm that a jaw backs off between two stops
_JAW_SECONDS = 15.0
_CAUSE = "the jaw is slow or jammed, or its switch has failed"


class Clamp:
    def __init__(self, io: Io, name: str) -> None:
        self._io, self._name = io, name

    def close(self) -> Sequence:
        io, name = self._io, self._name
        io[f"{name}.close"] = True
        what = f"{name} to close ({name}.holding)"
        yield from io.wait(lambda: io[f"{name}.holding"] or io[f"{name}.empty"], _JAW_SECONDS, what, _CAUSE)
        if not io[f"{name}.holding"]:
            raise SequenceError(
                "no_part", f"{name} closed on nothing ({name}.empty): the bar is not where it should be"
            )

    def release(self, further: float = 0.0) -> Sequence:
        return self._open(_RELEASE + further, "released")

    def open(self) -> Sequence:
        return self._open(0.0, "open")

    def _open(self, opening: float, answer: str) -> Sequence:
        self._io[f"{self._name}.close"] = False
        self._io[f"{self._name}.opening"] = opening
        yield from self._io.wait_for(f"{self._name}.{answer}", _JAW_SECONDS, f"{self._name} to open", _CAUSE)


class Vise:
    """A datum jaw that comes up to y = 0, and a jaw that presses the bar against it."""

    def __init__(self, io: Io) -> None:
        self._datum, self._jaw = Positioner(io, "datum"), Clamp(io, "vise")

    def close(self) -> Sequence:
        yield from self._datum.move(0.0)
        yield from self._jaw.close()

    def release(self) -> Sequence:
        yield from self._jaw.release()
        yield from self._datum.move(-_RELEASE)

    def open(self) -> Sequence:
        yield from together(self._jaw.open(), self._datum.move(self._datum.home))
