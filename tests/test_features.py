"""The structure graph, the built-in features, and files that declare more."""

import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import primitiva
from benchmarks.features import kinds_at, surveyed
from benchmarks.scenes.halls import hall
from primitiva.detectors.structure.features import declarations
from primitiva.detectors.structure.features.matching import find_features
from primitiva.detectors.structure.features.measures import measures_of
from primitiva.detectors.structure.graph import structure_graph
from primitiva.detectors.structure.rooms.finding import find_rooms
from primitiva.formats.features import load_declarations

MANUAL = (Path(__file__).parents[1] / "docs/features.md").read_text(encoding="utf-8")


class Scanned:
    def __init__(self, points):
        self.site = surveyed(points)
        self.graph = structure_graph(self.site)

    def features(self, path=None):
        return find_features(self.site, self.graph, load_declarations(path))


@pytest.fixture(scope="module")
def truth():
    return hall(0)


@pytest.fixture(scope="module")
def scanned(truth):
    return Scanned(truth.points)


def declare(folder, *features, **rest):
    (path := folder / "own.json").write_text(json.dumps({"version": 1, "features": features, **rest}))
    return path


def assert_recognised(truth, scanned):
    features = scanned.features()
    found = kinds_at(truth.points, scanned.site, scanned.graph, features)
    for kind in set(truth.kinds.tolist()):  # the empty one is the furniture, which must be no feature
        assert np.mean(found[truth.kinds == kind] == kind) > 0.9, kind
    (stairs,) = (one for one in features if one.kind == "stairs")
    assert stairs.steps == truth.steps
    assert (stairs.rise, stairs.run) == pytest.approx((truth.rise, truth.run), abs=0.005)
    return Counter(one.kind for one in features)


def test_a_hall_has_its_features_and_its_furniture_is_none(truth, scanned):
    assert assert_recognised(truth, scanned) == {"floor": 1, "ceiling": 1, "wall": 4, "column": 2, "stairs": 1}


@pytest.mark.parametrize(("seen", "spacing"), [("treads", 0.05), ("risers", 0.04), ("both", 0.06)])
def test_stairs_need_only_treads_or_risers_or_a_few_points(seen, spacing):
    truth = hall(1, seen, spacing=spacing)
    assert_recognised(truth, Scanned(truth.points))


def test_one_scan_may_be_indoors_and_outdoors():
    truth = hall(2, garden=True, spacing=0.055)
    counts = assert_recognised(truth, scanned := Scanned(truth.points))
    elements = find_rooms(scanned.site, scanned.features(), ())
    (ground,), (room,) = ([one for one in elements if one.kind == kind] for kind in ("ground", "room"))
    assert room.area == pytest.approx(48, rel=0.01)
    assert np.ptp(ground.outline @ ground.axes[2]) < 1e-9
    assert [counts[kind] for kind in ("ground", "facade", "roof", "tree", "wall")] == [1, 4, 2, 1, 4]


def test_only_a_shaft_is_a_round_column(scanned):
    assert sorted(one.round for one in scanned.features() if one.kind == "column") == [False, True]


def test_what_is_barely_large_enough_is_doubtful(scanned, tmp_path):
    def confidence(least):
        top = {"shape": "plane", "tilt": [0, 1], "top": [0.74, 0.76], "area": [least, None]}
        features = scanned.features(declare(tmp_path, {"kind": "top", "parts": [top]}))
        return max(one.confidence for one in features if one.kind == "top")

    assert 0.5 < confidence(1) < 0.9 < confidence(0.1) < 1


def test_a_table_rests_on_its_legs_and_they_on_the_floor(scanned):
    graph, measures = scanned.graph, measures_of(scanned.site, scanned.graph)
    assert sorted(measures) == sorted(declarations.MEASURES)
    (top,) = np.flatnonzero((measures["tilt"] < 1) & (np.abs(measures["top"] - 0.75) < 0.01) & (measures["area"] > 1))
    (floor,) = np.flatnonzero(measures["base"])
    legs = graph.support[graph.support[:, 0] == top, 1]
    assert len(legs) == 4
    assert all([leg, floor] in graph.support.tolist() for leg in legs)
    assert floor not in graph.support[:, 0]
    assert floor not in graph.neighbours[top]
    assert graph.context[floor] > 0.99
    assert graph.context[top] < 0.7
    assert graph.segments.coverage[floor] > 0.95


@pytest.mark.parametrize("points", [np.zeros((1, 3)), np.random.default_rng(0).random((500, 3))])
def test_a_scan_of_nothing_has_no_features(points):
    assert Scanned(points).features() == []


def test_the_manuals_example_finds_a_table_and_shelves(scanned, tmp_path):
    (path := tmp_path / "own.yaml").write_text(re.search(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)[1])
    own = {one.kind: one for one in scanned.features(path)}
    assert own["desk"].size == pytest.approx([1.6, 0.9, 0.75], abs=0.05)
    assert len(own["shelving"].segments) == 7
    kinds = [one.kind for one in load_declarations(path).openings if one.fits(width=2.6, height=2.2, sill=0)]
    assert kinds == ["gate", "door"]


def test_the_manual_names_every_measure():
    names = (*declarations.MEASURES, *declarations.RELATIONS, *declarations.CONTACTS)
    assert [name for name in names if f"`{name}`" not in MANUAL] == []


def test_a_kind_is_replaced_or_dropped_and_follows_those_that_it_needs(scanned, tmp_path):
    column = {"kind": "column", "parts": [{"shape": "cylinder", "height": [2, None]}]}
    standing = {
        "kind": "standing",
        "parts": [{"name": "it", "shape": "plane", "height": [2, 2.2]}, {"name": "under", "feature": "floor"}],
        "links": [{"parts": ["it", "under"], "rests_on": True}],
    }
    counts = Counter(one.kind for one in scanned.features(declare(tmp_path, standing, column, without=["stairs"])))
    assert [counts[kind] for kind in ("column", "stairs", "standing")] == [1, 0, 4]


def test_a_pattern_with_too_many_ways_to_fit_is_refused(scanned, tmp_path):
    parts = [{}] * 8 + [{"area": [1e9, None]}]
    with pytest.raises(primitiva.PrimitivaError, match="endless fits in too many ways"):
        scanned.features(declare(tmp_path, {"kind": "endless", "parts": parts}))


@pytest.mark.parametrize(
    ("feature", "cause"),
    [
        ("{parts: [{}]}", "with a kind"),
        ("{kind: room, parts: [{}]}", "cannot be declared"),
        ("{kind: x}", "needs parts"),
        ("{kind: x, parts: [{hieght: [1, 2]}]}", "did you mean height"),
        ("{kind: x, parts: [{height: [2, 1]}]}", "least, most"),
        ("{kind: x, parts: [{height: [.nan, 1]}]}", "least, most"),
        ("{kind: x, parts: [{shape: plain}]}", "unknown name 'plain'"),
        ("{kind: x, parts: [{}, {feature: flor}]}", "did you mean floor"),
        ("{kind: x, parts: [{count: any}]}", "first part"),
        ("{kind: x, element: stairs, parts: [{}]}", "must repeat"),
        ("{kind: x, parts: [{name: a}], links: [{parts: [a, a]}]}", "two different"),
        ("{kind: x, kind: y}", "'kind' twice"),
        ("{kind: x, parts: [&a {}, *a]}", "alias"),
        ("{kind: x", "line 2"),
    ],
)
def test_a_bad_declaration_is_refused_with_its_cause(feature, cause, tmp_path):
    (path := tmp_path / "own.yml").write_text(f"version: 1\nfeatures: [{feature}]")
    with pytest.raises(primitiva.PrimitivaError, match=rf"own\.yml: .*{cause}"):
        primitiva.scene(np.zeros((1, 3)), features=path)


def test_an_aerial_scan_gives_its_roofs_and_trees(data):
    scanned = Scanned(primitiva.read(data / "scans/b9_training.ply").points)
    counts = Counter(one.kind for one in scanned.features())
    assert min(counts["roof"], counts["tree"]) >= 10
    assert set(counts) <= {"ground", "roof", "tree", "facade"}
