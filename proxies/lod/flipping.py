"""Turn the diagonal of two triangles wherever that brings them nearer to the source."""

from ...detectors.arrays import Flags
from ...detectors.compiled import lean_kernel
from ...detectors.vectors import dot, row, unit
from ..simplification.fans import Fans, next_corner, others, reattach, uses
from .ledger import Ledger, book, gap_change, stray_change
from .nearest import doubled_area
from .patches import Patch, is_sliver, new_corners, propose, twin_of

_FOLDED = -0.3  # as the cosine between the new normals
_WORTH = 0.02  # of the typical error over both triangles must be gained


@lean_kernel
def flip_edges(fans: Fans, seams: Flags, patch: Patch, ledger: Ledger) -> None:
    """Seams stay as they are."""
    for corner in range(len(fans.vertex)):
        start = fans.vertex[corner]
        end, left = others(fans, corner)
        if not fans.alive[corner // 3] or start > end or seams[corner] or uses(fans, start, end) != (1, 1):
            continue
        twin = twin_of(fans, corner)
        right = others(fans, twin)[1]
        if fans.fixed[start] or fans.fixed[end] or seams[twin] or left == right or uses(fans, left, right) != (0, 0):
            continue
        a, b, c, d = row(fans.points, start), row(fans.points, right), row(fans.points, end), row(fans.points, left)
        propose(patch, 0, corner // 3, (a, b, d))
        propose(patch, 1, twin // 3, (c, d, b))
        patch.counts[0] = patch.counts[1] = 2
        bend = dot(unit(doubled_area((a, c, d))), unit(doubled_area((c, a, b))))
        folds = dot(row(patch.normals, 0), row(patch.normals, 1)) < min(bend, _FOLDED)
        if folds or is_sliver(new_corners(patch, 0)) or is_sliver(new_corners(patch, 1)):
            continue
        change = gap_change(ledger, patch)[0] + _WORTH * ledger.scales.typical * (patch.areas[0] + patch.areas[1])
        if change < ledger.strays[corner // 3] + ledger.strays[twin // 3] and change + stray_change(ledger, patch) < 0:
            book(ledger, patch)
            after, twin_after = next_corner(corner), next_corner(twin)
            reattach(fans, after, right)
            reattach(fans, twin_after, left)
            seams[corner], seams[twin] = seams[twin_after], seams[after]
            seams[after] = seams[twin_after] = False
