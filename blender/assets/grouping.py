"""Naming and grouping a package's levels, as its target wants them."""

from functools import partial
from typing import Any

from bpy.types import Object

from ...options import LOD, resolve
from ...proxies.lod.chain import STEP, Viewing
from .package import Package
from .skin import armature_of
from .switching import DISTANCE

_VARIANTS = "LOD"


def group_levels(package: Package) -> None:
    """Unity needs only the names. No level is named as one if it is the source or billboards alone."""
    is_group = len(package.levels) > 1
    group = package.add_empty(package.name) if is_group and package.target in ("unreal", "usd") else None
    for number, level in enumerate(package.levels):
        name = f"{package.name}_LOD{number}" if is_group or package.is_chain else package.name
        level.pop(DISTANCE, None)
        # glTF and USD want a skin under its skeleton.
        package.add(level, name, group if package.target == "unreal" else armature_of([level]) or group)
    if not is_group:
        return
    names, coverages = [level.name for level in package.levels], _falling(package.coverages)
    if package.target == "unreal":
        group["fbx_type"] = "LodGroup"  # the exporter makes this the type of the node's attribute
    if package.target == "gltf":
        package.amend_gltf.append(partial(_extend_gltf, names, coverages))
    elif package.target == "usd":
        package.amend_usd.append(partial(_make_variants, coverages))
    elif package.suffix == ".glb":
        reach = package.reach or Viewing.of(resolve(LOD, {})).reach(package.levels[0].dimensions.length)
        _add_ranges(package.levels, coverages, reach)


def _falling(coverages: list[float]) -> list[float]:
    falling = [1.0]
    for coverage in coverages[1:]:
        falling.append(min(coverage, falling[-1] / STEP))
    return falling


def _add_ranges(levels: list[Object], coverages: list[float], reach: float) -> None:
    """As extras, under the names of Godot's properties. An end of 0 is none."""
    limits = [0.0, *(reach / coverage for coverage in coverages[1:]), 0.0]
    for level, begin, end in zip(levels, limits, limits[1:], strict=False):
        level["visibility_range_begin"], level["visibility_range_end"] = begin, end


def _extend_gltf(names: list[str], coverages: list[float], tree: dict[str, Any]) -> None:
    """The finest level's node lists the others, which leave the scene. Each coverage is where a level ends."""
    places = {node.get("name"): index for index, node in enumerate(tree["nodes"])}
    first, *others = (places[name] for name in names)
    for holder, key in [(scene, "nodes") for scene in tree["scenes"]] + [(node, "children") for node in tree["nodes"]]:
        if key in holder:
            holder[key] = [index for index in holder[key] if index not in others]
    tree["nodes"][first].setdefault("extensions", {})["MSFT_lod"] = {"ids": others}
    tree["nodes"][first].setdefault("extras", {})["MSFT_screencoverage"] = [*coverages[1:], 0.0]
    tree.setdefault("extensionsUsed", []).append("MSFT_lod")


def _make_variants(coverages: list[float], stage: Any) -> None:
    """Move each level into a variant of the default prim, so that only the chosen one is loaded."""
    from pxr import Sdf

    root, layer = stage.GetDefaultPrim(), stage.GetRootLayer()
    variants = root.GetVariantSets().AddVariantSet(_VARIANTS)
    for number, coverage in enumerate(coverages):
        name = f"{_VARIANTS}{number}"
        level = next(prim for prim in stage.Traverse() if prim.GetName().endswith(f"_{name}"))
        level.SetCustomDataByKey("screenCoverage", coverage)
        variants.AddVariant(name)
        path = level.GetPath()
        inside = path.ReplacePrefix(root.GetPath(), root.GetPath().AppendVariantSelection(_VARIANTS, name))
        Sdf.CreatePrimInLayer(layer, inside)
        Sdf.CopySpec(layer, path, layer, inside)
        stage.RemovePrim(path)
    variants.SetVariantSelection(f"{_VARIANTS}0")
