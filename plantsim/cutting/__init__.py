"""A milling machine's cutters, the stock that they shape, and the forces between them. All in SI.

The drilling and sawing of bars and other free parts is in `plantsim.machining`.
"""
