"""Where the operators' jobs run, and the last results, which redo reuses."""

from typing import TYPE_CHECKING, Any

from ..jobs.memory import KEPT
from ..progress import Steps

if TYPE_CHECKING:
    from ..jobs.job import Job
    from ..jobs.worker import Worker


class Runner:
    """Owns the worker process, which starts with the first job from the window."""

    def __init__(self) -> None:
        self.worker: Worker | None = None
        self.job: Job | None = None  # the one that the worker is doing
        self.share = 0.0  # of the jobs that were asked for together
        self._last: list[tuple[Job, Any]] = []

    def has_result(self, job: "Job") -> bool:
        return any(done.same_as(job) for done, _ in self._last)

    def results(self, jobs: list["Job"], in_worker: bool) -> Steps[list[Any]]:
        """Those of the last call are reused, so the jobs must do nothing but return them."""
        earlier, self._last = self._last, []
        try:
            for number, job in enumerate(jobs):
                known = [result for done, result in earlier if done.same_as(job)]
                result = known[0] if known else (yield from self.result(job, in_worker, number, len(jobs)))
                self._last.append((job, result))
        finally:
            self._last = self._last or earlier
        return [result for _, result in self._last]

    def result(self, job: "Job", in_worker: bool, number: int = 0, count: int = 1) -> Steps[Any]:
        """Yields the job's stage while the worker is at it. To cancel is to end the worker."""
        if not in_worker:
            return job.run()
        worker = self.start(job)
        try:
            while not worker.done:
                share, stage = worker.progress
                self.share = (number + share) / count
                yield stage if count == 1 else f"{stage} ({number + 1} of {count})"
        except GeneratorExit:
            self.stop()
            raise
        self.job = None
        return worker.result()

    def start(self, job: "Job") -> "Worker":
        from ..jobs.worker import Worker

        if self.worker is None or not self.worker.alive:
            self.stop()
            self.worker = Worker()
        try:
            self.worker.submit(job)
        except BaseException:
            self.stop()
            raise
        self.job = job
        return self.worker

    def stop(self) -> None:
        """End the worker, and with it any job."""
        if self.worker:
            self.worker.close()
        self.worker = self.job = None

    def forget(self) -> None:
        """Free the last jobs' arrays."""
        self._last = []
        KEPT.clear()


RUNNER = Runner()
