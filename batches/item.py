"""The work on one item, in the process that was started for it."""

import multiprocessing
import os
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from ..blender.files import one_scratch_blender
from ..dispatch import carry_out
from ..errors import PrimitivaError
from ..files import watcher
from ..progress import silent
from .judging import judged
from .plan import Item, Plan
from .records import Record, fingerprints, record_path
from .sides import side_files
from .tiles import on_cluster


def work_on(plan: Plan, item: Item, scratch: str) -> None:
    """Leave a record for each command, as soon as it is done. `scratch` is a folder that the caller removes."""
    threading.Thread(target=_end_with_parent, daemon=True).start()
    tempfile.tempdir = scratch
    with suppress(OSError):  # another machine need not have it
        os.chdir(plan.folder)
    with one_scratch_blender():
        path = Path(plan.source, item.name)
        # Ahead of the work, so that a change during it is seen by the next run.
        inputs = fingerprints(plan.source, [path, *side_files(path), *_files_named(plan.common)])
        for command in item.outputs:
            own = fingerprints(plan.source, [*plan.examples(command).values(), *_files_named(plan.commands[command])])
            record, start = Record(plan.key(item, command), inputs | own), time.perf_counter()
            try:
                _fill(record, plan, item, command)
            except PrimitivaError as error:
                record.failure = str(error)
            except MemoryError:
                record.failure = "Out of memory; thin or crop the input"
            except Exception as error:  # noqa: BLE001 - it must cost only this result
                lines = f"{type(error).__name__}: {error}".splitlines()  # one from Blender holds a traceback
                cause = next((line for line in reversed(lines) if "Error: " in line), lines[0])
                record.failure = f"A fault in Primitiva: {cause}"
            record.seconds = time.perf_counter() - start
            record.save(record_path(plan, item, command))


def _files_named(options: dict[str, Any]) -> list[Path]:
    return [Path(value).absolute() for value in options.values() if isinstance(value, str) and os.path.isfile(value)]  # noqa: PTH113


def _fill(record: Record, plan: Plan, item: Item, command: str) -> None:
    written: list[Path] = []
    inputs = {Path(plan.source, name).resolve() for name, found in record.inputs.items() if found}

    def watch(place: Path) -> None:
        plan.check_place(place)
        if place.resolve() in inputs:
            raise PrimitivaError(f"Cannot write {place}: it is an input, which is never overwritten")
        written.append(place)

    outputs = [Path(plan.output, name) for name in item.outputs[command]]
    plan.check_place(outputs[0])
    try:
        outputs[0].parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PrimitivaError(f"Cannot make the folder {outputs[0].parent}: {error.strerror}") from error
    unwatched = watcher.set(watch)
    try:
        with on_cluster(plan.scheduler) as mapper:
            path = Path(plan.source, item.name)
            result, source = carry_out(command, path, outputs, {}, plan.preset, silent, mapper=mapper)
    finally:
        watcher.reset(unwatched)
    record.outputs = fingerprints(plan.output, [*outputs, *written])
    record.warnings = list(result.warnings)
    record.error, record.picture = judged(command, result, source)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        end_tree(os.getpid())


def end_tree(pid: int) -> None:
    """Kill a process, and all that it has started."""
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        others = root.children(recursive=True)
        # From the top down, so that none lives to report the death of another; but this one last.
        for process in [*others, root] if pid == os.getpid() else [root, *others]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
