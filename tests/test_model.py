"""Saving and loading results."""

import json

import numpy as np
import pytest

import primitiva
from primitiva import Model, PrimitivaError, Primitive
from primitiva.detectors.model import Extent


def random_model(seed=0):
    random = np.random.default_rng(seed)
    point = (random.normal(size=3) * 10.0 ** random.integers(-8, 9)).tolist()
    extent = Extent(point, np.eye(3).tolist(), [[[0, -1], [3, -1], [3, 2], [0, 2]]])
    parameters = {"point": point, "axis": [0, 0, 1], "radius": random.random()}
    cylinder = Primitive(7, "cylinder", parameters, extent, 40, standard_errors={"radius": random.random()}, hole=True)
    return Model([cylinder], random.integers(-1, 1, 50, np.int32), units=0.001, crs="Süd", warnings=["A warning"])


@pytest.fixture
def saved(tmp_path):
    random_model().save(tmp_path / "scan.json")
    return tmp_path / "scan.json"


@pytest.mark.parametrize("seed", range(5))
def test_a_round_trip_is_exact(tmp_path, seed):
    model = random_model(seed)
    model.save(str(tmp_path / "scan.json"))
    loaded = primitiva.load(tmp_path / "scan.json")
    np.testing.assert_equal(vars(loaded), vars(model))
    assert loaded.labels.dtype == np.int32
    assert sorted(path.name for path in tmp_path.iterdir()) == ["scan.json", "scan.json.npz"]


def test_parameters_are_keys_of_the_primitive():
    (cylinder,) = random_model().to_dict()["primitives"]
    assert list(cylinder)[:5] == ["id", "kind", "point", "axis", "radius"]


def test_the_bounds_of_an_extent():
    assert random_model().primitives[0].extent.bounds.tolist() == [[0, 3], [-1, 2]]


def test_the_json_loads_without_its_labels(saved):
    saved.with_name("scan.json.npz").unlink()
    model = primitiva.load(saved)
    assert (len(model.primitives), len(model.labels)) == (1, 0)


def test_a_failed_save_leaves_the_old_files(saved):
    before = {path: path.read_bytes() for path in saved.parent.iterdir()}
    model = random_model(1)
    model.noise = float("nan")
    with pytest.raises(ValueError, match="JSON"):
        model.save(saved)
    assert {path: path.read_bytes() for path in saved.parent.iterdir()} == before


@pytest.mark.parametrize(("change", "cause"), [({"format": "other"}, "not a Primitiva"), ({"version": 2}, "newer")])
def test_other_formats_are_refused(saved, change, cause):
    saved.write_text(json.dumps(json.loads(saved.read_text()) | change))
    with pytest.raises(PrimitivaError, match=cause):
        primitiva.load(saved)


@pytest.mark.parametrize("name", ["scan.json", "scan.json.npz"])
@pytest.mark.parametrize("length", [0, 1, 100])
def test_cut_off_files_are_refused(saved, name, length):
    cut = saved.with_name(name)
    cut.write_bytes(cut.read_bytes()[:length])
    with pytest.raises(PrimitivaError, match="not a whole Primitiva result"):
        primitiva.load(saved)


def test_labels_are_never_unpickled(saved):
    np.savez(saved.with_name("scan.json.npz"), labels=np.array([{}]))
    with pytest.raises(PrimitivaError, match="not a whole Primitiva result"):
        primitiva.load(saved)


def test_missing_files_and_folders_are_named(tmp_path):
    with pytest.raises(PrimitivaError, match="Cannot read"):
        primitiva.load(tmp_path / "absent.json")
    with pytest.raises(PrimitivaError, match="Cannot write"):
        random_model().save(tmp_path / "absent" / "scan.json")
