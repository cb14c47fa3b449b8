"""The operators that make a billboard cloud, and that bake it again after edits."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.types import Context, Object, PropertyGroup

from ..blender import records, viewport
from ..blender.assets import choosing, switching
from ..blender.units import length_text
from ..errors import PrimitivaError
from ..options import BILLBOARDS, RESOLUTION
from .asset_operator import AssetOperator, active_product
from .job_operator import uids_of
from .properties import option_values, with_options

if TYPE_CHECKING:
    from ..jobs.job import Job
    from ..proxies.billboards.cloud import BillboardCloud

BILLBOARD_SETTINGS = "primitiva_billboards"  # the name of the scene's property


@with_options(BILLBOARDS)
class PrimitivaBillboards(PropertyGroup):
    """Apart from the sidebar's other options, since detection has a count too."""


class _BillboardOperator(AssetOperator):
    @classmethod
    def settings(cls, context: Context) -> Any:
        return getattr(context.scene, BILLBOARD_SETTINGS)

    def report_on(self, context: Context, cloud: "BillboardCloud", warnings: list[str]) -> None:
        error = length_text(cloud.max_error, context.scene)
        self.report({"INFO"}, f"Baked {len(cloud.billboards)} billboards, within {error} of the surface")
        for warning in (*cloud.warnings, *warnings):
            self.report({"WARNING"}, warning)


@with_options(BILLBOARDS, {"SKIP_SAVE"})
class PRIMITIVA_OT_billboards(_BillboardOperator):
    """Stand in for the selected objects and their children with a few textured planes"""

    bl_idname = "primitiva.billboards"
    bl_label = "Make Billboards"
    declared = BILLBOARDS

    def job_for(self, source: Object) -> "Job":
        from ..jobs.job import Job

        arguments = {"asset": self.asset(), "planes": None, "options": option_values(self, BILLBOARDS)}
        return Job("operators.work", "billboards", arguments)

    def build(self, context: Context, source: Object, job: "Job", result: "BillboardCloud") -> None:
        from ..blender.assets.billboards import build

        product = build(result, job.arguments["asset"], self.members())
        if not bpy.app.background:  # the asset would hide them
            switching.show_only(product.root, choosing.meshes_of(product.root), context.scene)
            context.view_layer.objects.active = product.root
            viewport.show_textures(window.screen for window in context.window_manager.windows)
        self.report_on(context, result, product.warnings)


@with_options([RESOLUTION], {"SKIP_SAVE"})
class PRIMITIVA_OT_rebake(_BillboardOperator):
    """Bake the textures again, for the planes that are now under the billboards' root"""

    bl_idname = "primitiva.rebake"
    bl_label = "Rebake"
    declared = (RESOLUTION,)

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return (
            super().obstacle(context) if active_product(context, "billboards") else "Select billboards, or their asset"
        )

    def sources(self, context: Context) -> list[Object]:
        root = active_product(context, "billboards")
        self.member_uids = uids_of(choosing.members_of(root, context.scene))
        return [root]

    def job_for(self, source: Object) -> "Job":
        from ..blender.assets.billboards import billboard_of
        from ..jobs.job import Job

        if not choosing.meshes_of(source):
            raise PrimitivaError(f"{source.name} has no planes left; add one under it, or make billboards again")
        if not self.properties.is_property_set(RESOLUTION.name):
            self.resolution = records.value(source, "resolution")
        asset = self.asset()  # which also brings the planes' transforms up to date
        planes = [billboard_of(plane) for plane in choosing.meshes_of(source)]
        options = option_values(self, [RESOLUTION]) | {"error": records.value(source, "error")}
        return Job("operators.work", "billboards", {"asset": asset, "planes": planes, "options": options})

    def build(self, context: Context, source: Object, job: "Job", result: "BillboardCloud") -> None:
        from ..blender.assets.billboards import redress

        redress(source, result)
        self.report_on(context, result, [])
