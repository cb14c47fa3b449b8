import pytest

import primitiva

bpy = pytest.importorskip("bpy")


@pytest.fixture(autouse=True)
def scene():
    """An empty scene, with the package enabled."""
    bpy.ops.wm.read_homefile(use_empty=True)
    primitiva.register()
    yield bpy.context.scene
    primitiva.unregister()
