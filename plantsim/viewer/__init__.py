"""The 3D viewer. It knows a plant only as a `Source` of snapshots."""
