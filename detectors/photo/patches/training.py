"""From examples to a model, in stages that can be resumed."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....progress import Progress, part_of
from ...arrays import Singles
from . import cues
from .descent import Lessons, descend, first_weights
from .discovery import Pool, discover
from .examples import Example, varied
from .grids import Shape, resized
from .hog import pyramid
from .model import Arrays, NormalModel
from .network import Weights
from .primitives import Primitives, Voters
from .shots import cells_for

Stages = Callable[[str, Callable[[], Arrays]], Arrays]
"""Takes a stage's name and its work. Gives what an earlier run made of it, or does the work and keeps the result."""

_POOLED_VIEWS = 300  # for each half, at most
_MOST_LESSONS = 5000  # 0.6 GB
_STEPS_IN_A_STAGE = 200
_RATE, _FURTHER_RATE = 0.02, 0.004


class Recipe(NamedTuple):
    primitives: int
    steps: int
    seed: int
    base: NormalModel | None  # whose network is trained further


class Trained(NamedTuple):
    model: NormalModel
    portraits: NDArray[np.uint8]  # of each primitive's best instances


def train_model(
    examples: Sequence[Example], recipe: Recipe, stages: Stages, pool: Executor, progress: Progress
) -> Trained:
    """Each half of the examples gives half of the primitives, and the network learns from their votes on the other.

    On the frames that they were found in, primitives are far surer than they will be on a new picture.
    """
    (count, steps, seed, base), cells = recipe, cells_for(examples[0].shot.cells)
    found = stages("primitives", partial(_discovered, examples, cells, count, seed, part_of(progress, 0, 0.1)))
    primitives = Primitives(*(found[name] for name in Primitives._fields))
    halves = [Primitives(*(part[found["halves"] == half] for part in primitives)) for half in (0, 1)]
    views = min(3 * steps, 10 * len(examples), _MOST_LESSONS)
    lessons = _lessons(examples, cells, halves, views, seed, pool, part_of(progress, 0.1, 0.35))
    means, spreads = (base.means, base.spreads) if base else _moments(lessons.cues)
    for view in lessons.cues:
        view[:] = (view - means) / spreads
    weights = _fitted(lessons, recipe, stages, pool, part_of(progress, 0.35, 1))
    model = NormalModel(primitives, means, spreads, weights)
    return Trained(NormalModel.from_arrays(model.arrays()), found["portraits"])  # as it will be read from its file


def _discovered(examples: Sequence[Example], cells: Shape, count: int, seed: int, progress: Progress) -> Arrays:
    """The halves are runs of frames, as neighbours in a folder often show the same room."""
    random = np.random.default_rng(seed)
    pools: list[Pool] = []
    for half in np.array_split(np.arange(len(examples)), 2):
        progress(len(pools) / 5, "Sampling patches")
        frames = np.resize(random.permutation(half), min(4 * len(half), _POOLED_VIEWS)).tolist()
        pools.append(Pool([varied(examples[frame], cells, random) for frame in frames], frames, random))
    first = discover(pools[0], pools[1], count // 2, random, part_of(progress, 0.4, 0.7))
    second = discover(pools[1], pools[0], count - count // 2, random, part_of(progress, 0.7, 1))
    both = Primitives(*map(np.concatenate, zip(first.primitives, second.primitives, strict=True)))
    halves = np.repeat([0, 1], [len(first.portraits), len(second.portraits)])
    return both._asdict() | {"portraits": np.concatenate([first.portraits, second.portraits]), "halves": halves}


def _lessons(
    examples: Sequence[Example],
    cells: Shape,
    halves: list[Primitives],
    count: int,
    seed: int,
    pool: Executor,
    progress: Progress,
) -> Lessons:
    lessons = Lessons(*(np.empty((count, *cells, *shape), np.float16) for shape in ((cues.COUNT,), (3, 3), (3,))))
    voters = list(map(Voters, halves))

    def prepare(number: int) -> None:
        frame = number * len(examples) // count
        view = varied(examples[frame], cells, np.random.default_rng((seed, number)))
        levels = pyramid(view.shot)
        votes = voters[2 * frame < len(examples)].transfer(levels, cells)
        lessons.cues[number] = cues.cues_of(view.shot, levels[0], votes)
        lessons.axes[number], lessons.normals[number] = view.shot.axes(cells), resized(view.normals, cells)

    for done, _ in enumerate(pool.map(prepare, range(count))):
        progress(done / count, "Voting on varied views")
    return lessons


def _moments(values: NDArray[np.float16]) -> tuple[Singles, Singles]:
    sample = values[:: max(len(values) // 200, 1)].reshape(-1, cues.COUNT).astype(np.float64)
    return sample.mean(axis=0).astype(np.float32), (sample.std(axis=0) + 0.03).astype(np.float32)


def _fitted(lessons: Lessons, recipe: Recipe, stages: Stages, pool: Executor, progress: Progress) -> Weights:
    _, steps, seed, base = recipe
    first, most = (base.weights, _FURTHER_RATE) if base else (first_weights(seed), _RATE)

    def stage(state: Arrays, start: int) -> Arrays:
        weights, momenta = ({name: both[which] for name, both in state.items()} for which in (0, 1))
        for step in range(start, min(start + _STEPS_IN_A_STAGE, steps)):
            progress(step / steps, "Fitting the network")
            rate = most * min((step + 1) / 20, 1 - step / steps)
            descend(weights, momenta, lessons, rate, (seed, step), pool)
        return {name: np.stack([weights[name], momenta[name]]) for name in state}

    state: Arrays = {name: np.stack([layer, 0 * layer]) for name, layer in first.items()}
    for start in range(0, steps, _STEPS_IN_A_STAGE):
        state = stages(f"network-{start}", partial(stage, state, start))
    return {name: both[0] for name, both in state.items()}
