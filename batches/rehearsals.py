"""Runs on small samples, which compile a command's kernels or load them from the cache."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..dispatch import COMMANDS
from ..options import METHODS
from ..progress import Progress
from . import asides, samples


@dataclass(frozen=True)
class Rehearsal:
    command: str
    sample: Callable[[], Any]
    switches: dict[str, Any] = field(default_factory=dict)  # options that lead to kernels of their own
    options: dict[str, Any] = field(default_factory=dict)  # others, which mostly keep it short
    aside: Callable[[Any], None] | None = None  # what is done with the sample, in place of the command
    is_common: bool = True  # whether it is worth its time at the start of each batch

    def run(self, progress: Progress) -> tuple[Any, Any] | None:
        """Gives the result and the sample, unless it is an aside."""
        from ..detectors.reporter import reporting

        command, sample = COMMANDS[self.command], self.sample()
        with reporting(None, progress) as reporter, TemporaryDirectory(prefix="primitiva-") as folder:
            if self.aside:
                self.aside(sample)
                return None
            result = command.run(sample, progress=reporter, **self.options | self.switches)
            command.write(result, Path(folder, "sample.json"), sample, name="sample")
        return result, sample

    def suits(self, options: dict[str, Any]) -> bool:
        return self.is_common and all(
            options.get(name) == value if isinstance(value, str) else options.get(name)
            for name, value in self.switches.items()
        )


_SMALL_ATLAS = {"resolution": 64}
REHEARSALS = (
    Rehearsal("detect", samples.scan),
    Rehearsal("detect", samples.scan, aside=asides.rare_surfaces),
    Rehearsal("detect", samples.block),
    Rehearsal("detect", samples.part, is_common=False),
    Rehearsal("detect", samples.depth_frame, {"kinds": ["plane"]}),
    Rehearsal("detect", samples.depth_frame, is_common=False),
    Rehearsal("detect", samples.depth_frame, aside=asides.frames, is_common=False),
    Rehearsal("detect", samples.scan, aside=asides.tiles, is_common=False),
    Rehearsal("detect", samples.scan, {"regularize": True}),
    Rehearsal("detect", samples.scan, {"count": 4}),
    Rehearsal("detect", samples.block, {"count": 4}),
    *(Rehearsal("detect", samples.scan, {"method": method}) for method in METHODS[1:]),
    Rehearsal("detect", samples.scan, {"method": "lloyd"}, {"count": 6}),
    Rehearsal("solid", samples.ring, aside=asides.free_form),
    Rehearsal("solid", samples.scanned_block),
    Rehearsal("solid", samples.block),
    Rehearsal("lod", samples.prop),
    Rehearsal("lod", samples.ring, {}, {"triangles": [1100]}),  # so many that collapses are estimated
    Rehearsal("lod", samples.prop, {"errors": [0.05]}),
    Rehearsal("lod", samples.prop, {"bake": True}, _SMALL_ATLAS),
    Rehearsal("lod", samples.prop, {"billboards": 2}, _SMALL_ATLAS),
    Rehearsal("billboards", samples.prop, {}, _SMALL_ATLAS | {"count": 2}),
    Rehearsal("colliders", samples.prop, {}, {"count": 3}),
    Rehearsal("colliders", samples.prop, {"kinds": ["hull"]}, {"count": 2}),
    Rehearsal("colliders", samples.prop, {"kinds": ["sphere", "capsule"]}, {"count": 3}),
    Rehearsal("colliders", samples.prop, {"inside": True}, {"count": 2}),
    Rehearsal("rig", samples.prop, {}, {"count": 6}),
    Rehearsal("tubes", samples.ring),
    Rehearsal("tubes", samples.scanned_ring),
    Rehearsal("scene", samples.room),
    Rehearsal("photo", samples.photograph),
)
_BUILDS_ON = {"solid": "detect", "compare": "detect", "scene": "detect"}


def needed_by(commands: Iterable[str]) -> set[str]:
    """The commands, and those that they call."""
    return {one for command in commands for one in (command, _BUILDS_ON.get(command, command))}


def rehearsals_for(command: str, options: dict[str, Any]) -> list[Rehearsal]:
    """Those that a process may run before it forks. Solids are left out, as their booleans start threads."""
    options = options | {"regularize": command == "solid" or any(map(options.get, ("regularize", "locks", "round_to")))}
    return [one for one in REHEARSALS if one.command in needed_by([command]) - {"solid"} and one.suits(options)]


def rehearse(number: int, progress: Progress) -> None:
    """The job that runs one of them."""
    REHEARSALS[number].run(progress)
