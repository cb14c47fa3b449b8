"""The families of scenes. Each is a function that lays one out at random."""

from .loose import shapes
from .parts import plate, shaft
from .pipes import pipes
from .rooms import room
from .towns import town

SCENES = {build.__name__: build for build in (shaft, plate, pipes, room, town, shapes)}
