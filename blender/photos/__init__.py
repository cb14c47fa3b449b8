"""A photograph in Blender: its camera, and its planes and boxes with the picture projected onto them."""
