"""A plant as plain data: what a viewer draws and a recording stores. Nothing here needs an engine."""
