"""Devices, one kind a file. Each turns signals into commands for the engine, and the world into signals."""
