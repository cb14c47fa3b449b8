"""Markdown tables that are printed a row at a time, as results arrive."""

import math


def print_head(*names: str) -> None:
    print()
    print_row(*names)
    print("|" + "---|" * len(names))


def print_row(*cells: str | float) -> None:
    print("|", " | ".join(map(_text, cells)), "|", flush=True)


def _text(cell: str | float) -> str:
    if isinstance(cell, float):
        return "-" if math.isnan(cell) else f"{cell:.2f}"
    return str(cell)
