"""A fine picture as the mean of many drawings.

Each is shifted by a fraction of a pixel, and has its lights in another place: the key light somewhere on its disc, and
the sky in two of its directions. The mean has smooth edges, soft shadows, and corners that the sky does not reach.
"""

from math import cos, pi, sin, sqrt

import numpy as np
from pyglet import gl

from plantsim.geometry.transform import Array, translation
from plantsim.viewer.camera import Camera
from plantsim.viewer.drawing.objects import Target
from plantsim.viewer.drawing.passes import Passes, Uniforms
from plantsim.viewer.drawing.shadows import ShadowMap, seen_space
from plantsim.viewer.drawing.shot import Shot

_DRAWINGS = 40  # for the best picture
_STRIDE = 11  # has no factor in common with that
_KEY_DISC = 0.04  # rad
_KEY_REUSE = 2  # drawings for each place of the key light
_LARGEST_MAP = 4096
_FOUR = ((0.125, 0.375), (-0.375, 0.125), (-0.125, -0.375), (0.375, -0.125))  # the best shifts, if there are four


def key_light(camera: Camera) -> Array:
    """High up, over the viewer's left shoulder, so that every view is well lit."""
    azimuth, elevation = camera.azimuth - 1.0, 0.9
    return np.array([cos(azimuth) * cos(elevation), sin(azimuth) * cos(elevation), sin(elevation)])


def _scattered(index: int) -> tuple[float, float]:
    """Points that fill the unit square evenly, however many are taken."""
    return (0.5 + 0.7548776662 * index) % 1, (0.5 + 0.5698402910 * index) % 1


def _on_disc(index: int) -> Array:
    area, turn = _scattered(index)
    return np.array([sqrt(area) * cos(2 * pi * turn), sqrt(area) * sin(2 * pi * turn), 0.0])


def _in_sky(index: int, side: int) -> Array:
    """Directions on a spiral that covers the dome evenly after _DRAWINGS. The two sides are across from each other."""
    turn = index * _STRIDE % _DRAWINGS
    height = 0.1 + 0.9 * ((2 * turn + side + 0.5) / (2 * _DRAWINGS)) ** 0.8
    azimuth, out = pi * (turn * 0.618034 + side), sqrt(1 - height * height)
    return np.array([out * cos(azimuth), out * sin(azimuth), height])


class Refining:
    def __init__(self, size: tuple[int, int], passes: Passes) -> None:
        self.mean = Target(size, gl.GL_RGBA32F, depth=False)  # of light, not of sRGB
        self.count = 0  # of the drawings in it
        self.shot: Shot | None = None
        self.with_sky = False
        self._passes = passes
        self._one = Target(size)
        width = min(max(2 * max(size), 256), _LARGEST_MAP)
        self._key = ShadowMap(width)
        self._sky, self._far = (ShadowMap(width // 2) for _ in range(2))
        self._seen, self._towards_key = np.zeros((1, 3)), np.zeros(3)
        self._blur = 0.0  # m

    @property
    def due(self) -> int:
        """The drawings that the picture still lacks."""
        return (_DRAWINGS if self.with_sky else len(_FOUR)) - self.count

    def begin(self, shot: Shot, camera: Camera, ground: float, with_sky: bool) -> None:
        self.shot, self.with_sky, self.count = shot, with_sky, 0
        top = float(shot.casters.corners[:, 2].max(initial=ground + 1e-3))
        self._seen, self._blur = seen_space(camera, ground, top), min(0.12 * (top - ground), 0.25)
        self._towards_key = key_light(camera)

    def add(self, uniforms: Uniforms) -> None:
        passes, index, shot, with_sky = self._passes, self.count, self.shot, self.with_sky
        assert shot
        depth = passes.program("solid", "DEPTH")
        gl.glEnable(gl.GL_DEPTH_TEST)
        if index == 0 or (with_sky and index % _KEY_REUSE == 0):
            towards = self._towards_key + _KEY_DISC * _on_disc(index // _KEY_REUSE) * with_sky
            self._key.cast(depth, shot.casters, towards / np.linalg.norm(towards), self._seen)
        aside = 2.5 * np.array(_FOUR[index % 4]) / self._key.target.size
        lights = {**uniforms, "sampling": (*aside, index, self._blur)}
        maps = {"key": self._key}
        if with_sky:
            maps.update(sky=self._sky, far=self._far)
            self._sky.cast(depth, shot.casters, _in_sky(index, 0), self._seen)
            self._far.cast(depth, shot.casters, _in_sky(index, 1), self._seen)
        for name, each in maps.items():
            each.target.texture.bind(f"{name}_map")
            lights.update({name: each.light, f"{name}_to_clip": each.to_clip})
        shift = np.subtract(_scattered(index), 0.5) if with_sky else np.array(_FOUR[index % 4])
        to_clip = translation((*(2 * shift / self._one.size), 0)) @ shot.world_to_clip
        passes.scene(self._one, shot, to_clip, lights, *(("FINE", "SKY") if with_sky else ("FINE",)))
        self.mean.bind()
        self.count += 1
        passes.copy(self._one, "GATHER", share=1 / self.count)

    def close(self) -> None:
        for target in (self.mean, self._one, self._key.target, self._sky.target, self._far.target):
            target.close()
