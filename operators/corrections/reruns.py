"""Detecting again: the earlier result takes the new primitives, and keeps what the user has done to it."""

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...blender import records
from ...blender.locking import finding_kept
from ...blender.rerunning import rerunning, source_motion
from ...blender.results import reading_result
from ...detectors.editing.moving import is_similarity, moved
from ...detectors.model import Model
from ...jobs.job import Job
from ...progress import Steps
from ..job_operator import objects_of, uids_of
from ..runner import RUNNER
from ..status import WATCH
from .correction import requiring_unchanged


def can_rerun(root: Object | None) -> bool:
    """Primitives cannot follow a source that has been stretched or mirrored."""
    return bool(root and root.is_editable and records.value(root, "members") and is_similarity(source_motion(root)))


def detecting_again(root: Object, fresh: Model, search: Job, keep_edits: bool, live_relations: bool) -> Steps[str]:
    """Gives what was kept, in words. `search` is the job that found the fresh model."""
    capture, uid, is_live = search.arguments["capture"], uids_of([root]), WATCH.steps is not None
    shown, objects = yield from reading_result(root, lenient=True)
    edited = (yield from finding_kept(shown, objects, root)) if keep_edits else []
    kept = sorted({*edited, *_outside(shown, search.arguments["rows"], capture.row_count)})
    # One who deletes every primitive wants to start again.
    earlier = shown if keep_edits and shown.primitives else replace(shown, deleted=[])
    if not np.array_equal(motion := source_motion(root), np.eye(4)):
        earlier = moved(earlier, motion)
    arguments = {"capture": capture, "earlier": earlier, "kept": kept, "fresh": fresh}
    model = yield from RUNNER.result(Job("operators.corrections.work", "carry_over", arguments), is_live)
    if is_live:
        yield from requiring_unchanged(uid, shown)
    by_id = yield from rerunning(objects_of(uid)[0], model, capture, live_relations)
    for number, obj in by_id.items():
        records.update(obj, is_locked=number in edited or None)
    counts = {"kept {} locked or edited": len(edited), "left out {} deleted": len(model.deleted)}
    return "".join(f"; {text.format(count)}" for text, count in counts.items() if count)


def _outside(model: Model, rows: np.ndarray | None, row_count: int) -> list[int]:
    """The primitives that a search of only these rows says little about."""
    if rows is None or len(model.labels) != row_count:
        return []
    within, all_told = (
        np.bincount(own + 1, minlength=len(model.primitives) + 1)[1:] for own in (model.labels[rows], model.labels)
    )
    return [one.id for one, is_outside in zip(model.primitives, 2 * within < all_told, strict=True) if is_outside]
