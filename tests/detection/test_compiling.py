"""Kernels are cached safely, and their results depend on neither the process nor its threads."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import numpy as np
import pytest
from scenes import still_life

import primitiva
from primitiva.detectors import compiled

DIGEST = """
import hashlib, json, sys, numpy, primitiva
model = primitiva.detect(numpy.load(sys.argv[1]), threads=int(sys.argv[2]))
print(hashlib.sha256(json.dumps(model.to_dict()).encode() + model.labels.tobytes()).hexdigest())
"""
CALLER = """
from .callee import value
from .compiled import kernel

@kernel
def twice():
    return 2 * value()
"""


def python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, check=True, capture_output=True, text=True).stdout


def test_ten_new_processes_on_one_and_two_threads_agree(rng, tmp_path):
    np.save(tmp_path / "points.npy", np.vstack([still_life(rng), still_life(rng), rng.uniform(-3, 3, (3000, 3))]))
    assert len({python(DIGEST, tmp_path / "points.npy", 1 + run % 2) for run in range(10)}) == 1


def test_calls_from_several_threads_take_turns(rng):
    points, threads = still_life(rng), numba.get_num_threads()
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: primitiva.detect(points).to_dict(), range(3)))
    assert results[0] == results[1] == results[2] == primitiva.detect(points, threads=1).to_dict()
    assert numba.get_num_threads() == threads


def test_raising_from_the_progress_cancels(rng):
    points, shares = still_life(rng), []

    def cancel_late(share, stage):
        shares.append(share)
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        primitiva.detect(points, progress=cancel_late)
    assert shares == sorted(shares)
    assert len(primitiva.detect(points).primitives) == 5


@pytest.fixture
def run_package(tmp_path):
    """Runs a two-kernel package that uses the project's decorator. Gives its result, and whether it was cached."""

    def run(name, value, cache=tmp_path / "cache"):
        folder = tmp_path / name
        folder.mkdir(exist_ok=True)
        shutil.copy(compiled.__file__, folder)
        (folder / "caller.py").write_text(CALLER)
        (folder / "callee.py").write_text(
            f"from .compiled import formula\n@formula\ndef value():\n    return {value}\n"
        )
        code = f"from {name}.caller import twice; print(twice(), len(twice.stats.cache_hits))"
        settings = {"PYTHONPATH": str(tmp_path), "PRIMITIVA_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
        return tuple(map(int, python(code, **settings).split()))

    return run


def test_the_cache_follows_callees_and_package_names(run_package):
    runs = [("plain", 1), ("plain", 1), ("plain", 2), ("extension", 2)]
    assert [run_package(*run) for run in runs] == [(2, 0), (2, 1), (4, 0), (4, 0)]


def test_a_cache_that_cannot_be_written_costs_only_time(run_package):
    assert run_package("plain", 3, cache=Path(__file__) / "not a folder") == (6, 0)
