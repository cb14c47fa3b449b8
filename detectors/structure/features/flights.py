"""Steps in points that the detector did not part into treads and risers, because they are few or noisy."""

import numpy as np

from ...arrays import Flags, Floats, Ints
from ..segments import UP, Segments, axes_about
from ..site import Site
from .declarations import Repeat
from .series import MOST_HIDDEN, Series, spans

_FEWEST_POINTS, _MOST_POINTS, _FEWEST_A_STEP = 100, 1000, 10
_TIGHT = 0.1  # in rises: how near points must be to steps that only they suggest, as a few twigs fit any loosely
_LOOSE = 0.04  # and in metres, to steps that are known
_ON_PROFILE = 0.75  # the share of a segment that must lie on the steps
_PERIODS = np.geomspace(0.15, 0.8, 90)  # along the slope
_REFITS = 5


def series_within(site: Site, segments: Segments, rough: int) -> Series | None:
    """The steps that explain one segment. Its strongest wave about its mean plane gives a guess to refit."""
    if len(points := _few(site, segments, rough)) < _FEWEST_POINTS:
        return None
    middle = points.mean(axis=0)
    normal = np.linalg.eigh((points - middle).T @ (points - middle))[1][:, 0]
    if not 0.5 < abs(normal[2]) < 0.99:
        return None
    normal = normal * np.sign(normal[2])
    slope = axes_about(normal, UP)[0]
    along, off = (points - middle) @ slope, (points - middle) @ normal
    waves = np.exp(2j * np.pi * along / _PERIODS[:, None]) @ off
    period, phase = _PERIODS[np.abs(waves).argmax()], np.angle(waves[np.abs(waves).argmax()])
    rise, run = period * slope[2], period * normal[2]
    forward = slope * [1, 1, 0] / normal[2]
    crest = phase / (2 * np.pi) * period
    nosing = middle + crest * slope + rise * run / period / 2 * normal
    series: Series | None = Series(np.array([rough]), 0, rise, run, forward, np.array([nosing @ forward, nosing[2]]))
    for _ in range(_REFITS):
        series = series and _refitted(series, points)
    return series if series and _lies_on(series, points, series.rise * _TIGHT) else None


def completed(site: Site, segments: Segments, series: Series, free: Ints, repeat: Repeat) -> Series | None:
    """With those of the free segments that lie on its steps or continue them. None if it is then not as declared."""
    forward, first = series.forward, series.segments[0]
    across, step = np.array([-forward[1], forward[0], 0]), np.array([series.run, series.rise])
    beside = np.abs((segments.centers[free] - segments.centers[first]) @ across)
    places = (np.column_stack([segments.centers[free] @ forward, segments.centers[free, 2]]) - series.first) / step
    near = free[(beside <= spans(segments, series.segments, across).max() / 2) & (np.ptp(places, axis=1) <= 2)]
    more = [one for one in np.setdiff1d(near, series.segments) if _lies_on(series, _few(site, segments, one), _LOOSE)]
    numbers = {one: _numbers(site, series, segments.rows[one]) for one in (*series.segments, *more)}
    seen = np.unique(np.concatenate(list(numbers.values())))
    seeded = np.concatenate([numbers[one] for one in series.segments])
    flights = np.split(seen, np.flatnonzero(np.diff(seen) > MOST_HIDDEN + 1) + 1)
    own = max(flights, key=lambda flight: np.isin(seeded, flight).sum())
    if not len(own) or not repeat.allows(len(own), series.rise, series.run):
        return None
    members = np.union1d(series.segments, [one for one in more if np.isin(numbers[one], own).any()]).astype(np.int32)
    return series._replace(segments=members, steps=int(own[-1] - own[0]) + 1, first=series.first + own[0] * step)


def _few(site: Site, segments: Segments, segment: int) -> Floats:
    rows = segments.rows[segment]
    return site.points[rows[:: len(rows) // _MOST_POINTS + 1]]


def _nearest(series: Series, points: Floats) -> tuple[Floats, Flags, Floats]:
    """For each point, the number of the nearest step, whether that is its riser, and the distance."""
    ahead, high = points @ series.forward - series.first[0], points[:, 2] - series.first[1]
    numbers = np.round([high / series.rise, ahead / series.run])  # of the nearest tread, and riser
    ahead, high = ahead - numbers * series.run, high - numbers * series.rise
    to_tread = np.hypot(high[0], ahead[0] - ahead[0].clip(0, series.run))
    to_riser = np.hypot(ahead[1], high[1] - high[1].clip(-series.rise, 0))
    on_riser = to_riser < to_tread
    return np.where(on_riser, numbers[1], numbers[0]), on_riser, np.minimum(to_tread, to_riser)


def _lies_on(series: Series, points: Floats, tolerance: float) -> bool:
    return bool(len(points) and np.mean(_nearest(series, points)[2] <= tolerance) >= _ON_PROFILE)


def _numbers(site: Site, series: Series, rows: Ints) -> Floats:
    """Of the steps that some points show, not counting a few round the corner from one."""
    numbers, _, distances = _nearest(series, site.points[rows])
    seen, counts = np.unique(numbers[distances <= _LOOSE], return_counts=True)
    return seen[counts >= max(_FEWEST_A_STEP, counts.max(initial=0) / 4)]


def _refitted(series: Series, points: Floats) -> Series | None:
    """The heights of the points on treads give the rise, and the places of those on risers the run and the heading."""
    numbers, on_riser, distances = _nearest(series, points)
    close = distances <= 3 * np.median(distances)
    treads, risers = close & ~on_riser, close & on_riser
    if min(len(np.unique(numbers[own])) for own in (treads, risers)) < 2:
        return None
    across = np.array([-series.forward[1], series.forward[0], 0])
    terms = np.column_stack([np.ones(len(points)), numbers, points @ across])
    height, rise = np.linalg.lstsq(terms[treads, :2], points[treads, 2], rcond=None)[0]
    front, run, turn = np.linalg.lstsq(terms[risers], points[risers] @ series.forward, rcond=None)[0]
    if min(rise, run) < _PERIODS[0] / 4:
        return None
    scale = np.hypot(1, turn)
    forward = (series.forward - turn * across) / scale
    return Series(series.segments, 0, float(rise), float(run / scale), forward, np.array([front / scale, height]))
