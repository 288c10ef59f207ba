"""weir.h, as ctypes. A struct that begins with its size may stop short of the library's."""

import ctypes
from ctypes import (
    POINTER,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any

OK, FAILED, INVALID, FATAL, END, TIMEOUT, DROPPED = range(7)
NOTHING, BYTES, IMAGE, TENSOR, TABLE = 1, 2, 4, 8, 16
SAMPLES = ["uint8", "uint16", "float32", "float16", "float64", "int32", "int64"]
EXISTING = [None, "replace", "skip", "fail", "number"]
MAX_RANK = 6


def members(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Error(ctypes.Structure):
    _fields_ = [("status", c_int), ("details", c_uint32 * 7), ("message", ctypes.c_char * 4096)]


class Shape(ctypes.Structure):
    _fields_ = [
        *members(c_uint32, "payload sample width height channels"),
        ("reduction", c_uint32 * 5),
        ("rank", c_uint32),
        ("reserved", c_uint32 * 3),
        ("dimensions", c_uint64 * MAX_RANK),
        ("length", c_uint64),
    ]


class Marker(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t),
        ("kind", c_int),
        ("number", c_uint64),
        ("time", c_double),
        *members(c_char_p, "key path stage cause"),
    ]


Log = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_char_p)
OnFailure = ctypes.CFUNCTYPE(None, c_void_p, POINTER(Marker))


class EngineOptions(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("plugin_path", c_char_p), ("log", Log)]


class PlanOptions(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("device", c_char_p)]


class RunOptions(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t),
        ("plan", POINTER(PlanOptions)),
        ("inputs", POINTER(c_char_p)),
        ("input_count", c_size_t),
        ("output", c_char_p),
        ("existing", c_int),
        ("jobs", c_uint32),
        ("memory", c_uint64),
        *members(c_bool, "dry_run standalone count_inputs time_devices"),
        ("trace", c_char_p),
        ("user", c_void_p),
        ("on_failure", OnFailure),
        *members(c_void_p, "on_output on_checkpoint restore"),
        *members(c_bool, "resume watch"),
    ]


def sized(kind: Any, **values: object) -> Any:
    return kind(ctypes.sizeof(kind), **values)


# The result and the parameters of each function, whose name has "weir_" before it.
_object, _out, _error = c_void_p, POINTER(c_void_p), POINTER(Error)
FUNCTIONS: dict[str, tuple[Any, list[Any]]] = {
    "engine_new": (c_int, [POINTER(EngineOptions), _out, _error]),
    "engine_devices": (c_int, [_object, _out, _error]),
    "engine_operators": (c_int, [_object, c_char_p, _out, _error]),
    "pipeline_open": (c_int, [_object, c_char_p, _out, _error]),
    "pipeline_parse": (c_int, [_object, c_char_p, c_char_p, _out, _error]),
    "pipeline_expression": (c_int, [_object, c_char_p, _out, _error]),
    "pipeline_set": (c_int, [_object, c_char_p, _error]),
    "pipeline_stages": (c_int, [_object, _out, _error]),
    "pipeline_free": (None, [_object]),
    "run_start": (c_int, [_object, POINTER(RunOptions), _out, _error]),
    "run_new_item": (_object, [_object, c_char_p]),
    "run_push": (c_int, [_object, c_char_p, _object, c_double, _error]),
    "run_end_input": (None, [_object]),
    "run_pull": (c_int, [_object, c_char_p, _out, c_double, _error]),
    "run_stop": (None, [_object]),
    "run_wait": (c_int, [_object, c_double, _error]),
    "run_stats": (_object, [_object]),
    "run_free": (None, [_object]),
    "item_allocate": (c_void_p, [_object, POINTER(Shape), _error]),
    "item_set_fields": (c_bool, [_object, _object]),
    "item_fields": (_object, [_object]),
    "item_key": (c_char_p, [_object]),
    "item_input": (c_uint64, [_object]),
    "item_shape": (POINTER(Shape), [_object]),
    "item_data": (c_void_p, [_object]),
    "item_free": (None, [_object]),
    "from_json": (_object, [c_char_p, c_size_t]),
    "to_json": (c_void_p, [_object]),
    "value_free": (None, [_object]),
}
