"""What is drawn over the plant to show its state: lines and small solids. Nothing here needs OpenGL."""
