"""The files that are read or written through Blender."""

READS = (".blend", ".fbx")
WRITES = (".blend", ".fbx", ".glb", ".obj", ".ply", ".png", ".stl")
WRITES_ASSET = (".blend", ".fbx", ".glb", ".obj", ".usd", ".usda", ".usdc")
WRITES_SOLID = (".blend", ".fbx", ".glb", ".png")
