"""Work that runs in place or in another process. Nothing here needs Blender."""
