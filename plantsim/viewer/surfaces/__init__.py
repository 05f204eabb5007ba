"""Shapes and machined parts as triangles that are ready to draw. Nothing here needs OpenGL."""
