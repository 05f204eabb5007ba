"""Runs a recording's controller inputs through the plant again, and finds the first difference."""

from plantsim.rerunning.outcome import Difference, Rerun
from plantsim.rerunning.run import rerun

__all__ = ["Difference", "Rerun", "rerun"]
