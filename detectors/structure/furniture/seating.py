"""Chairs and sofas."""

import numpy as np

from .parts import Parts, Pick, about, block, cushion, divided, leaning, legs, paired, rod, turned


def dining_chair(pick: Pick) -> Parts:
    """Of wood, with rails or slats in its back."""
    width, depth, seat, rise = pick(0.4, 0.48), pick(0.4, 0.46), pick(0.43, 0.48), pick(0.36, 0.54)
    post = pick(0.028, 0.044)
    yield from legs(width - 0.02, depth - 0.02, seat - 0.02, (pick(0.3, 0.5) * post, post / 2))
    yield block(about(width - 0.04), about(depth - 0.04), (seat - pick(0.05, 0.09), seat - 0.02))
    yield cushion(about(width), about(depth), (seat - 0.03, seat), 0.01)
    inner, thin = width - 0.02 - 2 * post, about(0.018)
    back = [*paired(block(about(post, (inner + post) / 2), about(post), (0, rise)))]
    back.append(block(about(inner), thin, (rise - pick(0.06, 0.14), rise - 0.005)))
    if pick(0, 1) < 0.6:
        back += [block(about(inner), thin, z) for z in divided((0.06, rise - 0.14), 2, pick(0.03, 0.07))]
    else:
        back += [block(x, about(0.012), (0, rise - 0.03)) for x in divided(about(inner), round(pick(3, 5)), 0.04)]
    yield leaning(back, pick(0.04, 0.2), (depth - post) / 2 - 0.01, seat - 0.02)


def padded_chair(pick: Pick) -> Parts:
    width, depth, seat, padding = pick(0.43, 0.54), pick(0.44, 0.52), pick(0.44, 0.49), pick(0.04, 0.1)
    yield from legs(width - 0.06, depth - 0.06, seat - padding / 2, (0.011, pick(0.012, 0.022)), 8, pick(0, 0.05))
    yield cushion(about(width), about(depth), (seat - padding, seat), 0.025)
    back = cushion(about(width), about(0.7 * padding), (0, pick(0.38, 0.58)), 0.025)
    yield leaning([back], pick(0.08, 0.24), depth / 2 - 0.4 * padding, seat - 0.04)


def office_chair(pick: Pick) -> Parts:
    width, depth, seat, reach = pick(0.45, 0.53), pick(0.44, 0.5), pick(0.44, 0.54), pick(0.27, 0.33)
    for angle in pick(0, 2 * np.pi / 5) + np.arange(5) * 2 * np.pi / 5:
        x, y = reach * np.cos(angle), reach * np.sin(angle)
        yield rod((0, 0, 0.13), (x, y, 0.07), (0.022, 0.015))
        yield rod((x - 0.02, y, 0.028), (x + 0.02, y, 0.028), (0.028, 0.028))
    yield turned([(0.03, 0.09), (0.03, 0.27), (0.018, 0.27), (0.018, seat - 0.11), (0.1, seat - 0.06)], 12)
    yield cushion(about(width), about(depth), (seat - 0.07, seat), 0.03)
    gap = pick(0.05, 0.14)
    spine = block(about(0.07), (0.015, 0.04), (-0.05, gap + 0.15))
    rest = cushion(about(width * pick(0.85, 1)), about(0.05), (gap, pick(0.45, 0.68)), 0.025)
    yield leaning([spine, rest], pick(0.06, 0.22), depth / 2 - 0.02, seat)
    if pick(0, 1) < 0.7:
        x, top = width / 2 + 0.025, seat + pick(0.17, 0.23)
        yield from paired(rod((x - 0.035, 0.04, seat - 0.05), (x, 0.04, top - 0.01), (0.015, 0.015)))
        yield from paired(cushion(about(0.06, x), (-0.12, 0.15), (top - 0.03, top), 0.012))


def stool(pick: Pick) -> Parts:
    radius, seat, splay = pick(0.15, 0.2), pick(0.42, 0.7), pick(0.03, 0.07)
    yield turned([(radius - 0.01, seat - 0.04), (radius, seat - 0.03), (radius, seat - 0.01), (radius - 0.01, seat)])
    yield from legs(1.25 * radius, 1.25 * radius, seat - 0.03, (0.013, 0.018), 8, splay)
    reach, z = 0.625 * radius - 0.018 + 0.6 * splay, 0.4 * (seat - 0.03)
    corners = [(reach, reach, z), (-reach, reach, z), (-reach, -reach, z), (reach, -reach, z)]
    for place, corner in enumerate(corners):
        yield rod(corners[place - 1], corner, (0.009, 0.009))


def armchair(pick: Pick) -> Parts:
    return _upholstered(pick, [pick(0.72, 0.88)], pick(0.48, 0.6))


def wing_chair(pick: Pick) -> Parts:
    """An armchair on legs, with a high back."""
    inner, depth, arm = pick(0.48, 0.58), pick(0.62, 0.76), pick(0.07, 0.12)
    foot, seat, rise = pick(0.14, 0.28), pick(0.42, 0.48), pick(0.55, 0.75)
    yield from legs(inner + 2 * arm - 0.04, depth - 0.04, foot + 0.02, (0.016, 0.028), 8)
    yield cushion(about(inner + arm), about(depth), (foot, seat), 0.03)
    yield from paired(cushion((inner / 2, inner / 2 + arm), about(depth - 0.01), (foot, seat + pick(0.14, 0.22)), 0.03))
    wing = cushion((inner / 2, inner / 2 + 0.7 * arm), (-pick(0.15, 0.3), -0.03), (0.15, rise - 0.04), 0.025)
    back = cushion(about(inner + 1.5 * arm), (-0.12, 0), (-0.05, rise), 0.04)
    yield leaning([back, *paired(wing)], pick(0.08, 0.22), depth / 2, seat)


def sofa(pick: Pick, seats: int) -> Parts:
    return _upholstered(pick, [pick(0.82, 1)] * seats, pick(0.55, 0.75))


def corner_sofa(pick: Pick) -> Parts:
    """With a long seat at one end."""
    depths = [pick(0.85, 1)] * 2 + [pick(1.4, 1.65)]
    return _upholstered(pick, depths if pick(0, 1) < 0.6 else depths[::-1], pick(0.62, 0.78))


def _upholstered(pick: Pick, depths: list[float], seat_width: float) -> Parts:
    """A seat for each depth, between two arms."""
    inner, depth, arm = len(depths) * seat_width, min(depths), pick(0.08, 0.22)
    foot, seat, height, soft = pick(0.03, 0.17), pick(0.4, 0.47), pick(0.72, 0.95), pick(0.02, 0.06)
    rear, lean = depth / 2, pick(0.1, 0.3)
    yield from legs(inner + 2 * arm - 0.06, depth - 0.08, foot + 0.02, (0.016, 0.026), 8)
    yield from paired(cushion((inner / 2, inner / 2 + arm), about(depth), (foot, seat + pick(0.1, 0.24)), soft))
    yield cushion(about(inner + arm), (rear - 0.13, rear - 0.002), (foot, height - 0.06), soft)
    for x, reach in zip(divided(about(inner), len(depths)), depths, strict=True):
        front = rear - reach
        yield block(x, (front + 0.02, rear - 0.05), (foot + 0.002, seat - 0.13))
        yield cushion(x, (front, rear - 0.13), (seat - 0.14, seat), soft)
        yield leaning([cushion(x, (-0.15, 0), (0, height - seat), soft)], lean, rear - 0.17, seat - 0.03)
        if reach > depth:
            for side in (x[0] + 0.06, x[1] - 0.06):
                yield rod((side, front + 0.08, 0), (side, front + 0.08, foot + 0.02), (0.016, 0.026))
