"""Chooses where to divide a piece that no single shape fits."""

import numpy as np
from numpy.typing import NDArray

from plantsim.fitting.chunks import Chunk, Plane, Sheet
from plantsim.fitting.faces import flats_of
from plantsim.fitting.fit import SKIN
from plantsim.fitting.gauge import Gauge
from plantsim.fitting.pieces import Piece, thickness_of_sheets
from plantsim.geometry.transform import Array, lengths

_OWN_PLANES = 4  # that are tried for one cut
# What counts beside the share of empty volume that a cut frees:
_FOR_OWN_PLANE = 0.25  # since it leaves boxes and exact faces
_FOR_BARING = 0.3  # a large flat face that the shape stands over
_FOR_OPENING = 0.3  # the first cut through a bore frees nothing, but the next ones do


def divided(piece: Piece, gauge: Gauge, room: int) -> list[list[Chunk]]:
    """Into at most `room` groups, which is 2 or more. There is only one if no cut divides it."""
    chunks = list(piece.chunks)
    if len(chunks) == 1:
        for plane in _ranked(piece, gauge):
            if len(parts := chunks[0].cut(plane, gauge.noise)) > 1:
                chunks = parts
                break
    if len(chunks) <= min(room, 4):
        return [[chunk] for chunk in chunks]
    return _two_groups(chunks, piece.frame)


def _two_groups(chunks: list[Chunk], frame: Array) -> list[list[Chunk]]:
    """Those whose two boxes are least, of all that an order along an axis or by size gives."""
    local = [chunk.points @ frame for chunk in chunks]
    low, high = np.array([each.min(axis=0) for each in local]), np.array([each.max(axis=0) for each in local])
    pad = 0.01 * (high.max(axis=0) - low.min(axis=0)).max()
    orders = np.argsort(np.c_[low + high, lengths(high - low)].T, axis=1, kind="stable")

    def growing(order: NDArray[np.intp]) -> Array:
        sides = np.maximum.accumulate(high[order], axis=1) - np.minimum.accumulate(low[order], axis=1)
        volumes: Array = (sides + pad).prod(axis=2)
        return volumes

    totals = np.add(growing(orders)[:, :-1], growing(orders[:, ::-1])[:, -2::-1])
    row, last = divmod(int(totals.argmin()), len(chunks) - 1)
    return [[chunks[k] for k in group] for group in np.split(orders[row], [last + 1])]


def _ranked(piece: Piece, gauge: Gauge) -> list[Plane]:
    """Cuts are tried on a decimated copy, and the best is then made in the mesh itself."""
    chunk, thickness = piece.chunks[0], thickness_of_sheets(gauge)
    coarse = chunk.coarse(gauge.tolerance / 3)
    kerf = gauge.noise if coarse is chunk else gauge.tolerance / 6
    before = max(coarse.waste(thickness), 0.02 * piece.shape.solid().volume())
    own = _own_planes(chunk, gauge)
    scored = []
    for k, plane in enumerate([*own, *_free_planes(piece, gauge)]):
        parts = coarse.cut(plane, kerf if k < len(own) or isinstance(coarse, Sheet) else 0.0)
        waste = sum(part.waste(thickness) for part in parts) / before if len(parts) > 1 else 9.0
        bonus = _FOR_OWN_PLANE * (k < len(own)) + _FOR_OPENING * _opening(piece, plane)
        bonus += _FOR_BARING * _bares(piece, plane)
        scored.append((round(waste - bonus + 0.01 * len(parts), 4), k, plane))
    return [plane for _, _, plane in sorted(scored, key=lambda each: each[:2])]


def _own_planes(chunk: Chunk, gauge: Gauge) -> list[Plane]:
    """Of its largest flat faces that have some of it in front of them, or for a sheet, on either side."""
    planes: list[Plane] = []
    flats = flats_of(chunk.corners, gauge.noise, 14)
    for flat in flats:
        heights = chunk.points @ flat.normal - flat.offset
        ahead = np.abs(heights).max() if isinstance(chunk, Sheet) else heights.max()
        is_new = all(
            np.abs(np.append(normal - flat.normal, offset - flat.offset)).max() > 1e-5 for normal, offset in planes
        )
        if ahead > 4 * gauge.noise and flat.area > gauge.tolerance**2 and is_new:
            planes.append((flat.normal, flat.offset))
    return planes[:_OWN_PLANES]


def _free_planes(piece: Piece, gauge: Gauge) -> list[Plane]:
    """Through the worst point, or if that would only shave the piece, through its middle."""
    points, buried = piece.chunks[0].points, piece.buried
    normals, through = list(piece.frame.T), [piece.worst] if piece.excess > piece.shortfall else []
    if len(buried) > 2:  # across the way in which the buried faces turn
        normals.append(np.linalg.eigh(np.cov(buried.normals.T))[1][:, 2])
    if isinstance(piece.chunks[0], Sheet):  # which has no faces round its openings, only corners
        through.append(points[lengths(points - piece.worst).argmin()])
    planes: list[Plane] = []
    for k, normal in enumerate(normals):
        heights = points @ normal
        low, high = heights.min(), heights.max()
        if high - low < 8 * gauge.noise or any(abs(normal @ other) > 0.999 for other in normals[:k]):
            continue
        offsets = [float(point @ normal) for point in through]
        inner = [offset for offset in offsets if 0.05 < (offset - low) / (high - low) < 0.95]
        planes += [(normal, offset) for offset in dict.fromkeys(inner or [(low + high) / 2])]
    return planes


def _bares(piece: Piece, plane: Plane) -> bool:
    return bool((np.abs(piece.on_flats.points @ plane[0] - plane[1]) < 5 * SKIN).any())


def _opening(piece: Piece, plane: Plane) -> float:
    """How much more alike the buried faces look on each side of a plane than all together, from 0 to 1."""
    if not (buried := piece.buried):
        return 0.0
    front = buried.points @ plane[0] > plane[1]
    one, other = buried.normals[front].sum(axis=0), buried.normals[~front].sum(axis=0)
    return float(np.linalg.norm(one) + np.linalg.norm(other) - np.linalg.norm(one + other)) / len(buried)
