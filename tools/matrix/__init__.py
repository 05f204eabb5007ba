"""The parts of `tools/fault_matrix.py`."""
