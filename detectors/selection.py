"""Which kind of surface a sample lies on: the plainest that explains it."""

import math

from .candidates import fit_kinds
from .compiled import kernel, lean_kernel
from .fitting import cost, misfit, refine
from .paraboloid import fit_paraboloid
from .samples import PRECISION, Sample, position, principal_axes, size
from .shapes.kinds import FREEDOM, normal
from .shapes.shape import CYLINDER, KIND_COUNT, PLANE, Shape, shape_in
from .vectors import dot

# What each kind must gain, in squared sigmas, to be chosen over a plane. A narrow ring fits a sphere as well as a
# cylinder or a cone, and is seldom one, so the sphere costs more than its four parameters would suggest.
PRICES = (0.0, 46.0, 24.0, 36.0, 64.0, 100.0)
BY_PRICE = sorted(range(KIND_COUNT), key=PRICES.__getitem__)
NO_KIND = -1
_CLOSE_CALL = 10.0  # in squared sigmas: odds of about 150 to 1


@lean_kernel
def turn_between(a: Shape, b: Shape, sample: Sample) -> float:
    """About the RMS angle between the two shapes' normals at the points, in degrees."""
    total = 0.0
    for i in range(size(sample)):
        total += 1 - dot(normal(a, position(sample, i)), normal(b, position(sample, i))) ** 2
    return math.degrees(math.sqrt(abs(total) / size(sample)))


def explains(
    plain: Shape, fitted: Shape, sample: Sample, scatter: float, price: float, warp: float, depth: float
) -> bool:
    """Whether `plain` can stand for a shape that was fitted to the sample with this scatter.

    Enough points make the slightest bow significant. So beyond its price, the fitted shape must earn its place by
    turning the normals further than a warp does, or by lying more than `depth` sigmas deeper.
    """
    count = sample.shape[1]
    if misfit(plain, sample, scatter) - misfit(fitted, sample, scatter) <= price:
        return True
    deep, most_turn = depth * scatter, 2 + 2 * warp
    if plain.kind == PLANE != fitted.kind:  # a shallow curve that fits roughly is a wall with things on it
        most_turn += 1.75 * warp * min(max(scatter - 1, 0), 2)
    return (
        turn_between(plain, fitted, sample) <= most_turn
        and misfit(plain, sample, deep) - misfit(fitted, sample, deep) <= count
    )


@kernel
def _is_bent(flat: Shape, scatter: float, sample: Sample) -> bool:
    """Whether a paraboloid gains enough over the plane for the curved kinds to be worth fitting."""
    center, spread, widths = principal_axes(sample)
    heights = fit_paraboloid(sample, center, spread, sample[PRECISION])[1]
    for i in range(size(sample)):
        heights[i] *= sample[PRECISION, i]
    gain = misfit(flat, sample, scatter) - cost(heights, scatter)
    return gain > PRICES[CYLINDER] / 2 or widths[1] * sample[PRECISION, 0] < 4 * scatter


def choose(sample: Sample, known: Shape, warp: float, bias: float = 0.0) -> tuple[Shape, float, int]:
    """The shape, its scatter, and the kind that came close, or NO_KIND. `known` is the best guess so far.

    `bias` is the gain for each point, in squared sigmas, that a richer kind could make from strays alone.
    """
    if known.kind == PLANE:
        flat, scatter = refine(known, sample, 3)
        if scatter < 1.5 + warp and not _is_bent(flat, scatter, sample):
            return flat, scatter, NO_KIND
    rows, fitted = fit_kinds(sample, known)
    scatters = fitted.tolist()
    shapes = {kind: shape_in(rows, kind) for kind in BY_PRICE if scatters[kind] < math.inf}
    if not shapes:
        return known, math.inf, NO_KIND
    least = min(scatters)
    scores = {kind: misfit(shape, sample, least) + PRICES[kind] for kind, shape in shapes.items()}
    best = min(scores, key=scores.__getitem__)
    # More freedom always follows a warp better, and all scatter above 1 is warp.
    forgiven = sample.shape[1] * (bias + warp * (1.2 - 0.8 / max(least, 1.0) ** 2))
    chosen = next(
        kind
        for kind, shape in shapes.items()
        if kind == best
        or explains(shape, shapes[best], sample, least, PRICES[best] - PRICES[kind] + forgiven, warp, 1 + 7 * warp)
    )
    # A kind with no more freedom that fits as well is a close call, whatever its price.
    prices = {kind: PRICES[chosen if FREEDOM[kind] <= FREEDOM[chosen] else kind] for kind in scores}
    rivals = [
        kind
        for kind in scores
        if kind != chosen and scores[kind] - PRICES[kind] + prices[kind] < scores[chosen] + _CLOSE_CALL
    ]
    return shapes[chosen], scatters[chosen], min(rivals, key=scores.__getitem__, default=NO_KIND)
