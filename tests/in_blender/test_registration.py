"""Enabling is light, and disabling leaves nothing behind."""

import json
import subprocess
import sys

import bpy

import primitiva
from primitiva.jobs.job import Job
from primitiva.jobs.worker import python_environment
from primitiva.operators.runner import RUNNER

ENABLE = """
import json, sys, bpy
before = set(sys.modules)
import primitiva
primitiva.register()
print(json.dumps(sorted(set(sys.modules) - before)))
bpy.ops.wm.read_homefile(use_empty=True)
"""
EXPORT = """
import bpy, primitiva
primitiva.register()
bpy.ops.primitiva.detect()
bpy.ops.export_scene.gltf(filepath="a.glb")
"""


def traces():
    handlers = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
    functions = [one.__module__ for several in handlers if isinstance(several, list) for one in several]
    names = [*functions, *dir(bpy.types), *dir(bpy.ops.primitiva), *bpy.types.Scene.bl_rna.properties.keys()]
    return sorted(name for name in names if "primitiva" in name.lower() or name == "detect")


def test_enabling_imports_nothing_heavy_and_lets_python_exit():
    output = subprocess.check_output(
        [sys.executable, "-P", "-c", ENABLE], env=python_environment(), text=True, timeout=60
    )
    modules = json.loads(next(line for line in output.splitlines() if line.startswith("[")))
    assert not {"numba", "numpy", "scipy"} & set(modules)


def test_python_exits_after_detecting_and_exporting(tmp_path):
    subprocess.run([sys.executable, "-c", EXPORT], env=python_environment(), cwd=tmp_path, check=True, timeout=180)
    assert (tmp_path / "a.glb").exists()


def test_disabling_leaves_nothing_behind():
    RUNNER.start(Job("operators.detecting", "detect", {}))
    worker = RUNNER.worker
    assert traces()
    primitiva.unregister()
    assert traces() == []
    assert not worker.alive


def test_enabling_twice_is_enabling_once():
    once = traces()
    primitiva.register()
    assert traces() == once
