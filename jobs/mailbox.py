"""The files through which a worker and its owner talk about one job.

Files never block their reader, on any system, so the owner needs no thread.
"""

import json
from pathlib import Path


class Mailbox:
    """A folder with the job, its progress, and in the end its outcome."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.job = folder / "job"
        self.outcome = folder / "outcome"  # appears whole; holds a `result`, a `refusal` or a `fault`
        self._reports = folder / "progress"

    def report(self, share: float, stage: str) -> None:
        with self._reports.open("a", encoding="ascii") as reports:
            reports.write(json.dumps([float(share), stage]) + "\n")

    def latest_report(self) -> tuple[float, str]:
        # What follows the last line break may be half written.
        share, stage = json.loads(self._reports.read_bytes().split(b"\n")[-2])
        return share, stage
