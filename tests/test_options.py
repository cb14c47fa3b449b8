import numpy as np
import pytest

from primitiva import PrimitivaError
from primitiva.options import COMMON, DETECT, resolve
from scripts import options_page

ALL = DETECT + COMMON


def test_unset_options_get_their_defaults():
    defaults = {option.name: option.default for option in ALL}
    assert resolve(ALL, {}) == resolve(ALL, dict.fromkeys(defaults)) == resolve(ALL, defaults) == defaults


@pytest.mark.parametrize(
    ("name", "given", "plain"),
    [
        ("tolerance", np.float32(0.5), 0.5),
        ("tolerance", 2, 2.0),
        ("count", np.int64(3), 3),
        ("units", "MM", "mm"),
        ("kinds", "cone", ("cone",)),
        ("kinds", ["torus", "Plane", "torus"], ("plane", "torus")),
    ],
)
def test_values_become_plain(name, given, plain):
    value = resolve(ALL, {name: given})[name]
    assert (value, type(value)) == (plain, type(plain))


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"tolerence": 1}, "Unknown option 'tolerence'; the options are tolerance"),
        ({"tolerance": -1}, "at least 0"),
        ({"tolerance": float("nan")}, "finite number"),
        ({"tolerance": "1"}, "finite number"),
        ({"count": 1.5}, "whole number"),
        ({"count": True}, "whole number"),
        ({"seed": 2**31}, "at most"),
        ({"kinds": []}, "at least one of"),
        ({"kinds": ["plane", "box"]}, "not 'box'"),
        ({"manhattan": "yes"}, "True or False"),
        ({"up": 2}, "one of x, y, z"),
    ],
)
def test_bad_values_are_named(given, cause):
    with pytest.raises(PrimitivaError, match=cause):
        resolve(ALL, given)


def test_the_reference_page_is_current():
    assert options_page.PAGE.read_text(encoding="utf-8") == options_page.page(), "run scripts/options_page.py"
