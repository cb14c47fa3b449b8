"""The finished stages of a training, in a folder beside its model."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..detectors.photo.patches.model import Arrays
from ..errors import PrimitivaError
from .normal_models import read_arrays, write_arrays

_SUFFIX = ".stage"


class Checkpoints:
    """`key` stands for the frames and options. Stages that were made under another are dropped."""

    def __init__(self, folder: Path, key: str) -> None:
        self.folder, self.key = folder, key
        earlier = list(folder.glob(f"*{_SUFFIX}"))
        self.outdated = [path for path in earlier if not path.name.startswith(key)]
        self.resumed = len(earlier) > len(self.outdated)
        try:
            folder.mkdir(exist_ok=True)
            for path in self.outdated:
                path.unlink()
        except OSError as error:
            raise PrimitivaError(f"Cannot keep the training's progress in {folder}: {error.strerror}") from error

    def __call__(self, stage: str, work: Callable[[], Arrays]) -> Arrays:
        path = self.folder / f"{self.key}-{stage}{_SUFFIX}"
        with suppress(PrimitivaError):  # one that is missing or damaged is made again
            return read_arrays(path)
        write_arrays(arrays := work(), path)
        return arrays

    def remove(self) -> None:
        with suppress(OSError):  # the folder stays if it holds anything else
            for path in self.folder.glob(f"*{_SUFFIX}"):
                path.unlink()
            self.folder.rmdir()
