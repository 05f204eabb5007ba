"""Recordings: one MCAP file for a run."""
