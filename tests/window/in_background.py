"""A `blender --background` script that uses the installed extension, as docs/blender.md shows."""

import sys

import bpy
from bl_ext.user_default import primitiva
from bl_ext.user_default.primitiva.blender.results import build_result, read_result

scan = sys.argv[-1]
assert not {"numba", "scipy"} & sys.modules.keys()

bpy.ops.wm.ply_import(filepath=scan)
assert bpy.ops.primitiva.detect() == {"FINISHED"}
assert any(obj.name.startswith("Plane") for obj in bpy.data.objects)

capture = primitiva.read(scan)
model = primitiva.detect(capture)
root = build_result(model, "Scan", capture)
assert read_result(root).primitives == model.primitives != []
