"""Floor plans as SVG: one under another, at their scale when printed."""

import math
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from ...detectors.arrays import Floats
from ...files import replacing
from ...proxies.scenes.plans.marks import CAPITAL, Dimension, Figure, Plan, Text
from .. import markup

_BORDER = 10.0  # mm


def write_svg(plans: Sequence[Plan], site: Floats, path: Path) -> None:
    """Viewers compute in single precision, so the unit is a millimetre of paper, and each plan says where it lies."""
    mm = plans[0].scale / 1000
    bounds = np.array([plan.bounds for plan in plans]) + np.array([[-_BORDER], [_BORDER]]) * mm
    left, width = bounds[:, 0, 0].min(), np.ptp(bounds[:, :, 0]) / mm
    tops = np.cumsum([0, *np.ptp(bounds[:, :, 1], axis=1) / mm])
    size = {"width": f"{width:.2f}", "height": f"{tops[-1]:.2f}"}
    root = Element("svg", {name: f"{length}mm" for name, length in size.items()}, xmlns="http://www.w3.org/2000/svg")
    root.attrib |= {"viewBox": f"0 0 {' '.join(size.values())}", "font-family": "Arial, Helvetica, sans-serif"}
    markup.add(root, "rect", fill="#ffffff", **size)
    for number, (plan, top, highest) in enumerate(zip(plans, tops, bounds[:, 1, 1], strict=False), 1):
        corner = np.array([left, highest + top * mm])
        where = {"data-scale": plan.scale, "data-site-origin": corner + site[:2]}
        sheet = markup.add(root, "g", id=f"plan-{number}", **where)
        markup.add(sheet, "title").text = plan.title
        _draw(sheet, plan, corner, mm)
    with replacing(path) as scratch:
        markup.write([root], scratch)


def _draw(sheet: Element, plan: Plan, corner: Floats, mm: float) -> None:
    def on_paper(points: Floats) -> Floats:
        return ((points - corner) / (mm, -mm)).round(3)

    def stroke(figure: Figure) -> None:
        pen = figure.pen
        for loops, closed in figure.strokes():
            steps = ("M" + "L".join(f"{x} {y}" for x, y in on_paper(loop).tolist()) + "Z" * closed for loop in loops)
            style = {"stroke-width": pen.weight, "stroke-dasharray": pen.dashes, "class": pen.layer.lower()}
            fill = {"fill": pen.fill, "fill-rule": "evenodd"} if pen.fill and closed else {"fill": "none"}
            markup.add(sheet, "path", d="".join(steps), stroke=pen.color, **fill, **style)

    def letter(text: Text) -> None:
        (x, y), size = on_paper(text.place), round(text.size / mm, 3)
        style = {"font-size": size, "text-anchor": "middle" if text.centred else None, "class": text.pen.layer.lower()}
        turn = f"rotate({-math.degrees(text.angle):.2f} {x} {y})" if text.angle else None
        baseline = round(y + CAPITAL * size / 2, 3)
        markup.add(sheet, "text", x=x, y=baseline, transform=turn, fill=text.pen.color, **style).text = text.text

    for mark in plan.marks:
        match mark:
            case Figure():
                stroke(mark)
            case Text():
                letter(mark)
            case Dimension():
                stroke(Figure(mark.pen, mark.shape))
                letter(mark.text)
