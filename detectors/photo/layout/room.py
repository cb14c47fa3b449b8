"""The walls and the ceiling that best explain what the boxes leave of a picture."""

import numpy as np

from ...arrays import Floats, Singles
from .blocks import EYE, FAR, TOP, corners_of, offsets_of
from .edges import tallied
from .evidence import Evidence
from .moves import climbed

USUAL_HEIGHT = 2.7
_USUAL_DISTANCE = 3.5
_NEAREST_WALL, _LOWEST, _HIGHEST = 0.3, EYE + 0.25, 6.0
# Pairs are for a bare picture and for a busy one.
_MISS = 0.2  # the cost of a pixel of edge that is not seen; furniture hides much of a room's
_ASTRAY = 0.4  # that of a pixel of a segment that points out of its plane
_FACING = (3, 12)  # the worth of a sample of the normal map that agrees
_THROUGH = 4000.0  # the cost of a box that reaches through a wall, for its whole distance
_BACKED = (0, 200)  # the worth of a wall just behind a box
_ODD = (8, 25)  # that of a side at e times its usual distance
_MOST_LINES = 7  # for each wall
_MOST_PROBES = 500
_SIGNS = np.array([-1, 1, -1, 1])


def find_room(evidence: Evidence, boxes: list[Floats]) -> Floats:
    """`evidence` has the boxes taken."""
    step = len(evidence.probes.rays) // _MOST_PROBES + 1
    probes = np.flatnonzero(evidence.is_open(evidence.probes.rays) & evidence.unclaimed())[::step]
    follows = evidence.segments.follow(np.eye(3))[:, evidence.probes.owners[probes]]
    astray = (follows & (follows.sum(axis=0) == 1)) * evidence.probes.weights[probes] * step
    is_open = evidence.is_open(evidence.grid)
    rays = np.vstack([evidence.probes.rays[probes], evidence.grid[is_open]]).T.astype(np.float32)
    agreement = (evidence.facing * -np.sign(evidence.grid))[is_open].T
    # Of each ray, on each axis.
    worths = np.hstack([-_ASTRAY * astray, evidence.between(_FACING) * agreement]).astype(np.float32)
    feet = np.vstack([np.zeros((1, 3)), *map(corners_of, boxes)])
    reaches = np.abs([feet[:, 0].min(), feet[:, 0].max(), feet[:, 1].min(), feet[:, 1].max()])

    def merit(rooms: Floats) -> Floats:
        walls, heights = rooms[:, :4] * _SIGNS, rooms[:, TOP]
        is_fair = (walls > _NEAREST_WALL).all(axis=1) & (heights > _LOWEST) & ((heights < _HIGHEST) | (heights >= FAR))
        rooms, walls, heights = rooms[is_fair], walls[is_fair], heights[is_fair]
        seen, borne, *_ = tallied(rooms, evidence, 24, within=True)
        through = (reaches / walls - 1.02).clip(0, 0.1).sum(axis=1)
        backed = evidence.between(_BACKED) * (np.abs(reaches / walls - 1) < 0.03).sum(axis=1)
        odd = np.column_stack([np.log(walls / _USUAL_DISTANCE), 4 * np.log(heights / USUAL_HEIGHT)]) ** 2 + 1
        odd = (odd * (np.abs(rooms[:, :5]) < FAR)).sum(axis=1)
        merits = np.full(len(is_fair), -np.inf)
        merits[is_fair] = ((1 + _MISS) * borne - _MISS * seen).sum(axis=0) - _THROUGH * through
        merits[is_fair] += _planes_worth(rooms, rays, worths) + backed - evidence.between(_ODD) * odd
        return merits

    room = climbed(_first_rooms(evidence, reaches), evidence.free, merit, (6, 4, 3, 2, 2, 1, 1))[0]
    return np.clip(room, -FAR, FAR)


def _planes_worth(rooms: Floats, rays: Singles, worths: Singles) -> Floats:
    """The sum over the rays of their worth on the axis of the side that they meet."""
    ends = offsets_of(rooms).T.astype(np.float32)
    x, y, z = ((1 / ends[:, 2 * axis : 2 * axis + 2]) @ _split(rays[axis]) for axis in range(3))
    on_walls = np.maximum(x, y) > z
    on_x = on_walls & (x > y)
    return worths[2].sum() + on_walls @ (worths[1] - worths[2]) + on_x @ (worths[0] - worths[1])


def _split(values: Singles) -> Singles:
    return np.stack([np.minimum(values, 0), np.maximum(values, 0)])


def _first_rooms(evidence: Evidence, reaches: Floats) -> Floats:
    """Each pair of neighbouring walls, at their longest lines on the floor or a usual ceiling, or behind the boxes."""
    segments, choices = evidence.segments, []
    rays, follows = segments.middles, segments.follow(np.eye(3))
    worths = np.bincount(evidence.probes.owners, evidence.probes.weights * evidence.unclaimed()) * segments.weights
    with np.errstate(divide="ignore", invalid="ignore"):
        places = rays * np.where(rays[:, 2:] < 0, -EYE, USUAL_HEIGHT - EYE) / rays[:, 2:]
    for side, sign in enumerate(_SIGNS):
        distances = sign * places[:, side // 2]
        lines = np.flatnonzero(follows[1 - side // 2] & (distances > _NEAREST_WALL) & (distances < FAR / 2))
        best = lines[np.argsort(-worths[lines], kind="stable")[:_MOST_LINES]]
        is_ahead = (sign * evidence.grid[:, side // 2] > 0).any()
        choices.append(sign * np.array([FAR, *distances[best], *[2.5, _USUAL_DISTANCE, reaches[side]] * int(is_ahead)]))
    rooms = []
    for x, y in ((0, 2), (0, 3), (1, 2), (1, 3)):
        values = [choices[side] if side in (x, y) else choices[side][:1] for side in range(4)]
        rooms.append(np.stack(np.meshgrid(*values, [2.2, USUAL_HEIGHT, 3.5, FAR], [0]), axis=-1).reshape(-1, 6))
    return np.vstack(rooms)
