"""`primitiva.batch`."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import api
from ..commands.assets import target_for
from ..dispatch import COMMANDS
from ..errors import PrimitivaError
from ..formats.presets import Preset, load_preset
from ..options import BATCH, COMMON, picked, resolve
from ..progress import Progress, silent
from . import cluster, records, tidying
from .finding import Tree, commands_for, walk
from .naming import items_of
from .plan import SHEET, STATE, SUMMARY, Item, Plan, version
from .records import Record
from .report import Batch, Entry, Result

Records = dict[str, dict[str, Record]]  # by item and command


def batch(
    source: api.AnyPath,
    output: api.AnyPath,
    *,
    preset: Preset | api.AnyPath | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Batch:
    """Run a preset's commands on every input in a folder tree, and mirror the tree in `output`.

    Without a preset that is `detect`, to JSON. `scheduler` is the address of a Dask cluster, in place of a local one.
    An item that fails is reported, and raises nothing. The options are those of `options.BATCH` and `options.COMMON`.
    """
    start, settings, progress = time.perf_counter(), resolve(BATCH + COMMON, options), progress or silent
    cluster.require_dask()
    from .judging import MEASURES
    from .sheet import write_sheet

    if not isinstance(preset, Preset):
        preset = Preset(Path(), {}, {}) if preset is None else load_preset(preset)
    plan = _plan(api.checked_path(source), api.checked_path(output), preset, settings)
    steps = {command: {"outputs": [".json"]} | preset.for_batch.get(command, {}) for command in plan.commands}
    progress(0.0, "Looking for inputs")
    tree = walk(Path(plan.source), Path(plan.output))
    items = _items(plan, tree, {command: step["outputs"] for command, step in steps.items()})
    plan = replace(plan, protected=_protected(plan, tree, preset))
    with _claimed(plan, steps):
        known = {item.name: {} if settings["force"] else _current(plan, item) for item in items}
        settings["threads"] = settings["threads"] or preset.common.get("threads")
        fresh = _run(plan, _remaining(plan, items, known), scheduler, settings, progress)
        limits = {name: (step | picked(BATCH, settings)).get("max_error") for name, step in steps.items()}
        entries = [_entry(plan, item, known[item.name], fresh.get(item.name, {}), limits) for item in items]
        tidying.mark_stale(plan, items, entries, [*known.values(), *fresh.values()])
        for folder, cause in tree.unreadable.items():
            entries.append(Entry(folder, {command: Result("failed", failure=cause) for command in steps}))
        commands = {
            name: {"options": plan.common | options, "measure": MEASURES[name].meaning, "max_error": limits[name]}
            for name, options in plan.commands.items()
        }
        ignored = sorted(set(tree.files) - known.keys())
        done = Batch(plan.source, plan.output, commands, entries, ignored, time.perf_counter() - start)
        done.save(Path(plan.output, SUMMARY))
        write_sheet(done, Path(plan.output, SHEET))
        tidying.sweep(plan, items)
    return done


def _plan(source: Path, output: Path, preset: Preset, settings: dict[str, Any]) -> Plan:
    if not os.path.isdir(source):  # noqa: PTH112
        raise PrimitivaError(f"Cannot read {source}: {'it is not a' if os.path.lexists(source) else 'no such'} folder")
    source, output = source.resolve(), Path(os.path.realpath(output))
    if source == output:
        raise PrimitivaError(f"Cannot write in {output}: it is the input; name another folder, which may be inside it")
    is_new_inside = output.is_relative_to(source) and not (output / STATE).exists()
    if is_new_inside and output.is_dir() and walk(output, source).files:
        raise PrimitivaError(f"Cannot write in {output}: it is inside the input, and has files that no batch wrote")
    common = {name: value for name, value in (preset.common | picked(COMMON, settings)).items() if name != "threads"}
    common, commands = json.loads(json.dumps([common, preset.commands or {"detect": {}}], default=str))
    return Plan(str(source), str(output), str(Path.cwd()), common, commands, settings["time_limit"], version())


def _items(plan: Plan, tree: Tree, suffixes: dict[str, list[str]]) -> list[Item]:
    for command, its in suffixes.items():
        if unknown := [suffix for suffix in its if suffix not in COMMANDS[command].suffixes]:
            raise PrimitivaError(f"{command} cannot write {unknown[0]!r}, only {' '.join(COMMANDS[command].suffixes)}")
    has_camera = "intrinsics" in plan.common
    commands = {name: commands_for(Path(plan.source, name), list(suffixes), has_camera) for name in tree.files}
    if not any(commands.values()) and not tree.unreadable:
        reads = dict.fromkeys(suffix for command in suffixes for suffix in COMMANDS[command].reads)
        raise PrimitivaError(f"{plan.source} has no input for {', '.join(suffixes)}: {' '.join(reads)}")
    return items_of({name: its for name, its in commands.items() if its}, suffixes)


def _protected(plan: Plan, tree: Tree, preset: Preset) -> list[str]:
    paths = [preset.path, *filter(os.path.islink, (Path(plan.source, name) for name in tree.files))]
    folders = {Path(plan.source, name).parent for name in tree.files}
    places = [Path(os.path.realpath(path)) for path in paths]
    for folder in folders:
        if (real := folder.resolve()).is_relative_to(plan.output) and not real.is_relative_to(plan.source):
            places += real.iterdir()
    return sorted(str(place) for place in places if place.is_relative_to(plan.output))


@contextmanager
def _claimed(plan: Plan, steps: dict[str, dict[str, Any]]) -> Iterator[None]:
    """Make the output folder, refuse what no item could write there, and keep other batches out."""
    import locket

    output = Path(plan.output)
    try:
        (output / STATE).mkdir(parents=True, exist_ok=True)
        for name in (SUMMARY, SHEET):
            plan.check_place(output / name)
        for name, step in steps.items():
            for path in (output / STATE / f"{name}{suffix}" for suffix in step["outputs"]):
                api.check_writable(path, (), COMMANDS[name].suffixes, COMMANDS[name].through_blender)
                target_for(Path(path.name), plan.commands[name].get("target"))
        lock = locket.lock_file(output / STATE / "lock", timeout=0)
        lock.acquire()
    except OSError as error:
        raise PrimitivaError(f"Cannot write in {output}: {error.strerror}") from error
    except locket.LockError as error:
        raise PrimitivaError(f"Cannot write in {output}: another batch is at work there") from error
    try:
        yield
    finally:
        lock.release()


def _current(plan: Plan, item: Item) -> dict[str, Record]:
    return {command: record for command in item.outputs if (record := records.current(plan, item, command))}


def _remaining(plan: Plan, items: list[Item], known: Records) -> list[Item]:
    """With only the commands that they still need. The largest are first, so that none is left to run alone."""

    def size(item: Item) -> int:
        with suppress(OSError):
            return Path(plan.source, item.name).stat().st_size
        return 0

    rest = (
        Item(one.name, {key: its for key, its in one.outputs.items() if key not in known[one.name]}) for one in items
    )
    return sorted((item for item in rest if item.outputs), key=size, reverse=True)


def _run(plan: Plan, items: list[Item], scheduler: str | None, settings: dict[str, Any], progress: Progress) -> Records:
    if not items:
        return {}
    from dask.system import CPU_COUNT

    cores = min(settings["threads"] or CPU_COUNT, CPU_COUNT)
    slots = min(settings["jobs"] or cores, settings["threads"] or len(items), len(items))
    plan = replace(plan, threads=1 if scheduler else max(cores // slots, 1))
    fresh: Records = {}
    with cluster.connected(scheduler, slots) as client:
        for name in (SUMMARY, SHEET):  # or those of an earlier run would vouch for one that is killed
            with suppress(OSError):
                Path(plan.output, name).unlink()
        if scheduler and "detect" in plan.commands and len(items) < sum(client.nthreads().values()):
            plan = replace(plan, scheduler=scheduler)  # more items would keep the cluster busy by themselves
        for item, outcome in cluster.spread(client, plan, items, progress):
            lost = {"failure": outcome["failure"] or "It left no record"}
            fresh[item.name] = {command: Record(**outcome["records"].get(command, lost)) for command in item.outputs}
    return fresh


def _entry(plan: Plan, item: Item, known: dict[str, Record], fresh: dict[str, Record], limits: dict[str, Any]) -> Entry:
    results = {}
    for command in item.outputs:
        record, limit = (known | fresh)[command], limits[command]
        if record.failure or record.error is None:
            results[command] = Result("failed", failure=record.failure, seconds=record.seconds)
        elif lost := records.changed(plan.output, record.outputs):
            results[command] = Result(
                "failed", failure=f"Its output {lost[0]} was replaced or removed during the batch"
            )
        else:
            status = "poor" if limit is not None and record.error > limit else "done"
            shared = {name: getattr(record, name) for name in ("error", "warnings", "seconds", "picture")}
            results[command] = Result(status, command in known, outputs=list(record.outputs), **shared)
    return Entry(item.name, results)
