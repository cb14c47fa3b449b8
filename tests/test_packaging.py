"""What goes into the wheel and the extension's zip. Nothing here needs the network."""

import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from scripts import build_extension
from scripts.build_extension import MANIFEST, ROOT

DEVELOPMENT = {"benchmarks", "docs", "examples", "scripts", "tests"}


def names_in(archive):
    with zipfile.ZipFile(archive) as opened:
        return set(opened.namelist())


@pytest.fixture
def sources(tmp_path):
    build_extension.copy_sources(tmp_path / "sources")
    return tmp_path / "sources"


@pytest.fixture
def product(sources):
    """The modules at the root, and every file of the packages below it."""
    files = [path.relative_to(sources) for path in sources.rglob("*") if path.is_file()]
    packaged = {path for path in files if len(path.parts) > 1 and not path.parts[0].startswith(".")}
    packaged = {path for path in packaged if path.parts[0] not in DEVELOPMENT}
    return {path.as_posix() for path in packaged} | {path.name for path in sources.glob("*.py")}


def test_manifest_agrees_with_the_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    manifest = tomllib.loads((ROOT / MANIFEST).read_text("utf-8"))
    assert (manifest["id"], manifest["version"]) == (project["name"], project["version"])
    assert manifest["license"] == [f"SPDX:{project['license']}"]


def test_wheel_holds_every_subpackage_and_nothing_else(sources, product, tmp_path):
    command = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*command, "--wheel-dir", tmp_path, sources], check=True)
    names = {name for name in names_in(next(tmp_path.glob("*.whl"))) if ".dist-info/" not in name}
    assert names == {f"primitiva/{name}" for name in product}


def test_zip_holds_the_product_and_lists_its_wheels(sources, product, tmp_path):
    wheel = Path("wheels/sample-1.0-cp311-cp311-win_amd64.whl")
    for name in (wheel, "detectors/__pycache__/model.pyc", "build/lib/api.py", "primitiva.egg-info/PKG-INFO"):
        (sources / name).parent.mkdir(parents=True, exist_ok=True)
        (sources / name).touch()
    archive = tmp_path / "extension.zip"

    build_extension.pack(sources, "windows-x64", [sources / wheel], archive)

    assert names_in(archive) == product | {MANIFEST, "CHANGELOG.md", "LICENSE", "README.md", wheel.as_posix()}
    manifest = tomllib.loads(zipfile.Path(archive, MANIFEST).read_text("utf-8"))
    assert (manifest["platforms"], manifest["wheels"]) == (["windows-x64"], [f"./{wheel.as_posix()}"])


def test_a_manifest_that_blender_rejects_stops_the_build(sources, tmp_path):
    manifest = sources / MANIFEST
    manifest.write_text(manifest.read_text("utf-8").replace('"Mesh"', '"No Such Tag"'), "utf-8")
    with pytest.raises(SystemExit, match="No Such Tag"):
        build_extension.pack(sources, "linux-x64", [], tmp_path / "extension.zip")
