"""The C library that the package holds: its functions' signatures, and the names of its enums."""
import ctypes
import struct
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

# Each is in the order of its enum in gpucl.h.
STATUSES = ("ok", "argument", "kernel", "run", "no_device", "unsupported", "memory", "driver", "lost",
            "internal")
DEVICE_KINDS = ("gpu", "accelerator", "cpu", "c_loop")
TYPES = ("float32", "float64", "bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64",
         "float16", "uint64", "complex64", "complex128")
PRECISIONS = ("auto", "single", "double")
MATHS = ("standard", "strict", "fast")
BOUNDS = ("error", "zero", "clamp", "wrap", "mirror")
REDUCTIONS = ("none", "sum", "min", "max", "argmin", "argmax")
STATISTICS = ("runs", "launches", "device_seconds", "bytes_read", "bytes_written", "bytes_uploaded",
              "bytes_downloaded", "translations", "translate_seconds", "programs_built", "programs_loaded",
              "build_seconds", "memory_bytes", "peak_memory_bytes", "build_failures")

ANY_DEVICE = -1
REQUIRE_OPENCL, PROFILE, FUSE = 1, 4, 8
MAX_RANK = 8


class Value(ctypes.Structure):
    """A gpucl_value, which only the library needs to look into."""

    _fields_ = [("words", c_int64 * 22)]


# The bytes of what gpucl_number() and gpucl_device_array() give, in a fraction of a call's time.
NUMBER_KIND, ARRAY_KIND = 0, 3
pack_number = struct.Struct("i12xd152x").pack
pack_array = struct.Struct("i20xP144x").pack

LogCallback = ctypes.CFUNCTYPE(c_int, c_char_p, c_void_p)
SaveCallback = ctypes.CFUNCTYPE(c_int, c_char_p, c_void_p, c_void_p)
StepsCallback = ctypes.CFUNCTYPE(c_int, c_uint64, c_double, c_void_p)

_status, _pointer, _text = c_int, c_void_p, c_char_p
_list = (_pointer, c_size_t)

# The result's type, then the parameters'.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (_text,),
    "last_error": (_text,),
    "error_place": (c_bool, _text, _pointer, c_size_t, _pointer, _pointer),
    "error_cell": (c_bool, _text, _pointer),

    "device_count": (c_int,),
    "device_at": (_pointer, c_int),
    "device_index": (c_int, _pointer),
    "device_get_kind": (c_int, _pointer),
    "device_name": (_text, _pointer),
    "device_platform": (_text, _pointer),
    "device_driver": (_text, _pointer),
    "device_compute_units": (c_int, _pointer),
    "device_memory": (c_int64, _pointer),
    "device_has_double": (c_bool, _pointer),

    "mode_from_name": (_status, _text, _pointer),
    "context_create_with": (_status, c_int, c_int, c_int, c_int, _pointer),
    "context_destroy": (None, _pointer),
    "context_device": (_pointer, _pointer),
    "context_fallback_reason": (_text, _pointer),
    "context_wait": (_status, _pointer),
    "context_trim": (None, _pointer),
    "context_statistic": (c_double, _pointer, c_int),
    "context_profile": (_status, _pointer, _pointer),

    "number": (Value, c_double),
    "whole": (Value, c_int64),
    "boolean": (Value, c_bool),
    "device_array": (Value, _pointer),
    "host_array": (Value, c_int, _pointer, *_list, _pointer),
    "image": (Value, Value),

    "array_upload": (_status, _pointer, Value, _pointer),
    "array_view": (_status, _pointer, c_int64, *_list, _pointer, _pointer),
    "array_release": (None, _pointer),
    "array_type": (c_int, _pointer),
    "array_rank": (c_size_t, _pointer),
    "array_shape": (POINTER(c_int64), _pointer),
    "array_strides": (POINTER(c_int64), _pointer),
    "array_read": (_status, _pointer, _pointer, c_size_t),
    **{f"array_{name}": (_status, _pointer, c_int, _pointer)
       for name in ("cumsum", "cummin", "cummax", "sort", "argsort")},
    **{f"array_{name}": (_status, _pointer, *_list, _pointer)
       for name in ("fft", "ifft", "reshape", "transpose")},
    "array_compress": (_status, _pointer, _pointer, _pointer),
    "array_full": (_status, _pointer, c_int, *_list, Value, _pointer),

    **{f"{owner}_{name}": signature for owner in ("kernel", "pipeline") for name, signature in {
        "create": (_status, _pointer, _text, _text, c_int, _pointer),
        "release": (None, _pointer),
        "set_entry": (_status, _pointer, _text),
        "set_constant": (_status, _pointer, _text, Value),
        "set_precision": (_status, _pointer, c_int),
        "set_math": (_status, _pointer, c_int),
        "set_bounds_of": (_status, _pointer, _text, *_list),
        "set_nan_trap": (_status, _pointer, c_bool),
        "set_max_iterations": (_status, _pointer, c_int64),
        "set_seed": (_status, _pointer, c_uint64),
        "set_tuning": (_status, _pointer, c_bool),
        "set_log": (_status, _pointer, LogCallback, _pointer),
        "output_count": (c_size_t, _pointer),
        "output_key": (_text, _pointer, c_size_t),
    }.items()},

    "kernel_set_output": (_status, _pointer, *_list),
    "kernel_set_graphical": (_status, _pointer, c_bool),
    "kernel_set_type": (_status, _pointer, _text, c_int),
    "kernel_set_reduction": (_status, _pointer, _text, c_int),
    "kernel_set_bins": (_status, _pointer, _text, c_int64),
    "kernel_add_helpers": (_status, _pointer, _text, _text, c_int),
    "kernel_add_alias": (_status, _pointer, _text, _text),
    "kernel_add_map": (_status, _pointer, _text, _text),
    "kernel_add_scatter": (_status, _pointer, _text, *_list),
    "kernel_find_outputs": (_status, _pointer, *_list),
    "kernel_run": (_status, _pointer, *_list, *_list),
    "kernel_run_async": (_status, _pointer, *_list, *_list, _pointer),
    "kernel_try_run": (c_bool, _pointer, *_list, *_list),

    "pipeline_set_save": (_status, _pointer, SaveCallback, _pointer),
    "pipeline_set_progress": (_status, _pointer, StepsCallback, _pointer),
    "pipeline_run": (_status, _pointer, *_list),
    "pipeline_output": (_status, _pointer, _text, _pointer),
}

# Calls through a CDLL release the interpreter's lock.
c = ctypes.CDLL(str(Path(__file__).with_name("libgpucl.so")))
for _name, (_result, *_parameters) in SIGNATURES.items():
    _function = getattr(c, f"gpucl_{_name}")
    _function.restype, _function.argtypes = _result, _parameters
