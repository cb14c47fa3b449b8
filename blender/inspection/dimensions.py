"""The table of dimensions of a result, as its objects now are."""

from dataclasses import replace

from bpy.types import Object

from ...detectors.inspection.distances import points_of
from ...detectors.inspection.table import Subject
from ...progress import Steps
from .. import records, roster
from ..detected import captured
from ..primitives import fitted_primitive
from ..results import reading_result


def reading_subject(root: Object) -> Steps[Subject]:
    """Where the scan is gone, the table lacks only what has to be measured on its points."""
    model, objects = yield from reading_result(root)
    # A duplicate was never fitted, and has an id of its own.
    fitted = replace(model, primitives=[fitted_primitive(obj) for obj in objects], groups=roster.groups(root, objects))
    groups = {records.value(obj, "id"): obj.name for obj in reversed(roster.group_objects(root))}
    subject = Subject(model, fitted=fitted, names=[obj.name for obj in objects], group_names=groups)
    yield None
    if capture := captured(root, model):
        yield None
        subject.points, subject.is_mesh = points_of(fitted, capture.points, capture.faces), capture.faces is not None
    return subject
