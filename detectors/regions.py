"""Regions: shapes that own points of a cloud. Methods propose them, and the shared finishing improves them."""

from dataclasses import dataclass, field

import numpy as np

from .arrays import Flags, Floats, Ints
from .cloud import Cloud
from .flooding import FREE, INLIER_SIGMAS, Claims, draw, no_claims
from .grouping import members_by_label, translate
from .labelling import Choices, Rivals, no_choices, relabel
from .pieces import Pieces, gather, no_pieces
from .samples import Sample, thinness, without_outskirts
from .selection import NO_KIND
from .shapes.shape import ROW_WIDTH, Shape, as_row

_DEEP_IN_NOISE = 8.0  # a region at most this many times as wide as thick


@dataclass
class Region:
    shape: Shape
    scatter: float  # of its points, where 1 is the noise within a small patch
    runner_up: int = NO_KIND
    chosen_from: int = 0  # how many points it had when its kind was chosen
    checked_with: int = 0  # how many it had when it was last fitted and found sound
    orderly: bool = False  # the normals of its cells bear it out
    two_sided: bool = False  # its near and far sides count as one piece
    witnesses: Ints | None = None  # all the points that it rests on, where its own are too few to judge it by

    @property
    def settled(self) -> bool:
        """No move may change it."""
        return self.witnesses is not None


@dataclass(frozen=True)
class Trust:
    """How closely this scan's surfaces follow ideal shapes."""

    scatter: float = 1.0  # what is usual for a surface of a thousand points
    warp: float = 0.0  # 0 if errors are independent, up to 1 if they bend whole surfaces, as real sensors' do
    exact: bool = False  # there is no noise to speak of
    noisy: bool = False  # there is noise, and it was measured rightly
    fixed_band: bool = False  # the user set the tolerance

    def band(self, region: Region) -> float:
        """How many noise sigmas from its shape a growing region takes points.

        A small patch shows less scatter than the whole of its surface will, so it gets room to grow.
        """
        if self.fixed_band:
            return INLIER_SIGMAS
        most = self.scatter * (1.3 + self.warp)
        return INLIER_SIGMAS * min(max(region.scatter, min(self.scatter, 4 * region.scatter)), most)

    def outer_band(self, region: Region) -> float:
        """The band for labelling. Real sensors' errors have longer tails than Gaussian noise."""
        return self.band(region) * (1 if self.fixed_band else 1.1 + 0.5 * self.warp)


@dataclass
class Segmentation:
    """A cloud's regions, in the order of their labels in `claims.owner`."""

    cloud: Cloud
    trust: Trust
    size: float = 1.0  # one working unit in the input's, for the lengths among the options
    regions: list[Region] = field(default_factory=list)
    finished: bool = False  # no move would change it
    claims: Claims = field(init=False)
    on_edge: Flags = field(init=False)  # points that lie on a second shape too, at an angle to their own
    choices: Choices = field(init=False)  # the rule of the last relabelling
    _pieces: Pieces = field(init=False)
    _cluttered: Flags = field(init=False)  # cells whose labelled points may be strays
    _members: list[Ints] | None = None

    def __post_init__(self) -> None:
        self.choices, self._pieces = no_choices(self.cloud), no_pieces(self.cloud)
        self.claims = no_claims(self.cloud)
        self.on_edge, self._cluttered = np.zeros(len(self.cloud.points), bool), np.zeros(len(self.cloud.centers), bool)

    def add(self, region: Region, members: Ints) -> None:
        self.claims.owner[members] = len(self.regions)
        self.regions.append(region)
        self._members, self.finished = None, False

    def members(self) -> list[Ints]:
        if self._members is None:
            self._members = members_by_label(self.claims.owner, len(self.regions))
        return list(self._members)

    def pieces(self) -> Pieces:
        """Valid until the next call."""
        gather(self.cloud, self.claims.owner, self._pieces)
        return self._pieces

    def sample(self, region: Region, members: Ints, most: int) -> Sample:
        """The points to fit to. Those on an edge may be a neighbour's, and would bend the fit towards it."""
        sample = draw(self.cloud, self._inner(members, most + most // 2), most)
        if len(members) < 500 or thinness(sample, region.scatter) > _DEEP_IN_NOISE:
            return sample
        # Its curvature needs many points, and a few strays beyond its ends would outweigh them all.
        return without_outskirts(draw(self.cloud, self._inner(members, max(most, 6000)), len(members)))

    def _inner(self, members: Ints, most: int) -> Ints:
        members = members[:: len(members) // most + 1]
        return _unless_few(members[~(self.on_edge[members] | self._in_clutter(members))], members)

    def clear(self, members: Ints) -> Ints:
        """The members to trim to. Those in clutter may be strays that happen to lie on the shape's extension."""
        return _unless_few(members[~self._in_clutter(members)], members)

    def _in_clutter(self, members: Ints) -> Flags:
        return self._cluttered[self.cloud.cell_of[members]]

    def renumber(self, labels: list[int] | Ints, regions: list[Region]) -> None:
        """Give each old label's points a new label among these regions, or set them FREE."""
        translate(self.claims.owner, np.append(labels, FREE).astype(np.int32))
        self.regions, self._members = regions, None

    def keep(self, kept: list[bool]) -> None:
        if not all(kept):
            labels = np.where(kept, np.cumsum(kept) - 1, FREE)
            self.renumber(labels, [region for region, keep in zip(self.regions, kept, strict=True) if keep])

    def shape_table(self) -> Floats:
        return np.array([as_row(region.shape) for region in self.regions]).reshape(-1, ROW_WIDTH)

    def relabel(self) -> Rivals:
        """Let the regions compete for the points along their borders."""
        bands = np.array([self.trust.outer_band(region) for region in self.regions])
        scatters = np.array([max(region.scatter, self.trust.band(region) / 4) for region in self.regions])
        rivals = Rivals(self.shape_table(), scatters, bands)
        relabel(self.cloud, self.pieces(), rivals, self.choices, self.claims.owner, self.on_edge)
        self._members, self._cluttered = None, 2 * self._pieces.free > np.diff(self.cloud.start)
        return rivals


def _unless_few(some: Ints, members: Ints) -> Ints:
    return some if len(some) >= max(30, 0.3 * len(members)) else members.copy()
