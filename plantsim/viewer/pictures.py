"""Screenshots and videos of a recording, or of a plant as it runs. OpenGL is loaded only when one is drawn."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Event as Flag

from PIL import Image

from cnc_bridge.errors import InputError
from plantsim.atomic import whole_file
from plantsim.snapshots.source import Source
from plantsim.viewer.display import find_surface, opengl
from plantsim.viewer.easel import Easel
from plantsim.viewer.options import ViewOptions
from plantsim.viewer.order import PictureOrder
from plantsim.viewer.stamp import stamped
from plantsim.viewer.video import check_video, video_file


@dataclass(frozen=True)
class Onlooker:
    """Whoever waits for the pictures."""

    stop: Flag
    progress: Callable[[float, str], None]
    tell: Callable[[str], None]
    warn: Callable[[str], None]


class Pictures:
    """Making one finds out whether this machine can draw them, so that no run is wasted."""

    def __init__(self, order: PictureOrder, options: ViewOptions) -> None:
        if order.screenshot and order.screenshot.suffix.lower() != ".png":
            raise InputError("a screenshot's name ends in .png", order.screenshot)
        if order.video:
            check_video(order.video, order.fps)
        self.order, self._options = order, options
        self._surface = find_surface(order.panels)

    def check_files(self) -> None:
        for path in filter(None, (self.order.screenshot, self.order.video)):
            _check_writable(path)

    def of_recording(self, replay: Source, onlooker: Onlooker) -> None:
        order, timeline = self.order, replay.timeline
        assert timeline
        moment = order.moment(timeline.end)
        film = order.film(timeline.end) if order.video else None
        with opengl(self._surface):
            if order.screenshot:
                timeline.seek(moment)
                self._screenshot(order.screenshot, replay, onlooker)
            if order.video and film:
                if order.end is not None and film.end < order.end:
                    onlooker.warn(f"the video ends with the run at {film.end:g} s, before --to {order.end:g}")
                timeline.seek(film.start)
                with self._filming(order.video, replay, film.speed, onlooker) as shoot:
                    for frame in range(film.frames):
                        if onlooker.stop.is_set():
                            raise InputError("not written, as it was interrupted", order.video)
                        timeline.seek(film.time(frame))
                        shoot(1)
                        onlooker.progress((frame + 1) / film.frames, f"drawing {film.frames:,} frames")
                length = f"{film.frames / film.fps:.1f} s"
                onlooker.tell(
                    f"wrote {order.video}: {film.start:g} to {film.end:g} s in {length}, at speed {film.speed:g}"
                )

    def of_running_plant(self, plant: Source, duration: float, onlooker: Onlooker) -> None:
        """As a watcher sees it for `duration` seconds of the wall clock. The screenshot is of the last moment."""
        order = self.order
        with opengl(self._surface):
            if order.video:
                frames, done = max(1, round(duration * order.fps)), 0
                with self._filming(order.video, plant, 1.0, onlooker) as shoot:
                    shoot(done := 1)  # before the clock starts, as the first takes longest
                    began = time.monotonic()
                    while done < frames and not plant.ended:
                        if onlooker.stop.wait(max(0.0, began + done / order.fps - time.monotonic())):
                            break
                        due = min(frames, max(done + 1, int((time.monotonic() - began) * order.fps) + 1))
                        shoot(due - done)
                        done = due
                        onlooker.progress(done / frames, "filming")
                    if done < frames and plant.ended:
                        shoot(1)
                        done += 1
                onlooker.tell(f"wrote {order.video}: {done / order.fps:.1f} s")
            else:
                onlooker.stop.wait(duration)
            if order.screenshot:
                self._screenshot(order.screenshot, plant, onlooker)

    def _screenshot(self, path: Path, source: Source, onlooker: Onlooker) -> None:
        with Easel(source, self._options, self.order.panels, still=True) as easel:
            snapshot, pixels = easel.draw()
            if not easel.followed:
                onlooker.warn(f"{self._options.follow} is not in the plant at {snapshot.elapsed:g} s")
        if source.stale:  # the file must say so itself, wherever it ends up
            pixels = stamped(pixels, snapshot.elapsed, 1.0, source.status)
        with whole_file(path) as file:
            Image.fromarray(pixels).save(file, "PNG")
        onlooker.tell(f"wrote {path}: the plant at {snapshot.elapsed:g} s")

    @contextmanager
    def _filming(self, path: Path, source: Source, speed: float, onlooker: Onlooker) -> Iterator[Callable[[int], None]]:
        """Gives a function that adds the source's present moment, so many times."""
        panels = self.order.panels
        with (
            Easel(source, self._options, panels, still=False) as easel,
            video_file(path, self._options.size, self.order.fps) as add,
        ):

            def shoot(times: int) -> None:
                snapshot, pixels = easel.draw()
                frame = pixels if panels else stamped(pixels, snapshot.elapsed, speed, source.status)
                for _ in range(times):
                    add(frame)

            yield shoot
            if not easel.followed:
                onlooker.warn(f"{self._options.follow} is in no frame of the video")


def _check_writable(path: Path) -> None:
    try:
        if path.is_dir():
            raise InputError("this is a folder, not a file", path)
        tempfile.TemporaryFile(dir=path.parent).close()
    except (OSError, ValueError) as error:
        raise InputError(f"cannot be written: {getattr(error, 'strerror', None) or error}", path) from None
