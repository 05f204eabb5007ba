"""Reads a running plant into snapshots, and never changes it."""
