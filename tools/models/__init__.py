"""The models behind meshes/. Lengths are mm. A module lists in MODELS those that become files."""
