"""A result's relations: live where Blender can hold them, and checked when they are read back."""
