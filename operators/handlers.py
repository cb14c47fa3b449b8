"""What happens after edits, before saving and before loading."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, Scene

from ..blender import records
from ..blender.inspection.state import SCANS
from .corrections.tidying import notice_deleting
from .inspection import follow_edits, follow_undo
from .runner import RUNNER
from .scenes.editing import follow_scene_edits
from .status import WATCH

_WITH_NODES: tuple[records.Role, ...] = ("primitive", "proxy_part")


@persistent
def refresh_edited(scene: Scene, depsgraph: Depsgraph) -> None:
    notice_deleting(scene)
    edited = [update.id.original for update in depsgraph.updates if update.is_updated_geometry]
    _refresh(edited, depsgraph)


@persistent
def refresh_all(*_: Any) -> None:
    """Animation changes inputs with no edit."""
    if any(records.role_of(obj) == "primitive" for obj in bpy.context.scene.objects):
        _refresh(bpy.context.scene.objects, bpy.context.evaluated_depsgraph_get())


@persistent
def forget_result(*_: Any) -> None:
    WATCH.stop()
    RUNNER.forget()
    SCANS.clear()


def _refresh(blocks: Iterable[Any], depsgraph: Depsgraph) -> None:
    objects = (block for block in blocks if isinstance(block, Object))
    if primitives := [obj for obj in objects if any(records.is_current(obj, role) for role in _WITH_NODES)]:
        from ..blender import snapshots

        snapshots.refresh(primitives, depsgraph)


HANDLERS = (
    ("depsgraph_update_post", refresh_edited),
    ("depsgraph_update_post", follow_edits),
    ("depsgraph_update_post", follow_scene_edits),
    ("undo_post", follow_undo),
    ("redo_post", follow_undo),
    ("save_pre", refresh_all),
    ("load_pre", forget_result),
)
