"""Shapes, solids and their measures. SI units; nothing here knows of scenes or time."""
