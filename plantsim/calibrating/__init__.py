"""Fits parameters of a plant to a trace, and says how well the trace determines them."""
