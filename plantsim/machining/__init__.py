"""Drilling, slotting and sawing of free parts, as exact solids and without forces; and the inspection of pieces.

A milling machine's stock, with its cutting force, is in `plantsim.cutting`.
"""
