"""The files that are read or written through Blender."""

from ..formats import robots

READS = (".blend", ".fbx")
WRITES = (".blend", ".fbx", ".glb", ".obj", ".ply", ".png", ".stl")
WRITES_SOLID = (".blend", ".fbx", ".glb", ".png")

# The first suffix of a target is its own, and the first target of a suffix.
BY_TARGET = {
    "gltf": (".glb",),
    "godot": (".glb",),
    "unreal": (".fbx", ".glb"),
    "unity": (".fbx", ".glb"),
    "usd": (".usd", ".usda", ".usdc"),
}
EXPORTS_ASSET = (".glb", ".fbx", ".obj", *BY_TARGET["usd"])
WRITES_SCENE = (".blend", ".fbx", ".glb", *BY_TARGET["usd"])
WRITES_ASSET = (".blend", *EXPORTS_ASSET)
EXPORTS_OBJECTS = (*EXPORTS_ASSET, *robots.WRITES)
