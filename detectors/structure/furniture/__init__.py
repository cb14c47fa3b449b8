"""Generated furniture, in metres with z up and the front towards -y. Needs numpy only.

A style is a function that yields the parts of a piece. It takes each free dimension from `pick(low, high)`.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from . import beds, cabinets, pots, seating, tables
from .parts import Mesh, Parts, Pick, joined, standing

Library = dict[str, dict[str, Mesh]]  # by class, then by example

STYLES: dict[str, dict[str, Callable[[Pick], Parts]]] = {
    "chair": {
        "dining": seating.dining_chair,
        "padded": seating.padded_chair,
        "office": seating.office_chair,
        "armchair": seating.armchair,
        "wing": seating.wing_chair,
        "stool": seating.stool,
    },
    "table": {
        "dining": tables.dining_table,
        "long": tables.long_table,
        "coffee": tables.coffee_table,
        "pedestal": tables.pedestal_table,
        "desk": tables.desk,
    },
    "sofa": {
        "two_seater": partial(seating.sofa, seats=2),
        "three_seater": partial(seating.sofa, seats=3),
        "corner": seating.corner_sofa,
    },
    "cabinet": {
        "sideboard": cabinets.sideboard,
        "drawers": cabinets.chest,
        "wardrobe": cabinets.wardrobe,
        "shelves": cabinets.shelves,
    },
    "bed": {"single": partial(beds.bed, sleepers=1), "double": partial(beds.bed, sleepers=2)},
    "pot": {"tapered": pots.tapered_pot, "urn": pots.urn, "planter": pots.planter},
}


def built_in() -> Library:
    """Every style, with each dimension in the middle of its range."""
    return {
        kind: {name: standing(joined(style(_middle))) for name, style in styles.items()}
        for kind, styles in STYLES.items()
    }


def generate(kind: str, rng: np.random.Generator, style: str | None = None) -> Mesh:
    """A piece with random dimensions and details, and of a random style unless one is named."""
    styles = STYLES[kind]
    return standing(joined(styles[style or str(rng.choice(list(styles)))](rng.uniform)))


def _middle(low: float, high: float) -> float:
    return (low + high) / 2
