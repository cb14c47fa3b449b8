"""The .npz file of a trained model."""

import zipfile
from pathlib import Path

import numpy as np

from ..detectors.photo.patches.model import VERSION, Arrays, NormalModel
from ..errors import PrimitivaError
from ..files import replacing

SHIPPED = Path(__file__).with_name("normal_model.npz")
_FORMAT = "primitiva-normals"
_MOST_BYTES = 64 << 20


def read_arrays(path: Path) -> Arrays:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
                raise PrimitivaError(f"it unpacks to more than the limit of {_MOST_BYTES >> 20} MB")
            return {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
                for name in archive.namelist()
            }
    except OSError as error:
        raise PrimitivaError(error.strerror or "it is damaged") from error
    except Exception as error:  # zipfile and numpy raise a dozen kinds for a damaged archive
        if isinstance(error, PrimitivaError):
            raise
        raise PrimitivaError("it is damaged, or is no .npz of plain arrays") from error


def write_arrays(arrays: Arrays, path: Path, compression: int = zipfile.ZIP_STORED) -> None:
    """Unlike `np.savez`, this writes no date, so that the same arrays give the same bytes."""
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, array in arrays.items():
            entry = zipfile.ZipInfo(f"{name}.npy")
            entry.compress_type = compression
            with archive.open(entry, "w") as stream:
                np.lib.format.write_array(stream, np.asarray(array), allow_pickle=False)


def read_model(path: Path | None = None) -> NormalModel:
    """With no path, the one that Primitiva comes with."""
    path = path or SHIPPED
    try:
        arrays = read_arrays(path)
        if str(arrays.get("format")) != _FORMAT:
            raise PrimitivaError("it is not a model that `primitiva train` wrote")
        if (version := str(arrays.get("version"))) != str(VERSION):
            raise PrimitivaError(f"it has version {version:.20}, and this Primitiva reads {VERSION}; train it again")
        return NormalModel.from_arrays(arrays)
    except PrimitivaError as error:
        raise PrimitivaError(f"Cannot read the model {path}: {error}") from error


def write_model(model: NormalModel, path: Path) -> None:
    heading = {"format": np.array(_FORMAT), "version": np.array(VERSION)}
    write_arrays({**heading, **model.arrays()}, path, zipfile.ZIP_DEFLATED)
