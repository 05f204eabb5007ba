"""How well a plant has kept its own clock."""

from dataclasses import dataclass

from cnc_bridge.wording import counted


@dataclass(frozen=True)
class Timing:
    """Counted from the start of the server, through resets and controllers."""

    cycles: int = 0  # that fell due, skipped ones included
    overruns: int = 0  # cycles that ended after the next one was due, or were skipped
    skipped: int = 0
    worst_lateness_s: float = 0.0  # by which a cycle ended after the next one was due
    watchdog_stops: int = 0

    @property
    def summary(self) -> str:
        share = f" ({self.overruns / self.cycles:.3%})" if self.overruns and self.cycles else ""
        parts = [f"{self.overruns} of {self.cycles} cycles overran{share}"]
        if self.overruns:
            parts.append(f"the worst by {self.worst_lateness_s * 1000:.1f} ms")
        if self.skipped:
            parts.append(f"{self.skipped} skipped")
        if self.watchdog_stops:
            parts.append(counted(self.watchdog_stops, "watchdog stop"))
        return ", ".join(parts)
