"""Closes kinematic loops numerically. It lies below the scene's loader, and knows the model by its types only."""

from plantsim.linkage.assembly import assemble
from plantsim.linkage.diagnosis import check_drives, choose_drives
from plantsim.linkage.freedom import freedoms, rates
from plantsim.linkage.structure import Linkage, linkages
from plantsim.linkage.tracker import Tracker
from plantsim.linkage.truing import true_up

__all__ = [
    "Linkage",
    "Tracker",
    "assemble",
    "check_drives",
    "choose_drives",
    "freedoms",
    "linkages",
    "rates",
    "true_up",
]
