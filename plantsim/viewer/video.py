"""Writes frames as a video, in the format that the file's suffix names."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cnc_bridge.errors import InputError
from plantsim.atomic import whole_file

if TYPE_CHECKING:
    from av import VideoFrame

Pixels = NDArray[np.uint8]  # rows from the top, each pixel red, green and blue

_BT709 = 1  # FFmpeg's number for its matrix, primaries and transfer
_LIMITED_RANGE = 1


@dataclass(frozen=True)
class _Format:
    container: str
    codec: str
    pixels: str = "yuv420p"
    codec_options: Mapping[str, str] = field(default_factory=dict)


_X264 = {"crf": "20", "preset": "veryfast"}
_VP9 = {"crf": "30", "b": "0", "deadline": "realtime", "cpu-used": "6", "row-mt": "1"}
_FORMATS = {
    ".mp4": _Format("mp4", "libx264", codec_options=_X264),
    ".mov": _Format("mov", "libx264", codec_options=_X264),
    ".mkv": _Format("matroska", "libx264", codec_options=_X264),
    ".avi": _Format("avi", "libx264", codec_options={**_X264, "bf": "0"}),  # AVI cannot time reordered frames
    ".webm": _Format("webm", "libvpx-vp9", codec_options=_VP9),
    ".gif": _Format("gif", "gif", "pal8"),
}
_GIF_FPS = 50  # its delays are hundredths of a second, and browsers slow down those of less than two


def check_video(path: Path, fps: int) -> None:
    """Refuse what `video_file` would, before any work is done."""
    if (form := _FORMATS.get(path.suffix.lower())) is None:
        raise InputError(f"a video's name ends in one of {', '.join(_FORMATS)}", path)
    if form.codec == "gif" and fps > _GIF_FPS:
        raise InputError(f"a GIF has at most {_GIF_FPS} frames a second", path)
    try:
        import av
    except ImportError:
        raise InputError("a video needs the Python package av; run: pip install av") from None
    if form.codec not in av.codecs_available:
        raise InputError(f"this build of PyAV lacks {form.codec}; choose another format, or install its wheel", path)


@contextmanager
def video_file(path: Path, size: tuple[int, int], fps: int) -> Iterator[Callable[[Pixels], None]]:
    """Gives a function that adds a frame. The file appears when the block ends well.

    H.264 and VP9 keep colour for two by two pixels, so an odd size gets its last row or column twice.
    """
    check_video(path, fps)
    import av

    form = _FORMATS[path.suffix.lower()]
    with whole_file(path) as file:
        container = av.open(file, "w", format=form.container)
        try:
            stream: Any = container.add_stream(form.codec, rate=fps, options=dict(form.codec_options))
            stream.pix_fmt = form.pixels
            stream.width, stream.height = size if form.pixels == "pal8" else (side + side % 2 for side in size)
            if form.pixels != "pal8":  # or each player guesses, and the colours shift
                codec = stream.codec_context
                codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
                codec.color_range = _LIMITED_RANGE
            count = 0

            def add(pixels: Pixels) -> None:
                nonlocal count
                frame = _indexed(pixels) if form.pixels == "pal8" else _yuv(pixels)
                frame.pts, frame.time_base = count, Fraction(1, fps)
                container.mux(stream.encode(frame))
                count += 1

            yield add
            container.mux(stream.encode(None))
            container.close()
        except av.FFmpegError as error:
            raise InputError(f"cannot be written: {error.strerror}", path) from None
        finally:
            with suppress(OSError, av.FFmpegError):
                container.close()


def _yuv(pixels: Pixels) -> "VideoFrame":
    from av import VideoFrame

    height, width, _ = pixels.shape
    even = np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)), mode="edge")
    return VideoFrame.from_ndarray(even, format="rgb24").reformat(format="yuv420p", dst_colorspace="ITU709")


def _indexed(pixels: Pixels) -> "VideoFrame":
    """With a palette of its own; FFmpeg's fixed one has four shades of blue."""
    from av import VideoFrame
    from PIL import Image

    image = Image.fromarray(pixels).quantize(255, Image.Quantize.FASTOCTREE)
    colours = np.array(image.getpalette(), np.uint8).reshape(-1, 3)
    palette = np.full((256, 4), 255, np.uint8)  # alpha first
    palette[: len(colours), 1:] = colours
    return VideoFrame.from_ndarray((np.asarray(image), palette), format="pal8")  # type: ignore[arg-type]
