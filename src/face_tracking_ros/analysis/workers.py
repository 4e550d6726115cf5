"""Running jobs on Dask: in local processes, or on a user's cluster."""

# Dask is only partly annotated.
# mypy: allow-untyped-calls

import asyncio
import logging
import os
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack
from importlib.util import find_spec
from typing import Any, TypeVar

from face_tracking_ros.allocator import keep_freed_memory
from face_tracking_ros.errors import FaceTrackingError, SettingError
from face_tracking_ros.media.kinds import redact
from face_tracking_ros.threads import use_one_thread

Job = TypeVar("Job", bound=Callable[[], Any])

_INSTALL = "pip install 'dask[distributed]'"
_MOST_BY_DEFAULT = 8  # Each takes some hundreds of MB, and one disk feeds no more.
_CONNECT_TIMEOUT_S = 10
_LOOK_FOR_WORKERS_S = 2
_STOP_S = 0.7
_LOCAL_CONFIG = {
    # Dask's profiler wakes a hundred times a second, on cores that the jobs fill.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    # No pages: they would show paths and logs to every user of this machine.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


def run_each(
    jobs: Sequence[Job], workers: int, scheduler: str
) -> Generator[tuple[Job, Any], None, None]:
    """Yield each job as it ends, with its result or the exception that ended it."""
    workers = min(workers or min(_cores(), _MOST_BY_DEFAULT), len(jobs))
    parallel = bool(jobs) and (bool(scheduler) or workers > 1)
    if parallel and not find_spec("distributed"):
        if scheduler:
            raise SettingError(f"--scheduler needs Dask: {_INSTALL}")
        warnings.warn(f"one recording at a time; to use every core, {_INSTALL}", stacklevel=2)
        parallel = False
    if not parallel:
        yield from ((job, job()) for job in jobs)
        return
    with ExitStack() as stack:
        client = _connect(stack, scheduler) if scheduler else _start(stack, workers)
        yield from _share_out(client, list(jobs))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start(stack: ExitStack, workers: int) -> Any:
    import dask
    from distributed import Client, LocalCluster

    stack.enter_context(dask.config.set(_LOCAL_CONFIG))
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        memory_limit=0,
        silence_logs=logging.CRITICAL,
    )
    stack.enter_context(cluster)
    stack.callback(cluster.sync, _stop_workers, cluster)
    return stack.enter_context(Client(cluster))


async def _stop_workers(cluster: Any) -> None:
    """After Ctrl-C, Dask itself would give each job four seconds to end."""
    stopping = [nanny.close(timeout=_STOP_S) for nanny in cluster.workers.values()]
    await asyncio.gather(*stopping, return_exceptions=True)


def _connect(stack: ExitStack, scheduler: str) -> Any:
    from distributed import Client

    try:
        client: Any = Client(scheduler, timeout=_CONNECT_TIMEOUT_S)
    except (OSError, ValueError) as error:
        why = redact(str(error))
        raise SettingError(f"cannot reach the scheduler {redact(scheduler)}: {why}") from None
    stack.enter_context(client)
    if not client.nthreads():
        warnings.warn("the scheduler has no worker yet; waiting for one", stacklevel=2)
    return client


def _share_out(client: Any, waiting: list[Job]) -> Iterator[tuple[Job, Any]]:
    from distributed import KilledWorker, wait

    running: dict[Any, Job] = {}
    while waiting or running:
        try:
            # Only as many as can run, since Dask blames a crash on all that a worker was given.
            while waiting and len(running) < max(sum(client.nthreads().values()), 1):
                job = waiting.pop(0)
                running[client.submit(_run, job, pure=False)] = job
            wait(list(running), timeout=_LOOK_FOR_WORKERS_S, return_when="FIRST_COMPLETED")
        except asyncio.TimeoutError:
            continue
        except (OSError, CancelledError):
            raise FaceTrackingError("the scheduler is gone; run again to do the rest") from None
        for future in [each for each in running if each.done()]:
            try:
                result = future.result()
            except KilledWorker:
                result = FaceTrackingError("every worker that tried this recording died")
            except Exception as error:
                result = error
            yield running.pop(future), result


def _run(job: Callable[[], Any]) -> Any:
    use_one_thread()
    keep_freed_memory()
    return job()
