"""Write, read back and mend, until the file is valid."""

from pathlib import Path

from ...errors import PrimitivaError
from ...files import replacing
from ...proxies.solids.solid import Solid
from .bodies import assembled
from .document import translated
from .faces import Faces
from .kernel import silence
from .proof import faulty_faces
from .space import Space


def write(solid: Solid, path: Path) -> list[str]:
    """Returns warnings."""
    space = Space.of(solid)
    with silence():
        faces = Faces(solid, space)
        while True:
            bodies = assembled(solid, faces.pieces(), faces.faceted)
            text = translated(bodies, space, path.stem)
            if not (faulty := faulty_faces(text, bodies)):
                break
            if not faces.refuse(faulty):
                raise PrimitivaError(f"Cannot write {path}: OpenCASCADE finds the solid invalid, even as facets")
    with replacing(path) as scratch:
        scratch.write_bytes(text)
    refused = sum(solid.faces[index].kind != "free_form" for index in faces.faceted)
    warning = f"OpenCASCADE refused {refused} of {len(solid.faces)} faces, which are facets in the STEP file"
    return [warning] if refused else []
