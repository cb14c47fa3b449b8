"""Where the operators' jobs run, and the last result, which redo reuses."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..jobs.job import Job
    from ..jobs.worker import Worker


class Runner:
    """Owns the worker process, which starts with the first job from the window."""

    def __init__(self) -> None:
        self.worker: Worker | None = None
        self.job: Job | None = None  # the one that the worker is doing
        self._last: tuple[Job, Any] | None = None

    @property
    def done(self) -> bool:
        return self.worker is None or self.worker.done

    def has_result(self, job: "Job") -> bool:
        return self._last is not None and self._last[0].same_as(job)

    def run(self, job: "Job", in_worker: bool = False) -> Any:
        """Wait for a job's result."""
        if self._last and self.has_result(job):
            return self._last[1]
        if in_worker:
            self.start(job)
            return self.finish()
        self._last = job, job.run()
        return self._last[1]

    def start(self, job: "Job") -> None:
        """Hand a job to the worker. `finish` or `stop` must follow."""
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

    def finish(self) -> Any:
        """The result of the job that was started."""
        assert self.worker is not None
        assert self.job is not None
        job, self.job = self.job, None
        self._last = job, self.worker.result()
        return self._last[1]

    def stop(self) -> None:
        """End the worker, and with it any job."""
        if self.worker:
            self.worker.close()
        self.worker = self.job = None

    def forget(self) -> None:
        """Free the last job's arrays."""
        self._last = None


RUNNER = Runner()
