"""In a Blender that has no Primitiva, a cylinder's radius still changes its mesh."""

import bpy

assert not dir(bpy.ops.primitiva)

cylinder = next(obj for obj in bpy.data.objects if obj.name.startswith("Cylinder"))
modifier = cylinder.modifiers[0]
socket = modifier.node_group.interface.items_tree["Radius"].identifier
if bpy.app.version < (5, 2):
    modifier[socket] = 7.0
else:
    getattr(modifier.properties.inputs, socket).value = 7.0
cylinder.update_tag()
mesh = cylinder.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
assert mesh.polygons
assert all(abs(vertex.co.xy.length - 7) < 1e-5 for vertex in mesh.vertices)
