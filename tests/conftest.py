import os
import tempfile
from pathlib import Path

import pytest


def pytest_configure(config):
    """Keep the tests away from the user's own Blender. `bpy` reads this variable once, when it is imported."""
    resources = tempfile.TemporaryDirectory(prefix="primitiva-blender-", ignore_cleanup_errors=True)
    config.add_cleanup(resources.cleanup)
    os.environ["BLENDER_USER_RESOURCES"] = resources.name
    os.environ["PRIMITIVA_PRESETS"] = str(Path(resources.name, "presets"))


@pytest.fixture(scope="session")
def data():
    """The folder of public scans and format samples, which are not part of the repository."""
    folder = os.environ.get("PRIMITIVA_DATA")
    if not folder:
        pytest.skip("PRIMITIVA_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture
def few_views(monkeypatch):
    """Billboards from fewer and smaller views, which is coarser and far quicker."""
    for name, value in {
        "views.VIEWS": 40,
        "views.PIXELS": 100**2,
        "witnesses.SIGHTS": 4000,
        "witnesses.SAMPLES": 8000,
    }.items():
        monkeypatch.setattr(f"primitiva.proxies.billboards.{name}", value)
