"""Compiling the kernels that only some clouds need, so that no later run pauses for them."""

import numpy as np

from .assemblies.finding import assembled
from .cloud import prepare
from .flooding import draw
from .merging import mean_normal, widen_noise
from .model import Extent, Model, Primitive
from .relations.finding import find
from .relations.fits import fits_of
from .relations.measures import nudged
from .rims import best_wall
from .samples import principal_axes, without_outskirts
from .seeds import consensus_band, consensus_plane
from .splitting import two_planes


def compile_rare_kernels() -> None:
    """Call each once, on points whose result does not matter."""
    rows = np.arange(100, dtype=np.int32)
    cloud = prepare(np.random.default_rng(0).random((len(rows), 3)), rows.copy(), None).cloud
    sample = draw(cloud, rows, len(rows))
    shape = consensus_plane(sample, 1.0)[0]
    principal_axes(sample)
    without_outskirts(sample)
    two_planes(sample, 0)
    mean_normal(shape, sample)
    consensus_band(sample, shape, 1.0)
    widen_noise(cloud, shape, rows, 1.0)
    best_wall(cloud.points, rows, rows, shape.axis, 1.0)
    corner = Model([_side_of_cube(0), _side_of_cube(1)], rows)
    fits = fits_of(corner, is_mesh=False)
    find(fits)
    nudged(fits.shapes)
    assembled(corner, fits, is_sided=False)


def _side_of_cube(number: int) -> Primitive:
    axes = np.roll(np.eye(3), number, axis=0).tolist()
    extent = Extent(axes[2], axes, [[[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]])
    return Primitive(number, "plane", {"point": axes[2], "normal": axes[2]}, extent, support=1000)
