"""The worker's side: do each job that arrives, until the owner goes away."""

import json
import sys
import traceback
from pathlib import Path
from typing import Any

from ..errors import PrimitivaError
from .job import HELD
from .mailbox import Mailbox
from .parcels import pack, unpack


def serve() -> None:
    """Each line of the standard input names a mailbox."""
    held: dict[str, Any] = {}
    for line in sys.stdin:
        mailbox = Mailbox(Path(json.loads(line)))
        draft = mailbox.folder / "draft"
        pack(_outcome(mailbox, held), draft)
        draft.rename(mailbox.outcome)


def _outcome(mailbox: Mailbox, held: dict[str, Any]) -> dict[str, Any]:
    try:
        job = unpack(mailbox.job)
        if job.arguments.get("capture") == HELD:
            job.arguments |= held
        elif job.arguments.get("capture") is not None:
            held["capture"] = job.arguments["capture"]
        return {"result": job.run(mailbox.report)}
    except PrimitivaError as error:
        return {"refusal": str(error)}
    except MemoryError:
        return {"refusal": "There is not enough memory for this input"}
    except Exception:  # noqa: BLE001 - the owner raises it again, with this traceback
        return {"fault": traceback.format_exc()}
