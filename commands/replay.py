"""`primitiva.replay`."""

from typing import Any

import numpy as np
from manifold3d import ManifoldError

from ..errors import PrimitivaError
from ..proxies.solids.history.replay import Replay, body_of
from ..proxies.solids.history.steps import Step


def replay(history: dict[str, Any]) -> Replay:
    """Carry out the `history` of a solid or of its JSON, which may have been edited, and give the mesh and volume."""
    if history is None:
        raise PrimitivaError("There is no history to replay; the result's no_history says why")
    try:
        steps = [Step.from_dict(step) for step in history["steps"]]
        center = steps[0].sketch.origin if steps else np.zeros(3)
        return Replay.of(body_of(steps, float(history.get("overlap", 0)), center), center)
    except KeyError as error:
        raise PrimitivaError(f"Cannot replay the history: it lacks {error}") from error
    except (TypeError, ValueError, ManifoldError) as error:
        raise PrimitivaError(f"Cannot replay the history: {error}") from error
