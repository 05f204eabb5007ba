"""Faults. They act on signals, on commands to joints, and on parts, tools and stock; no device has code for them."""

from plantsim.snapshots.faults import KINDS, Fault, FaultSpan

__all__ = ["KINDS", "Fault", "FaultSpan"]
