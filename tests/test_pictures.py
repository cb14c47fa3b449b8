"""Photographs, and folders of RGB-D frames."""

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

from primitiva import PrimitivaError
from primitiva.formats import pictures
from primitiva.formats.pictures import read_photograph
from primitiva.formats.rgbd import read_frames

GREY = np.repeat(np.repeat(np.array([[0, 90, 255], [200, 40, 130]], np.uint8), 16, axis=0), 16, axis=1)
PICTURE = np.dstack([GREY] * 3)


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [
        *(("RGB", suffix) for suffix in pictures.SUFFIXES),
        *((mode, ".png") for mode in ("L", "LA", "RGBA", "P", "I;16")),
        ("CMYK", ".jpg"),
        ("F", ".tif"),
    ],
)
def test_every_kind_of_picture_reads_as_srgb_bytes(tmp_path, mode, suffix):
    deep = {"I;16": GREY.astype(np.uint16) * 257, "F": GREY / np.float32(255)}
    image = Image.fromarray(deep[mode]) if mode in deep else Image.fromarray(GREY).convert(mode)
    image.save(path := tmp_path / f"room{suffix}", quality=98)
    pixels, focal, _ = read_photograph(path)
    assert (pixels.dtype, focal) == (np.uint8, None)
    np.testing.assert_allclose(pixels.astype(int), PICTURE, atol=4)


def test_white_shows_through_what_is_transparent(tmp_path):
    Image.new("RGBA", (4, 3), (9, 9, 9, 0)).save(tmp_path / "clear.png")
    assert (read_photograph(tmp_path / "clear.png").pixels == 255).all()


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
def test_a_photograph_is_turned_upright(tmp_path, suffix):
    exif = Image.Exif()
    exif[Base.Orientation] = 6
    Image.fromarray(np.rot90(PICTURE)).save(path := tmp_path / f"room{suffix}", exif=exif, quality=98)
    np.testing.assert_allclose(read_photograph(path).pixels.astype(int), PICTURE, atol=4)


SENSOR = {Base.FocalLength: 18.0, Base.FocalPlaneXResolution: 2000.0, Base.FocalPlaneResolutionUnit: 3}


@pytest.mark.parametrize(
    ("tags", "focal"),
    [
        ({Base.FocalLengthIn35mmFilm: 27}, 36),
        ({**SENSOR, Base.ExifImageWidth: 4800, Base.ExifImageHeight: 3200}, 36),
        ({Base.FocalLengthIn35mmFilm: 27, Base.ExifImageWidth: 4000, Base.ExifImageHeight: 4000}, None),
        ({Base.FocalLengthIn35mmFilm: 0, Base.FocalLength: 4.2}, None),
        ({Base.FocalLengthIn35mmFilm: 65535}, None),
    ],
    ids=["equivalent", "sensor", "cropped", "unknown sensor", "placeholder"],
)
def test_the_focal_length_is_in_the_pixels_that_are_there(tmp_path, tags, focal):
    exif = Image.Exif()
    exif.get_ifd(IFD.Exif).update(tags)
    Image.fromarray(PICTURE).save(tmp_path / "room.jpg", exif=exif)
    assert read_photograph(tmp_path / "room.jpg").focal == pytest.approx(focal)


def test_what_is_no_whole_picture_is_refused(tmp_path, monkeypatch):
    Image.fromarray(PICTURE).save(whole := tmp_path / "whole.bmp")
    (tmp_path / "cut.bmp").write_bytes(whole.read_bytes()[:999])
    (tmp_path / "text.jpg").write_text("no picture")
    for name, cause in {"cut.bmp": "cut off", "text.jpg": "none of JPEG", "missing.png": "No such file"}.items():
        with pytest.raises(PrimitivaError, match=f"{name}.*{cause}"):
            read_photograph(tmp_path / name)
    monkeypatch.setattr(pictures, "MOST_PIXELS", 100)
    with pytest.raises(PrimitivaError, match="limit of 100"):
        read_photograph(whole)


def save(folder, files):
    for name, pixels in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / name)


def test_frames_are_found_in_each_layout_and_below(tmp_path):
    deep, large = GREY.astype(np.uint16) * 10, PICTURE.repeat(2, axis=0).repeat(2, axis=1)
    save(tmp_path / "a", {"7.color.png": PICTURE, "7.depth.png": GREY, "8.depth.png": GREY})
    save(tmp_path / "b/c", {"rgb/1.png": large, "depth/1.png": deep})
    (tmp_path / "b/c/intrinsics.txt").write_text("50 50 24 16")
    frames = read_frames(tmp_path)
    assert [frame.camera.fx for frame in frames] == [525 / 640 * 48, 50]
    for picture, depth, _ in frames:
        assert np.abs(picture.astype(int) - PICTURE).mean() < 3
        np.testing.assert_allclose(depth / np.nanmax(depth), np.where(GREY, GREY / 255, np.nan), rtol=1e-5)
    assert ["8.depth.png" in frames.warnings[0], "Kinect" in frames.warnings[1]] == [True, True]
    assert {frame.camera.fx for frame in read_frames(tmp_path, "60 60 24 16")} == {60}


def test_frames_without_a_picture_of_the_same_view_are_refused(tmp_path):
    save(tmp_path, {"1.depth.png": GREY})
    with pytest.raises(PrimitivaError, match="no depth image with a colour image"):
        read_frames(tmp_path)
    save(tmp_path, {"1.color.png": PICTURE[:, :20]})
    with pytest.raises(PrimitivaError, match=r"1\.depth\.png.*another view"):
        read_frames(tmp_path)[0]
