"""Which pictures are wanted, and of which moments. Nothing here needs OpenGL."""

from dataclasses import dataclass
from itertools import count
from math import ceil, inf
from pathlib import Path

from cnc_bridge.errors import InputError

QUALITIES = ("fast", "good", "best")
MAX_FPS = 120
MAX_FRAMES = 1_000_000
USUAL_DURATION = 10.0  # s that are filmed of a plant with no end in sight
USUAL_LENGTH = 30.0  # s that a video lasts at most, unless its speed is given

_EXACT = 1e-9  # s


@dataclass(frozen=True)
class Film:
    """The last frame shows `end`, even if that comes before its turn."""

    start: float
    end: float
    speed: float
    fps: int

    @property
    def frames(self) -> int:
        return ceil((self.end - self.start) * self.fps / self.speed - 1e-6) + 1

    def time(self, frame: int) -> float:
        return min(round(self.start + frame * self.speed / self.fps, 9), self.end)


@dataclass(frozen=True)
class PictureOrder:
    """Times are simulated seconds since the run began; None leaves the choice to us."""

    screenshot: Path | None = None
    video: Path | None = None
    at: float | None = None
    start: float = 0.0
    end: float | None = None
    fps: int = 25
    speed: float | None = None
    panels: bool = False
    quality: str | None = None

    def __post_init__(self) -> None:
        if self.end is not None and self.end <= self.start:
            raise InputError(f"--to must be later than --from, which is {self.start:g} s")

    def check(self, longest: float) -> None:
        """Refuse times that a run of at most this length will never reach."""
        within("--at", self.at or 0.0, longest)
        within("--from", self.start, longest)

    def film(self, length: float) -> Film:
        start, end = within("--from", self.start, length), min(length, self.end or length)
        film = Film(start, end, self.speed or _round_speed((end - start) / USUAL_LENGTH), self.fps)
        if film.frames > MAX_FRAMES:
            raise InputError(
                f"the video would have {film.frames:,} frames, and the limit is {MAX_FRAMES:,}; "
                "raise --speed, or cut it with --from and --to"
            )
        return film


def within(flag: str, time: float, length: float) -> float:
    """Infinity stands for the end."""
    if length + _EXACT < time < inf:
        raise InputError(f"{flag} {time:g} is after the end, which is at {length:g} s")
    return min(time, length)


def _round_speed(least: float) -> float:
    return next(speed for power in count() for step in (1, 2, 5) if (speed := step * 10.0**power) >= least - _EXACT)
