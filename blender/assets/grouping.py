"""Naming and grouping a package's levels, as its target wants them."""

from .package import Package


def group_levels(package: Package) -> None:
    for number, level in enumerate(package.levels):
        package.add(level, f"{package.name}_LOD{number}" if len(package.levels) > 1 else package.name)
