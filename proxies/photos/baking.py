"""One texture for all charts: the photograph where the camera saw them, and its colours spread over the rest."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...detectors.arrays import Flags, Floats, Singles
from ...detectors.photo.view import View
from ...progress import Steps
from ..baking.atlas import pack
from .charts import Chart
from .cover import Cover, limited

_RESOLUTIONS = (256, 4096)
_PADDING = 4
_CELLS = 768  # across the texture; what was seen is judged for each cell, and not for each texel
_PROBES = 24
_BORDER = 16  # pixels that repeat the picture's edge, so that no black is mixed in there
_GREY = np.full(3, 128, np.float32)


def baking(
    picture: NDArray[np.uint8], charts: list[Chart], cover: Cover
) -> Steps[tuple[Image.Image, dict[Chart, Floats]]]:
    """Gives the texture, and the UVs of each chart's corners."""
    photograph = Image.fromarray(picture)
    photograph = photograph.resize(limited(photograph.size, _RESOLUTIONS[1]), Image.Resampling.BOX)
    view = cover.view.resized(photograph.size)
    bordered = Image.fromarray(np.pad(np.asarray(photograph), [(_BORDER, _BORDER)] * 2 + [(0, 0)], "edge"))
    sizes = np.array([chart.size * view.focal * _nearness(chart, cover) for chart in charts]).clip(1)
    wanted = math.sqrt(1.3 * (sizes + 2 * _PADDING).prod(axis=1).sum())
    resolution = int(np.clip(2 ** math.ceil(math.log2(wanted)), *_RESOLUTIONS))
    layout, texture = pack(sizes, resolution, _PADDING), Image.new("RGB", (resolution, resolution), "gray")
    boxes = np.hstack([layout.corners - _PADDING, layout.corners + layout.sizes + _PADDING]).tolist()
    colors: dict[int, list[Singles]] = {}
    unseen = []
    for chart, size, box in zip(charts, layout.sizes, boxes, strict=True):
        texels = size + 2 * _PADDING
        reach = texels / size
        cells = np.ceil(texels * min(_CELLS / resolution, 1)).astype(int)
        if (is_seen := _seen(chart, cover, cells, reach)).any():
            piece, color = _mended(_rectified(bordered, _homography(chart, view, texels, reach), texels), is_seen)
            texture.paste(piece, box)
            colors.setdefault(chart.owner, []).append(color)
        else:
            unseen.append((chart.owner, box))
        yield None
    for owner, box in unseen:
        texture.paste(tuple(np.mean(colors.get(owner, [_GREY]), axis=0).astype(int).tolist()), box)
    places = zip(charts, layout.corners, layout.sizes, strict=True)
    uvs = {chart: (corner + chart.shares * size) / resolution for chart, corner, size in places}
    return texture.transpose(Image.Transpose.FLIP_TOP_BOTTOM), uvs


def _homography(chart: Chart, view: View, counts: NDArray[np.integer], reach: Floats | float) -> Floats:
    """To homogeneous pixels, from the corners of a grid that is `reach` times as large as the chart."""
    edges = chart.edges * np.reshape(reach, (-1, 1))
    origin = chart.origin + (chart.edges - edges).sum(axis=0) / 2
    return view.matrix @ np.vstack([edges / counts[:, None], origin - view.position]).T


def _pixels(homography: Floats, counts: NDArray[np.integer]) -> Singles:
    """(3, rows, columns): those of the middle of each cell."""
    across, down = (np.arange(count, dtype=np.float32) + 0.5 for count in counts)
    x, y, constant = homography.T.astype(np.float32)[..., None, None]
    return x * across + (y * down[:, None] + constant)


def _seen(chart: Chart, cover: Cover, counts: NDArray[np.integer], reach: Floats | float) -> Flags:
    homography = _homography(chart, cover.view, counts, reach)
    faces_camera = np.linalg.det(homography) < 0
    return cover.shows(chart.owner, _pixels(homography, counts)) & faces_camera


def _nearness(chart: Chart, cover: Cover) -> float:
    """One over the depth of the nearer parts that were seen, which set how many texels it deserves."""
    counts = np.full(2, _PROBES)
    depths = _pixels(_homography(chart, cover.view, counts, 1.0), counts)[2][_seen(chart, cover, counts, 1.0)]
    return 1 / float(np.percentile(depths, 20)) if len(depths) else 0.0


def _rectified(bordered: Image.Image, homography: Floats, texels: NDArray[np.integer]) -> Image.Image:
    """Pillow counts from a pixel's corner, and wants the last coefficient to be one."""
    homography = homography + np.outer([_BORDER + 0.5, _BORDER + 0.5, 0], homography[2])
    coefficients = (homography.ravel()[:8] / (homography[2, 2] or 1e-12)).tolist()
    return bordered.transform(texels.tolist(), Image.Transform.PERSPECTIVE, coefficients, Image.Resampling.BILINEAR)


def _mended(piece: Image.Image, is_seen: Flags) -> tuple[Image.Image, Singles]:
    """With what was not seen filled in. Also gives the mean colour of what was."""
    cells = np.asarray(piece.resize(list(is_seen.shape[::-1]), Image.Resampling.NEAREST), np.float32)
    weights = is_seen[..., None].astype(np.float32)
    sums = np.concatenate([cells * weights, weights], axis=2)
    if not is_seen.all():
        fill = _spread(_halved(sums)).resize(piece.size, Image.Resampling.BILINEAR)
        mask = Image.fromarray(is_seen * np.uint8(255)).resize(piece.size, Image.Resampling.BILINEAR)
        piece = Image.composite(piece, fill, mask.point(lambda value: max(2 * value - 255, 0)))
    return piece, cells[is_seen].mean(axis=0)


def _spread(sums: Singles) -> Image.Image:
    """Push-pull. Cells at the rim of a hole count little, as they often show some of what made the hole."""
    weights = sums[..., 3:]
    colors = sums[..., :3] / weights.clip(1e-30)
    if max(weights.shape) > 1:
        coarse = np.asarray(_spread(_halved(sums)).resize(list(weights.shape[1::-1]), Image.Resampling.BILINEAR))
        colors = coarse + (colors - coarse) * weights**3
    return Image.fromarray(np.rint(colors).astype(np.uint8))


def _halved(sums: Singles) -> Singles:
    even = np.pad(sums, [(0, len(sums) % 2), (0, sums.shape[1] % 2), (0, 0)], "edge")
    return (even[::2, ::2] + even[1::2, ::2] + even[::2, 1::2] + even[1::2, 1::2]) / 4
