"""The levels of a detection, from one primitive to all."""

import subprocess
import sys

import numpy as np
import pytest
from scenes import kinds_of, noisy, sheet, still_life

import primitiva


@pytest.fixture(scope="module")
def points():
    return still_life(np.random.default_rng(0))


@pytest.fixture
def model(points):
    return primitiva.detect(points)


def test_levels_are_nested_and_keep_every_label(model):
    finer = model
    for count in (5, 4, 3, 2, 1):
        level = model.at(count)
        assert len({primitive.id for primitive in level.primitives}) == len(level.primitives) == count
        assert np.bincount(level.labels + 1)[1:].tolist() == [primitive.support for primitive in level.primitives]
        np.testing.assert_array_equal(level.labels < 0, model.labels < 0)
        assert len(np.unique(np.column_stack([finer.labels, level.labels])[level.labels >= 0], axis=0)) == len(
            finer.primitives
        )
        finer = level
    assert finer.at(99).primitives == model.primitives


def test_the_tree_is_built_on_first_need(model):
    assert len(model.at(5).tree.merges) == 0
    assert len(model.at(4).tree.merges) == len(model.tree.merges) == 4


def test_the_cheapest_merge_comes_first():
    rng = np.random.default_rng(0)
    floors = [sheet(rng, 5000, (x, 0, z), (1, 0, 0), (0, 1, 0)) for x, z in ((0, 0), (1, 0.05))]
    wall = sheet(rng, 4000, (0, 0, 0), (0, 0, 1), (0, 1, 0))
    model = primitiva.detect(noisy(rng, np.vstack([*floors, wall]), 0.001), kinds="plane")
    floor, upright = model.at(2).primitives
    assert upright == model.primitives[2]
    assert floor.parameters["normal"][2] > 0.99
    assert floor.rms_error == pytest.approx(0.0125, rel=0.15)  # of the best plane through such a step
    assert np.ptp(floor.extent.bounds, axis=1) == pytest.approx((2, 1), rel=0.05)
    assert kinds_of(model.at(1)) == ["plane"]


def test_count_is_a_level_of_the_tree(points, model):
    counted = primitiva.detect(points, count=2)
    assert kinds_of(counted) == kinds_of(model.at(2))
    assert kinds_of(counted.at(5)) == kinds_of(model)


@pytest.mark.parametrize("count", [None, 2])
def test_the_tree_survives_saving(model, tmp_path, count):
    (model.at(count) if count else model).save(tmp_path / "scan.json")
    loaded = primitiva.load(tmp_path / "scan.json").at(3)
    assert loaded.to_dict() == model.at(3).to_dict()
    np.testing.assert_array_equal(loaded.labels, model.at(3).labels)


def test_a_built_tree_needs_no_numba(model, tmp_path):
    model.at(1).save(tmp_path / "scan.json")
    script = "import sys, primitiva; print(len(primitiva.load('scan.json').at(3).primitives), 'numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split() == ["3", "False"]


def test_groups_last_as_long_as_their_members(model):
    model.groups = [{"kind": "column", "members": [place]} for place in range(5)]
    level = model.at(4)
    assert len(level.groups) == 3
    assert all(level.primitives[group["members"][0]] in model.primitives for group in level.groups)


@pytest.mark.parametrize("count", [0, None, 1.5, "2"])
def test_a_bad_count_is_named(model, count):
    with pytest.raises(primitiva.PrimitivaError, match="count must be"):
        model.at(count)


def test_a_missing_or_damaged_tree_is_named(model, tmp_path):
    model.tree.owners[0] = 99
    model.save(tmp_path / "scan.json")
    with pytest.raises(primitiva.PrimitivaError, match="merge tree does not fit together"):
        primitiva.load(tmp_path / "scan.json")
    (tmp_path / "scan.json.npz").unlink()
    with pytest.raises(primitiva.PrimitivaError, match="no merge tree"):
        primitiva.load(tmp_path / "scan.json").at(2)
