"""gpucl through ctypes, so that arrays stay on the device and never pass through files."""
import ctypes
import math
from collections.abc import Callable, Sequence
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]

# Each in the order of its enum in gpucl.h.
MODES = ["auto", "gpu", "cpu", "fallback"]
TYPES = ["float32", "float64", "bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64",
         "float16", "uint64", "complex64", "complex128"]
MATHS = ["standard", "strict", "fast"]
BOUNDS = ["error", "zero", "clamp", "wrap", "mirror"]
REDUCTIONS = ["none", "sum", "min", "max", "argmin", "argmax"]
MAX_RANK = 8


class Failure(Exception):
    """A call failed, or a result is wrong."""


class Value(ctypes.Structure):
    """A gpucl_value, which only gpucl needs to look into."""

    _fields_ = [("words", c_int64 * 22)]


@dataclass(frozen=True)
class Settings:
    bounds: str = "error"
    math: str = "standard"
    graphical: bool = False
    constants: dict[str, int] = field(default_factory=dict)
    maps: tuple[str, ...] = ()  # functions, each its own key
    sums: tuple[str, ...] = ()  # the keys of the outputs that are summed
    bins: tuple[str, int] | None = None
    keyed_maps: dict[str, str] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    reductions: dict[str, str] = field(default_factory=dict)


def counted(item: Any, items: Sequence[Any]) -> tuple[Any, c_size_t]:
    """A list and its length, as two arguments of a call."""
    return (item * len(items))(*items), c_size_t(len(items))


class Context:
    def __init__(self, library: Path, mode: str) -> None:
        self.api = api = ctypes.CDLL(str(library))
        for name in "number", "whole", "device_array", "host_array", "image":
            getattr(api, f"gpucl_{name}").restype = Value
        for name in "last_error", "device_name", "device_driver", "plan_schedule", "plan_source":
            getattr(api, f"gpucl_{name}").restype = c_char_p
        api.gpucl_context_device.restype = POINTER(c_int)
        api.gpucl_kernel_output_count.restype = c_size_t
        self.handle = self.make("context_create", MODES.index(mode))
        self.is_open = True
        device = api.gpucl_context_device(self.handle)
        self.device_name: str = api.gpucl_device_name(device).decode()
        self.driver: str = api.gpucl_device_driver(device).decode()

    def call(self, function: str, *arguments: Any) -> None:
        if getattr(self.api, f"gpucl_{function}")(*arguments) != 0:
            raise Failure(self.api.gpucl_last_error().decode())

    def make(self, function: str, *arguments: Any) -> c_void_p:
        """Calls a function whose last parameter receives a new handle."""
        handle = c_void_p()
        self.call(function, *arguments, byref(handle))
        return handle

    def wait(self) -> None:
        self.call("context_wait", self.handle)

    def trim(self) -> None:
        self.api.gpucl_context_trim(self.handle)

    def close(self) -> None:
        """Frees all that the context has made."""
        self.api.gpucl_context_destroy(self.handle)
        self.is_open = False

    def zeros(self, dtype: str, shape: Shape) -> "DeviceArray":
        handle = self.make("array_create", self.handle, TYPES.index(dtype), *counted(c_int64, shape))
        return DeviceArray(self, handle, dtype, shape)

    def upload(self, data: Array) -> "DeviceArray":
        array = self.zeros(data.dtype.name, data.shape)
        array.write(data)
        return array

    def placeholder(self, dtype: str, shape: Shape) -> Value:
        """An array with no data: enough to plan or build for."""
        value: Value = self.api.gpucl_host_array(TYPES.index(dtype), None, *counted(c_int64, shape), None)
        return value

    def image(self, array: Value) -> Value:
        value: Value = self.api.gpucl_image(array)
        return value

    def value(self, argument: "Argument") -> Value:
        value: Value
        if isinstance(argument, Value):
            value = argument
        elif isinstance(argument, DeviceArray):
            value = self.api.gpucl_device_array(argument.handle)
        elif isinstance(argument, int):
            value = self.api.gpucl_whole(c_int64(argument))
        else:
            value = self.api.gpucl_number(c_double(argument))
        return value

    def values(self, arguments: Sequence["Argument"]) -> tuple[Any, c_size_t]:
        return counted(Value, [self.value(argument) for argument in arguments])


@dataclass
class DeviceArray:
    context: Context
    handle: c_void_p
    dtype: str
    shape: Shape

    def __del__(self) -> None:
        if self.context.is_open:
            self.context.api.gpucl_array_release(self.handle)

    def every(self, step: int) -> "DeviceArray":
        """A flat view of every `step`th element."""
        shape = ((math.prod(self.shape) - 1) // step + 1,)
        view = self.context.make("array_view", self.handle, c_int64(0), *counted(c_int64, shape),
                                 byref(c_int64(step)))
        return DeviceArray(self.context, view, self.dtype, shape)

    def write(self, data: Array) -> None:
        dense = np.ascontiguousarray(data, self.dtype)
        self.context.call("array_write", self.handle, c_void_p(dense.ctypes.data), c_size_t(dense.nbytes))

    def read(self) -> Array:
        data = np.empty(self.shape, self.dtype)
        self.context.call("array_read", self.handle, c_void_p(data.ctypes.data), c_size_t(data.nbytes))
        return data


Argument = int | float | DeviceArray | Value


@dataclass
class Plan:
    schedule: str  # of each stage, without the reasons
    explanation: str
    source: str
    outputs: list[tuple[str, Shape]]
    is_plain: bool


class Kernel:
    handle = c_void_p()

    def __init__(self, context: Context, file: Path, entry: str | None, extent: Shape,
                 settings: Settings = Settings()) -> None:
        self.context = context
        self.handle = context.make("kernel_create", context.handle, file.read_bytes(), file.name.encode(), 1)
        if entry:
            self.set("set_entry", entry.encode())
        self.set("set_output", *counted(c_int64, extent))
        self.set("set_bounds", BOUNDS.index(settings.bounds))
        self.set("set_math", MATHS.index(settings.math))
        self.set("set_graphical", settings.graphical)
        for name, number in settings.constants.items():
            self.set("set_constant", name.encode(), context.value(number))
        for alias, function in settings.aliases.items():
            self.set("add_alias", alias.encode(), function.encode())
        for key, function in ({name: name for name in settings.maps} | settings.keyed_maps).items():
            self.set("add_map", key.encode(), function.encode())
        for key, reduction in (dict.fromkeys(settings.sums, "sum") | settings.reductions).items():
            self.set("set_reduction", key.encode(), REDUCTIONS.index(reduction))
        if settings.bins:
            self.set("set_bins", settings.bins[0].encode(), c_int64(settings.bins[1]))

    def __del__(self) -> None:
        if self.context.is_open:
            self.context.api.gpucl_kernel_release(self.handle)

    def set(self, function: str, *arguments: Any) -> None:
        self.context.call(f"kernel_{function}", self.handle, *arguments)

    def build(self, arguments: Sequence[Argument]) -> None:
        self.context.call("kernel_build", self.handle, *self.context.values(arguments))

    def plan(self, arguments: Sequence[Argument]) -> Plan:
        context, api = self.context, self.context.api
        plan = context.make("kernel_plan", self.handle, None, *context.values(arguments))
        outputs = []
        for index in range(api.gpucl_kernel_output_count(self.handle)):
            element, shape, rank = c_int(), (c_int64 * MAX_RANK)(), c_size_t()
            context.call("plan_output", plan, c_size_t(index), byref(element), shape, byref(rank))
            outputs.append((TYPES[element.value], tuple(shape[:rank.value])))
        text = (api.gpucl_plan_schedule(plan) or b"plain, in the C loop").decode()
        stages = [line for line in text.splitlines() if not line.startswith(" ")]
        source = (api.gpucl_plan_source(plan) or b"").decode()
        api.gpucl_plan_release(plan)
        return Plan(" | ".join(stages), text, source, outputs, all("plain" in stage for stage in stages))

    def bind(self, arguments: Sequence[Argument], outputs: Sequence[DeviceArray]) -> Callable[[], None]:
        """A call that enqueues one run. Its lists are made here, so that they are not timed."""
        lists = *self.context.values(arguments), *counted(c_void_p, [output.handle for output in outputs])

        def enqueue(_keep_alive: object = (arguments, outputs)) -> None:
            self.context.call("kernel_enqueue", self.handle, *lists)
        return enqueue
