"""Snapshots on their way from a running plant to a viewer in another process."""
