"""The scene graph, and its YAML format."""
