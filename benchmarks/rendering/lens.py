"""What a camera makes of the light: exposure, blur, noise and compression."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from ..frames import Array, Frame, Z

_GAMMA = 2.2
_WARMER = np.array([1, 0, -1])


def held(place: Array, heading: float, pitch: float, roll: float) -> Frame:
    """A camera's frame: x right, y down, z forward. The pitch is upwards, and all are in radians."""
    level = np.array([np.cos(heading), np.sin(heading), 0])
    forward, right = np.cos(pitch) * level + np.sin(pitch) * Z, np.cross(level, Z)
    return Frame.along(place, forward, np.cos(roll) * right + np.sin(roll) * np.cross(forward, right))


def clean(radiance: NDArray[np.float32]) -> NDArray[np.uint8]:
    exposed = radiance * (0.85 / np.percentile(radiance[::4, ::4], 99.5))
    return np.rint(255 * exposed.clip(0, 1) ** (1 / _GAMMA)).astype(np.uint8)


def framed(picture: NDArray[np.uint8], rng: np.random.Generator) -> NDArray[np.uint8]:
    """With the blank margin that a scan, or the correction of a lens, leaves."""
    height, width, _ = picture.shape
    top, bottom, left, right = np.rint(rng.uniform(0.004, 0.02, 4) * width).astype(int)
    inner = picture[top : height - bottom, left : width - right]
    return np.pad(inner, ((top, bottom), (left, right), (0, 0)), constant_values=255 * (rng.random() < 0.8))


def photographed(radiance: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.uint8]:
    """By a small camera on automatic, which gets the exposure and the white balance only roughly right."""
    height, width, _ = radiance.shape
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    sample = radiance[::8, ::8].reshape(-1, 3)
    means = np.minimum(sample, np.percentile(sample, 90)).mean(axis=0)
    gains = rng.uniform(0.1, 0.42) / means.mean() * (means.mean() / means) ** rng.uniform(0.1, 0.6)
    gains *= np.exp(rng.normal(0.12, 0.15) * _WARMER + rng.normal(0, 0.06, 3))
    vignette = 1 - rng.uniform(0, 0.2) * (x**2 + y**2)
    exposed = (radiance * gains.astype(np.float32) * vignette[..., None].astype(np.float32)).clip(0, 1.5)
    tones = np.linspace(0, 1.5, 4096)
    curve = 255 * np.tanh((1.2 * tones) ** (1 / rng.uniform(1.3, _GAMMA))) / np.tanh(1.2)
    image = Image.fromarray(curve.clip(0, 255).astype(np.uint8)[(exposed * (4095 / 1.5)).astype(np.int16)])
    noise = rng.uniform(0.3, 2.5) * rng.standard_normal((height, width, 1), np.float32)
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 1.0) * width / 640))) + noise
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(
        file := io.BytesIO(), "JPEG", quality=int(rng.integers(70, 95))
    )
    return np.array(Image.open(file))
