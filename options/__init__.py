"""Every option, declared once.

Python keywords, command-line flags, operator properties and the reference page all come from here.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import PrimitivaError
from .option import Option

KINDS = ("plane", "sphere", "cylinder", "cone", "torus", "ellipsoid")
METHODS = ("auto", "ransac", "hough", "normals", "growing", "hierarchy", "lloyd", "segments", "occupancy")
METRES = {"mm": 0.001, "cm": 0.01, "m": 1.0, "in": 0.0254, "ft": 0.3048, "us-ft": 1200 / 3937}
TARGETS = ("unreal", "unity", "godot", "gltf", "usd")
WITHOUT_CYLINDERS = ("unreal", "unity")
COLLIDER_KINDS = ("box", "sphere", "capsule", "cylinder", "hull")
AXES = ("x", "y", "z", "-x", "-y", "-z")


DEPTH_SCALE = Option(
    "depth_scale",
    float,
    None,
    "Take this value in a depth image for one metre; unset takes 1000 for whole numbers, and 1 for others",
    minimum=0,
)

FOLDER = (
    Option("poses", str, None, "Take the poses of a folder's frames from this file; unset looks for them", unit="file"),
    Option("ignore_poses", bool, None, "Register a folder's frames to each other, even if they have poses"),
)

READING = (  # they decide which points a file gives
    Option(
        "crop",
        float,
        None,
        "Read only this box of the file's coordinates: xmin ymin zmin xmax ymax zmax, or xmin ymin xmax ymax",
        unit="box",
        many=True,
    ),
    Option(
        "classes",
        str,
        None,
        "Read only these LAS classes, such as 2 or building; unset reads all, but finds no shapes in noise",
        unit="class",
        many=True,
    ),
    Option(
        "intrinsics",
        float,
        None,
        "Give a depth image's camera: fx fy cx cy in pixels, or a calibration file; unset looks for one beside it",
        unit="camera",
        many=True,
    ),
    DEPTH_SCALE,
    Option("color", str, None, "Colour a depth image's points from this picture of the same size", unit="file"),
    *FOLDER,
)

SOURCE = (  # what `primitiva.read` takes
    Option("units", str, None, "Name the unit of the input's coordinates", choices=tuple(METRES)),
    Option("up", str, None, "Name the axis of the input that points up", choices=AXES),
    *READING,
)

COMMON = (
    *SOURCE,
    Option("threads", int, None, "Use at most this many threads; the result is the same for any number", minimum=1),
)

REGULARIZE = (
    Option(
        "locks",
        str,
        None,
        "Regularize with these dimensions fixed, such as 3.radius=5, 0-4.distance=12 or 1-2.angle=87",
        unit="lock",
        many=True,
    ),
    Option(
        "round_to",
        float,
        None,
        "Regularize, and snap lengths to near multiples of this, and angles to degrees; 0 or unset snaps none",
        unit="length",
        minimum=0,
    ),
    Option("align", bool, False, "Stand the result on its main plane, square to the world's axes"),
)

DETECT = (
    Option(
        "tolerance",
        float,
        None,
        "Accept points this far from a surface; 0 or unset follows the measured noise",
        unit="length",
        minimum=0,
    ),
    Option("method", str, "auto", "Choose how surfaces are found", choices=METHODS),
    Option("kinds", str, KINDS, "Look for these kinds of surface only", choices=KINDS, many=True),
    Option(
        "count",
        int,
        None,
        "Approximate the whole surface by at most this many primitives; 0 or unset keeps those that are found",
        minimum=0,
    ),
    Option("min_size", float, None, "Leave out primitives whose longest side is shorter", unit="length", minimum=0),
    Option("min_radius", float, None, "Allow no smaller radius", unit="length", minimum=0),
    Option("max_radius", float, None, "Allow no larger radius; 0 or unset allows any", unit="length", minimum=0),
    Option(
        "facet_angle",
        float,
        35.0,
        "Take mesh faces that meet at less than this angle for facets of a curved surface",
        unit="angle",
        minimum=0,
        maximum=90,
    ),
    Option("manhattan", bool, False, "Keep planes to three perpendicular directions, with the method normals"),
    Option("regularize", bool, False, "Refit all primitives together, so that their relations hold exactly"),
    *REGULARIZE,
    Option("seed", int, 0, "Start the random choices from this number", minimum=0, maximum=2**31 - 1),
)

KIND = Option("kind", str, "best", "Fit this kind of surface, or the one that fits best", choices=("best", *KINDS))
BRUSH = (
    Option("radius", float, 0.0, "Start from all that is this near to where a ray lands", unit="length", minimum=0),
    Option("spread", float, 0.0, "Widen the brush by this much for each unit along a ray", minimum=0),
)

BUILDING = (  # of a detection's Blender objects
    Option(
        "keep_edits", bool, True, "When detecting again, keep what is locked or edited, and leave out what was deleted"
    ),
    Option("groups", bool, True, "Make boxes, pipes and patterns the parents of their primitives"),
    Option("live_relations", bool, True, "Hold relations with constraints, so that related primitives move together"),
)

SOLID = (
    DETECT[0],
    Option("segments", int, 48, "Cut a whole turn of a curved face into this many polygons", minimum=8, maximum=512),
    Option(
        "closure",
        str,
        "auto",
        "Close the solid by inferring unseen faces, or leave it open; auto closes a scan that shows enough",
        choices=("auto", "closed", "open"),
    ),
)

SECTION = Option(
    "section",
    str,
    None,
    "Cut the .dxf along these planes: `z=12.5`, `x+2y=4`, or `z` for the best height; unset chooses one",
    unit="plane",
    many=True,
)

MOST_BILLBOARDS = 255
RESOLUTION = Option("resolution", int, 1024, "Bake an atlas this many texels wide and high", minimum=64, maximum=4096)

LOD = (
    Option(
        "triangles",
        int,
        None,
        "Make a level of at most each of these counts; unset keeps the source, and adds 1/2, 1/5 and 1/16 of it",
        minimum=1,
        many=True,
    ),
    Option(
        "errors",
        float,
        None,
        "Make a level that strays no farther than each of these, in few triangles",
        unit="length",
        minimum=0,
        many=True,
    ),
    Option(
        "billboards",
        int,
        None,
        "Add a last level of at most this many billboards; 0 or unset adds none",
        minimum=0,
        maximum=MOST_BILLBOARDS,
    ),
    Option("bake", bool, False, "Give each simplified level one material, with an atlas of colour and normals"),
    RESOLUTION,
    Option("pixels", float, 2.0, "Switch to a level once its largest error spans this many pixels", minimum=0.01),
    Option("screen_height", int, 1080, "Find switch distances for a screen this many pixels high", minimum=1),
    Option(
        "field_of_view",
        float,
        60.0,
        "Find switch distances for a camera that sees this angle from top to bottom",
        unit="angle",
        minimum=1,
        maximum=179,
    ),
)

COLLIDERS = (
    Option(
        "count",
        int,
        None,
        "Use at most this many shapes; 0 or unset allows 16, or 256 with an overshoot",
        minimum=0,
        maximum=256,
    ),
    Option("kinds", str, COLLIDER_KINDS[:-1], "Use these kinds of shape only", choices=COLLIDER_KINDS, many=True),
    Option(
        "overshoot",
        float,
        None,
        "Use few shapes that reach no farther than this from the mesh; 0 or unset finds the least volume",
        unit="length",
        minimum=0,
    ),
    Option("inside", bool, False, "Make occluders instead: boxes that lie wholly inside the mesh"),
)
BONE_FRAMES = 400  # to which the bones' capsules are fitted, at most
BONES = (
    Option("bones", bool, False, "Make hit boxes instead: a capsule on each bone, around its skin in all animations"),
    Option("ragdoll", bool, False, "Make the bones' capsules rigid bodies, with joints that turn as the animations do"),
)
RIGID_BODY = Option("rigid_body", bool, False, "Add a copy of the asset that is a compound rigid body of the shapes")

TARGET = Option(
    "target", str, None, "Follow the conventions of this engine or format; unset follows the suffix", choices=TARGETS
)

BILLBOARDS = (
    Option(
        "count",
        int,
        None,
        "Use at most this many billboards; 0 or unset allows 32, or as many as the error needs",
        minimum=0,
        maximum=MOST_BILLBOARDS,
    ),
    Option(
        "error",
        float,
        None,
        "Use few billboards that come this near to all of the surface; 0 or unset follows the count",
        unit="length",
        minimum=0,
    ),
    RESOLUTION,
)

MOST_SPHERES = 500
SPHERES = (
    Option("count", int, 50, "Use at most this many spheres", minimum=1, maximum=MOST_SPHERES),
    Option(
        "symmetry",
        str,
        "auto",
        "Mirror the spheres across this axis; auto mirrors them if the shape is symmetric",
        choices=("auto", "x", "y", "z", "none"),
    ),
)

FORWARD = Option(
    "forward", str, None, "Name left and right for a body that faces this way; unset guesses it", choices=AXES
)
RIG = (*SPHERES, FORWARD, Option("bind", bool, False, "Weight the mesh to its own armature, and make no new one"))
ANIMATED_FRAMES = 2500  # that are keyed, at most
ANIMATED = Option("animated", bool, False, "Make no bones, but one sphere-mesh that is keyed through all animations")

SCENE = (
    Option(
        "library",
        str,
        None,
        "Recognise the classes of this folder, which has a subfolder of meshes for each; unset uses built-in furniture",
        unit="file",
    ),
    Option("features", str, None, "Also find the features that this .json or .yaml file declares", unit="file"),
    Option("up_direction", float, None, "Take exactly this direction for up: x y z; unset estimates it", many=True),
    *(option for option in DETECT if option.name in ("tolerance", "seed")),
)

PHOTO = (
    Option(
        "model", str, None, "Use the 3D primitives that `train` wrote to this file; unset uses Primitiva's", unit="file"
    ),
    Option(
        "variant",
        str,
        "refined",
        "Give the best normals, those snapped to the room's axes, or the 3D primitives' contexts or forms alone",
        choices=("refined", "manhattan", "dense", "sparse"),
    ),
    Option(
        "focal",
        float,
        None,
        "Take this focal length, in pixels; 0 or unset reads EXIF, or else the lines",
        minimum=0,
        maximum=1e7,
    ),
    Option(
        "camera_height",
        float,
        None,
        "Scale the result so that the camera is this far above the floor; with no length set, it is 1.5 m",
        unit="length",
        minimum=0,
        maximum=1e9,
    ),
    Option(
        "room_height",
        float,
        None,
        "Scale the result so that the room is this high",
        unit="length",
        minimum=0,
        maximum=1e9,
    ),
    Option(
        "length",
        float,
        None,
        "Scale the result by the distance between what two pixels show: x1 y1 x2 y2 length",
        many=True,
        maximum=1e9,
    ),
)

COMPARE = (
    Option("methods", str, METHODS, "Compare these methods only", choices=METHODS, many=True),
    *(option for option in DETECT if option.name != "method"),
)

MAX_ERROR = Option(
    "max_error", float, None, "Fail if a result's error, which is a share of 1, is above this", minimum=0, maximum=1
)
BATCH = (
    MAX_ERROR,
    Option("time_limit", float, 3600.0, "Give up on an item after this many seconds", minimum=0.001),
    Option("jobs", int, None, "Run at most this many items at once on this machine; unset uses every core", minimum=1),
    Option("force", bool, False, "Do even the items that are unchanged"),
)

ALIGN = tuple(option for option in DETECT if option.name in ("tolerance", "method", "kinds", "seed"))

TRAIN = (
    Option("primitives", int, 300, "Learn this many primitives", minimum=2, maximum=2000),
    Option(
        "steps",
        int,
        None,
        "Fit the network in this many steps; 0 or unset takes 3 for each frame, from 300 to 6,000",
        minimum=0,
        maximum=100_000,
    ),
    Option("afresh", bool, False, "Start the network from random weights, and not from those of Primitiva's model"),
    *(option for option in (*DETECT, *COMMON) if option.name in ("seed", "units", "up", "intrinsics", "threads")),
)

BY_COMMAND = {
    "detect": DETECT,
    "solid": (*SOLID, *REGULARIZE, SECTION),
    "lod": (*LOD, TARGET),
    "billboards": (*BILLBOARDS, TARGET),
    "colliders": (*COLLIDERS, *BONES, TARGET),
    "rig": (*RIG, ANIMATED, TARGET),
    "tubes": (),
    "scene": SCENE,
    "photo": PHOTO,
    "compare": COMPARE,
}  # each also takes COMMON


WARMUP = (
    Option("commands", str, tuple(BY_COMMAND), "Compile these commands only", choices=tuple(BY_COMMAND), many=True),
    Option("threads", int, None, "Compile in at most this many processes; unset uses every core", minimum=1),
)


def picked(declared: Iterable[Option], settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the declared options that are set."""
    return {one.name: settings[one.name] for one in declared if settings.get(one.name) is not None}


def resolve(declared: Iterable[Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every declared option, with its checked value or its default."""
    by_name = {option.name: option for option in declared}
    if unknown := sorted(given.keys() - by_name.keys()):
        raise PrimitivaError(f"Unknown option {unknown[0]!r}; the options are {', '.join(by_name)}")
    return {name: option.checked(given.get(name)) for name, option in by_name.items()}
