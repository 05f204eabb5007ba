"""Draws a source's present moment unseen, with or without the panels. It needs a current OpenGL context."""

from contextlib import ExitStack, closing
from typing import Self

from plantsim.snapshots.snapshot import Snapshot
from plantsim.snapshots.source import Source
from plantsim.viewer.marks.devices import SENSOR_LEGEND
from plantsim.viewer.opening import opening
from plantsim.viewer.options import ViewOptions
from plantsim.viewer.stamp import with_legend
from plantsim.viewer.video import Pixels


class Easel:
    def __init__(
        self, source: Source, options: ViewOptions, panels: bool, quality: str | None, moving: bool = False
    ) -> None:
        """With no `quality`, it takes one that suits a video on this machine."""
        from plantsim.viewer.drawing import Canvas, Quality, Renderer

        self._source, self._options = source, options
        self._contacts = "contacts" in options.overlays
        self.followed = options.follow is None  # whether what the camera follows has been there
        self._desk = None
        with ExitStack() as self._exits:
            self._canvas = self._exits.enter_context(closing(Canvas(options.size)))
            if panels:
                from plantsim.viewer.window.desk import Desk

                self._desk = self._exits.enter_context(closing(Desk(source, options, moving=moving)))
                self._renderer = self._desk.renderer
            else:
                self._renderer = self._exits.enter_context(closing(Renderer(source.layout, moving)))
                first = source.snapshot(self._contacts)
                self._camera, self._appearance = opening(self._renderer.stage, first, options)
            self._exits = self._exits.pop_all()
        self._quality = Quality(quality or ("fast" if self._renderer.software else "good"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def draw(self) -> tuple[Snapshot, Pixels]:
        size, follow = self._options.size, self._options.follow
        self._canvas.bind()
        if self._desk:
            self._desk.draw(size, self._quality)
            snapshot = self._desk.state.snapshot
        else:
            snapshot = self._source.snapshot(self._contacts)
            self._appearance.admit(snapshot.parts.keys() - self._appearance.hidden)
            self._renderer.draw(snapshot, self._camera, self._appearance, (0, 0, *size), self._quality)
        self.followed = self.followed or (follow is not None and self._renderer.stage.has(follow))
        pixels, legend = self._canvas.pixels(), self._renderer.legend()
        if not self._desk and any(text not in SENSOR_LEGEND for _, text in legend):
            pixels = with_legend(pixels, legend)
        return snapshot, pixels
