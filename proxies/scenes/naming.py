"""Users' labels, as files can hold them."""

import unicodedata

from ...detectors.structure.elements import Element


def name_of(element: Element) -> str:
    return one_line(element.label) or one_line(element.kind)


def is_nameless(element: Element) -> bool:
    """Whether it was neither recognised nor named by the user."""
    return element.kind == "unknown" and name_of(element).casefold().startswith("unknown")


def one_line(text: str) -> str:
    """Without line breaks, control characters and halves of surrogate pairs."""
    return " ".join("".join(" " if unicodedata.category(one) in ("Cc", "Cs") else one for one in text).split())
