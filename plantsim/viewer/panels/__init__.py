"""What stands around the 3D view, in Dear ImGui. Nothing here calls OpenGL."""
