"""Files in and out that need no Blender."""
