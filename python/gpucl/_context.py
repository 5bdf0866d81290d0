"""Devices and contexts."""
import atexit
import itertools
import os
import sys
import threading
import weakref
from ctypes import byref, c_char_p, c_int
from dataclasses import dataclass
from typing import Literal

from . import _convert as convert
from ._errors import Error, check
from ._handles import Handle, make
from ._library import ANY_DEVICE, DEVICE_KINDS, FUSE, PROFILE, REQUIRE_OPENCL, STATISTICS, c
from ._waiting import interruptibly


@dataclass(frozen=True)
class Device:
    """`kind` is "gpu", "accelerator", "cpu" or "c_loop". The C loop's `index` is -1. `memory` is in bytes."""

    index: int
    kind: str
    name: str
    platform: str
    driver: str
    compute_units: int
    memory: int
    has_double: bool


def _describe(device: int) -> Device:
    texts = c.gpucl_device_name(device), c.gpucl_device_platform(device), c.gpucl_device_driver(device)
    name, platform, driver = (text.decode(errors="replace") for text in texts)
    return Device(c.gpucl_device_index(device), DEVICE_KINDS[c.gpucl_device_get_kind(device)], name, platform,
                  driver, c.gpucl_device_compute_units(device), c.gpucl_device_memory(device),
                  c.gpucl_device_has_double(device))


def devices() -> list[Device]:
    """The OpenCL devices of all platforms."""
    return [_describe(c.gpucl_device_at(index)) for index in range(c.gpucl_device_count())]


class Context(Handle):
    """One device and its queue. It lives for as long as any of its kernels, pipelines or arrays.

    `device` is an index into devices(). A CPU uses at most `cores` cores, or all if that is 0.
    `fallback_reason` says why it has the C loop though its mode preferred OpenCL, or is None.
    """

    def __init__(self, mode: Literal["auto", "gpu", "cpu", "fallback"] = "auto", *, device: int | None = None,
                 cores: int = 0, fuse: bool = True, profile: bool = False,
                 require_opencl: bool = False) -> None:
        code = c_int()
        check(c.gpucl_mode_from_name(convert.text(mode, "the mode"), byref(code)))
        index = ANY_DEVICE if device is None else convert.small_whole(device, "device")
        flags = FUSE * bool(fuse) | PROFILE * bool(profile) | REQUIRE_OPENCL * bool(require_opencl)
        address = make(c.gpucl_context_create_with, code, index, convert.small_whole(cores, "cores"), flags)
        super().__init__(address, c.gpucl_context_destroy)

        reason = c.gpucl_context_fallback_reason(address)
        self.device = _describe(c.gpucl_context_device(address))
        self.fallback_reason: str | None = reason and reason.decode(errors="replace")
        # No two kernels may draw the same random numbers, unless they are given the same seed.
        self._spare_seeds = itertools.count(2**63)
        _contexts.add(self)

    def wait(self) -> None:
        """Waits for all the work so far, and raises the first failure that nothing has raised yet."""
        interruptibly(lambda: check(c.gpucl_context_wait(self._address)))

    def trim(self) -> None:
        """Gives back the memory that is kept for later arrays."""
        def give_back() -> None:
            c.gpucl_context_trim(self._address)

        interruptibly(give_back)

    def statistics(self) -> dict[str, float]:
        """Totals so far, such as "launches", "bytes_uploaded" and "memory_bytes"."""
        return interruptibly(lambda: {name: c.gpucl_context_statistic(self._address, code)
                                      for code, name in enumerate(STATISTICS)})

    def profile(self) -> str:
        """A table of where the time went. It needs `profile=True`."""
        def fetch() -> str:
            table = c_char_p()
            with _table_lock:
                check(c.gpucl_context_profile(self._address, byref(table)))
                return (table.value or b"").decode(errors="replace")

        return interruptibly(fetch)


_contexts: weakref.WeakSet[Context] = weakref.WeakSet()
_default: Context | None = None
_default_lock = threading.Lock()
# The library frees a profile's table when it makes the next.
_table_lock = threading.Lock()


def default_context() -> Context:
    """The context of calls that name none. It is opened at first use, in the mode "auto"."""
    global _default
    with _default_lock:
        _default = _default or Context()
        return _default


def set_default_context(context: Context) -> None:
    """Makes later kernels, pipelines and arrays use `context`. Those that exist keep theirs."""
    global _default
    _default = chosen(context)


def chosen(context: Context | None) -> Context:
    if context is not None and not isinstance(context, Context):
        raise Error(f"the context must be a gpucl.Context, not {context!r}")
    return context or default_context()


def _forget_default() -> None:
    global _default, _default_lock
    _default, _default_lock = None, threading.Lock()


def _finish_work() -> None:
    """A driver may crash if the process exits under it. After Ctrl-C, Python dies by the signal instead."""
    def wait_for_all() -> None:
        for context in list(_contexts):
            c.gpucl_context_wait(context._address)

    if _contexts and not isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
        interruptibly(wait_for_all)


os.register_at_fork(after_in_child=_forget_default)
atexit.register(_finish_work)
