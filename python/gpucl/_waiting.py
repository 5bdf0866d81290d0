"""Keeps Ctrl-C working during long calls.

Python handles a signal only on the main thread, and not while that is in C. So the main thread hands such
calls to a helper thread, and waits for it in a way that a signal can end.
"""
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

from ._handles import release_dead

T = TypeVar("T")
Jobs = SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]

# The queues of helpers that have nothing to do.
_idle: list[Jobs] = []
os.register_at_fork(after_in_child=_idle.clear)


def _serve(jobs: Jobs) -> None:
    while job := jobs.get():
        work, outcome = job
        try:
            release_dead()
            outcome.set_result(work())
        except BaseException as failure:
            outcome.set_exception(failure)
        del job, work, outcome


def _start_helper() -> Jobs:
    jobs: Jobs = SimpleQueue()
    # An executor's threads would keep an interrupted program from ending.
    threading.Thread(target=_serve, args=(jobs,), name="gpucl", daemon=True).start()
    return jobs


def interruptibly(work: Callable[[], T]) -> T:
    """Gives work(). That may go on after an interrupt, so it must hold every object that its C calls use."""
    if threading.current_thread() is not threading.main_thread():
        release_dead()
        return work()

    jobs = _idle.pop() if _idle else _start_helper()
    outcome: Future[T] = Future()
    try:
        jobs.put((work, outcome))
        outcome.exception()
    except BaseException:
        jobs.put(None)
        raise
    _idle.append(jobs)
    try:
        return outcome.result()
    finally:
        # A failure's traceback holds this frame, and the cycle would keep the call's arrays.
        del outcome
