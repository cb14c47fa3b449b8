"""The command line: its flags and its exit status."""

import argparse
import sys
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from . import api, terminal
from .batches.tiles import on_cluster
from .commands import align
from .dispatch import COMMANDS, Command, carry_out
from .errors import PrimitivaError
from .formats.presets import load_preset
from .options import ALIGN, BATCH, BY_COMMAND, COMMON, FORWARD, TRAIN, WARMUP, Option, picked
from .summary import alignment_summary, training_summary

DONE, FAILED, INTERRUPTED = 0, 1, 130  # argparse gives 2 for bad usage


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    try:
        arguments = _parser().parse_args(_with_signed_values(sys.argv[1:] if argv is None else argv))
        return int(arguments.run(arguments))
    except SystemExit as stop:  # from argparse; inside Blender, the status must be returned
        terminal.flush()
        return int(stop.code or DONE)
    except PrimitivaError as error:
        terminal.complain(str(error))
        return FAILED
    except MemoryError:
        terminal.complain("Out of memory; thin or crop the input")
        return FAILED
    except KeyboardInterrupt:
        terminal.complain("Interrupted")
        return INTERRUPTED


def _run(arguments: argparse.Namespace) -> int:
    name, outputs = arguments.command, list(dict.fromkeys(arguments.output))
    flags = {option.name: getattr(arguments, option.name) for option in BY_COMMAND[name] + COMMON}
    options = {key: value for key, value in flags.items() if value is not None}
    preset = None if arguments.preset is None else load_preset(arguments.preset)
    labels = getattr(arguments, "labels", None) or ()
    maps = {kind: getattr(arguments, kind) for kind in COMMANDS[name].maps}
    with (
        terminal.progress_bar(arguments.quiet) as progress,
        on_cluster(getattr(arguments, "scheduler", None)) as mapper,
    ):
        result, capture = carry_out(
            name, arguments.input, outputs, options, preset, progress, labels=labels, maps=maps, mapper=mapper
        )
    if not arguments.quiet:
        terminal.show(COMMANDS[name].summary(result, capture))
    for warning in result.warnings:
        terminal.complain(f"Warning: {warning}")
    return DONE


def _batch(arguments: argparse.Namespace) -> int:
    from .batches.running import batch
    from .batches.summary import batch_summary, complaints

    options = picked(BATCH + COMMON, vars(arguments)) | {"preset": arguments.preset, "scheduler": arguments.scheduler}
    with terminal.progress_bar(arguments.quiet) as progress:
        done = batch(arguments.input, arguments.output, progress=progress, **options)
    if not arguments.quiet:
        terminal.show(batch_summary(done))
    for complaint in complaints(done):
        terminal.complain(complaint)
    return DONE if done.ok else FAILED


def _align(arguments: argparse.Namespace) -> int:
    for output in arguments.output:
        api.check_writable(output, inputs=(arguments.source, arguments.target), suffixes=align.WRITES)
    with terminal.progress_bar(arguments.quiet) as progress:
        options = picked(ALIGN + COMMON, vars(arguments))
        found = align.align(arguments.source, arguments.target, progress=progress, **options)
    if not arguments.quiet:
        terminal.show(alignment_summary(found))
    for output in arguments.output:
        found.save(output)
    for warning in found.warnings:
        terminal.complain(f"Warning: {warning}")
    return FAILED if found.doubt else DONE


def _train(arguments: argparse.Namespace) -> int:
    from .commands.train import sheet_path, train

    with terminal.progress_bar(arguments.quiet, logged=True) as progress:
        done = train(arguments.input, arguments.output, progress=progress, **picked(TRAIN, vars(arguments)))
    if not arguments.quiet:
        terminal.show(training_summary(done, sheet_path(arguments.output)))
    for warning in done.warnings:
        terminal.complain(f"Warning: {warning}")
    return DONE


def _warmup(arguments: argparse.Namespace) -> int:
    from .batches.warming import warmup

    with terminal.progress_bar(arguments.quiet) as progress:
        folder = warmup(progress=progress, **picked(WARMUP, vars(arguments)))
    if not arguments.quiet:
        terminal.show(f"The kernels are in {terminal.printable(str(folder))}")
    return DONE


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="primitiva", description="Turn scans and meshes into primitives.")
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="Show the version and exit")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def add(name: str, purpose: str, run: Callable[..., int], options: Sequence[Option]) -> argparse.ArgumentParser:
        # An abbreviated flag in someone's script would break when a later option shares its start.
        subparser = subparsers.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        subparser.set_defaults(run=run)
        subparser.add_argument("-q", "--quiet", action="store_true", help="Show only warnings and errors")
        for option in options:
            _add_option(subparser, option)
        return subparser

    for name, command in COMMANDS.items():
        subparser = add(name, command.help, _run, BY_COMMAND[name] + COMMON)
        _add_files(subparser, command)
        subparser.add_argument(
            "--preset", metavar="FILE|NAME", help="Take options from a .toml or .json preset; flags override them"
        )
    subparsers.choices["detect"].add_argument(
        "--scheduler", metavar="ADDRESS", help="Search the tiles of a large cloud on this Dask cluster"
    )
    _add_folders(add("batch", "Run a preset's commands on every input in a folder tree", _batch, BATCH + COMMON))
    _add_pair(add("align", "Find the motion that takes one scan onto another", _align, ALIGN + COMMON))
    _add_frames(add("train", "Learn from RGB-D frames to tell normals from one photograph", _train, TRAIN))
    add("warmup", "Compile ahead, so that no later run has to", _warmup, WARMUP)
    return parser


def _add_pair(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="SOURCE", help="Move this scan")
    parser.add_argument("target", type=Path, metavar="TARGET", help="Onto this one")
    purpose = "Write the result as .json, or its matrix as .txt"
    parser.add_argument("-o", "--output", type=Path, action="append", default=[], help=purpose)


def _add_frames(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="FOLDER", help="Read the frames in this folder, and below it")
    purpose = "Write the model to this .npz, and a sheet of its primitives beside it"
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help=purpose)


def _add_folders(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="FOLDER", help="Read the inputs in this folder, and below it")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER", help="Mirror the tree here")
    parser.add_argument("--preset", metavar="FILE|NAME", help="Run the commands of this preset (default detect)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="Use this Dask cluster, in place of a local one")


def _add_files(parser: argparse.ArgumentParser, command: Command) -> None:
    folder = "this folder of frames, or " * (command.reads == api.READS)
    parser.add_argument("input", type=Path, metavar="INPUT", help=f"Read {folder}this file: {' '.join(command.reads)}")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        action="append",
        default=[],
        help=f"Write this file; give it once for each: {' '.join(command.suffixes)}",
    )
    for kind in command.maps:
        purpose = f"Write the {kind} of each pixel: .npy .png"
        parser.add_argument(f"--{kind}", type=Path, action="append", default=[], metavar="FILE", help=purpose)
    if not set(api.LABELS) <= set(command.suffixes):
        return
    parser.add_argument(
        "--labels",
        type=_labels_path,
        action="append",
        metavar="FILE",
        help=f"Write the primitive of each point or triangle, or -1: {' '.join(api.LABELS)}",
    )


def _labels_path(word: str) -> Path:
    if Path(word).suffix.lower() not in api.LABELS:
        raise argparse.ArgumentTypeError(f"the file's name must end in {', '.join(api.LABELS)}")
    return Path(word)


def flag(option: Option) -> str:
    return "--lock" if option.unit == "lock" else f"--{option.name.replace('_', '-')}"


def _add_option(parser: argparse.ArgumentParser, option: Option) -> None:
    if option.type is bool:
        parser.add_argument(flag(option), action=argparse.BooleanOptionalAction, help=option.help)
        return
    choices = f": {', '.join(option.choices)}" if option.choices else ""
    default = "" if option.default is None or option.many else f" (default {option.default})"
    parser.add_argument(
        flag(option),
        action=_SetOption,
        const=option,
        dest=option.name,
        nargs=1 if option.unit == "lock" else "+" if option.many else None,
        type=str if option.unit in ("box", "camera") else option.type,
        metavar=(option.unit or (option.name if option.choices else "n")).upper(),
        help=f"{option.help}{choices}{default}".replace("%", "%%"),
    )


class _SetOption(argparse.Action):
    """Check a value as the API does. Several choices may be separate words, joined by commas, or in repeated flags."""

    def __call__(self, _parser: Any, namespace: argparse.Namespace, value: Any, _flag: str | None = None) -> None:
        option: Option = self.const
        if option.many and option.unit not in ("box", "camera"):
            words = " ".join(value).replace(",", " ").split() if option.choices else value
            value = [*(getattr(namespace, self.dest) or ()), *words]
        try:
            setattr(namespace, self.dest, option.checked(value))
        except PrimitivaError as error:
            raise argparse.ArgumentError(self, str(error)) from error


class _ShowVersion(argparse.Action):
    """Look the version up only when it is asked for, since that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        manifest = Path(__file__).with_name("blender_manifest.toml")  # an extension has no package metadata
        number = tomllib.loads(manifest.read_text("utf-8"))["version"] if manifest.exists() else version("primitiva")
        terminal.show(f"primitiva {number}")
        parser.exit()


def _with_signed_values(words: Sequence[str]) -> list[str]:
    """Turn `--up -y` into `--up=-y`, or argparse would take the axis for a flag."""
    signed = {
        (flag(option), choice) for option in (*COMMON, FORWARD) for choice in option.choices if choice.startswith("-")
    }
    joined: list[str] = []
    for word in words:
        if joined and (joined[-1], word.lower()) in signed:
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
