"""The window: its events, its frames, and OpenGL for the panels."""
