"""The colours of a scene's elements, as hexadecimal sRGB."""

from ...detectors.structure.elements import Element, Item, Wall

COLORS = {
    "wall": "f2efe8",
    "assumed wall": "e3d3b4",
    "floor": "9c948a",
    "ceiling": "f2efe8",
    "door": "c98a3c",
    "window": "8fd8f7",
    "ground": "8d9a6b",
    "roof": "d9573f",
    "tree": "3aa578",
    "feature": "b9bfd0",
    "object": "5b9fec",
    "unknown": "a8a8a8",
}


def color_name(element: Element) -> str:
    if isinstance(element, Item):
        return "unknown" if element.kind == "unknown" else "object"
    if isinstance(element, Wall) and "thickness" in element.assumed:
        return "assumed wall"
    return element.kind if element.kind in COLORS else "feature"
