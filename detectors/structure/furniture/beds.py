"""Beds, with the head towards +y."""

from .parts import Parts, Pick, about, block, cushion, divided, legs


def bed(pick: Pick, sleepers: int) -> Parts:
    width, length = pick(0.8, 1.05) if sleepers == 1 else pick(1.4, 1.85), pick(1.9, 2.1)
    foot, top, outer, head = pick(0.04, 0.2), pick(0.44, 0.6), width + pick(0.04, 0.12), length / 2
    frame = top - pick(0.14, 0.2)
    yield from legs(outer, length + 0.06, foot, (0.025, 0.03))
    yield block(about(outer), about(length + 0.06), (foot, frame))
    yield cushion(about(outer), (head, head + pick(0.04, 0.1)), (foot, top + pick(0.25, 0.6)), 0.015)
    if pick(0, 1) < 0.3:
        yield cushion(about(outer), (-head - 0.05, -head), (foot, top + pick(0, 0.15)), 0.015)
    yield cushion(about(width), about(length), (frame - 0.04, top), 0.04)
    yield cushion(about(width + 0.03), (-head - 0.015, head - pick(0.55, 0.7)), (frame, top + 0.03), 0.05)
    for x in divided(about(width), sleepers, pick(0.12, 0.22)):
        yield cushion(x, (head - 0.46, head - 0.05), (top - 0.02, top + 0.1), 0.06)
