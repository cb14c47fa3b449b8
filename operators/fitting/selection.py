"""The Fit operator."""

from bpy.types import Context, Object

from ...errors import PrimitivaError
from ...options import KIND
from ...progress import Steps
from ..job_operator import active_source
from ..properties import with_options
from .adding import Adding, remodelling


@with_options([KIND], {"SKIP_SAVE"})
class PRIMITIVA_OT_fit(Adding):
    """Fit one primitive to the faces or points that are selected in Edit Mode"""

    bl_idname = "primitiva.fit"
    bl_label = "Fit to Selection"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if reason := super().obstacle(context):
            return reason
        source = active_source(context)
        if source.type not in ("MESH", "POINTCLOUD"):
            return "Select a mesh or a point cloud"
        return None if context.edit_object in (None, source) else f"Select in the scan itself, {source.name}"

    def adding(self, source: Object, root: Object | None, live: bool) -> Steps[Object]:
        from ...blender.capture import keeps_topology
        from ...blender.selection import selected_rows

        if not keeps_topology(source):
            raise PrimitivaError(f"The modifiers of {source.name} change which points it has; apply them first")
        if not len(rows := selected_rows(source)):
            raise PrimitivaError(f"Nothing is selected in {source.name}; select some faces or points in Edit Mode")
        return remodelling("fit", {"rows": rows, "kind": self.kind}, source, root, live)

    def show(self, context: Context, source: Object, made: Object) -> None:
        """The scan stays active, so that Tab leads to the next selection."""
        source.hide_set(False)
        source.select_set(True)
        context.view_layer.objects.active = source
