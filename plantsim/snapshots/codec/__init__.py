"""Layouts and snapshots as plain data: maps, lists, text and numbers, and `bytes` for the arrays of meshes.

This is part of the format of recordings. Keys may be added, and a reader ignores those that it does not know.
"""

from plantsim.snapshots.codec.changes import Changes
from plantsim.snapshots.codec.fields import DecodeError, Fields, Plain, encode_pose
from plantsim.snapshots.codec.layout import decode_layout, encode_layout
from plantsim.snapshots.codec.shapes import Shapes

__all__ = ["Changes", "DecodeError", "Fields", "Plain", "Shapes", "decode_layout", "encode_layout", "encode_pose"]
