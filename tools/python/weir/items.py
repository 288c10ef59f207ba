"""Results as NumPy arrays over the engine's own memory, and arrays as items to push."""

import ctypes
import json
import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._library import Library, library
from .errors import Invalid

Array = NDArray[Any]
Payload = Array | bytes | bytearray | memoryview


@dataclass(frozen=True, eq=False)
class Item:
    """An image is height by width by channels. `array` is None for a table, or for no payload."""

    key: str
    array: Array | None
    fields: dict[str, Any]
    input: int  # its place among the run's inputs


@dataclass(frozen=True, eq=False)
class Batch:
    """Items of one shape, along the first axis of `array`."""

    keys: list[str]
    array: Array
    fields: list[dict[str, Any]]
    inputs: list[int]

    def __len__(self) -> int:
        return len(self.keys)


class Held:
    """Owns a weir_item. An array has this for its base, and so keeps the memory."""

    __array_interface__: dict[str, Any]

    def __init__(self, weir: Library, item: int | None) -> None:
        self.weir, self.item = weir, item
        if not item:
            raise MemoryError

    def __del__(self) -> None:
        if not self.weir.is_inherited:
            self.weir.item_free(self.item)

    def array(self, writable: bool) -> Array | None:
        shape = self.weir.item_shape(self.item).contents
        sides = {
            _abi.BYTES: (shape.length,),
            _abi.IMAGE: (shape.height, shape.width, shape.channels),
            _abi.TENSOR: tuple(shape.dimensions[: shape.rank]),
        }.get(shape.payload)
        if sides is None:
            return None
        self.__array_interface__ = {
            "version": 3,
            "shape": sides,
            "typestr": np.dtype(_abi.SAMPLES[shape.sample]).str,
            "data": (self.weir.item_data(self.item) or 0, not writable),
        }
        return np.asarray(self)

    def fields(self) -> dict[str, Any]:
        record = self.weir.item_fields(self.item)
        return dict(self.weir.read(record)) if record else {}

    def as_item(self) -> Item:
        """Read-only, since another stage's result may be the same memory."""
        key, number = self.weir.item_key(self.item), self.weir.item_input(self.item)
        return Item(os.fsdecode(key), self.array(writable=False), self.fields(), number)

    def as_batch(self) -> Batch:
        """Of a pull stage with `stack`, which shares its tensors with nothing."""
        items, array = self.fields()["items"], self.array(writable=True)
        assert array is not None
        keys, fields, inputs = ([one[name] for one in items] for name in ("key", "fields", "input"))
        return Batch(keys, array, fields, inputs)


def shape_of(array: Array, tensor: bool) -> _abi.Shape:
    if array.dtype.name not in _abi.SAMPLES[: None if tensor else 3]:
        takes = ", ".join(_abi.SAMPLES[: None if tensor else 3])
        raise Invalid(f"the array is of {array.dtype}, and not one of {takes}")
    sample = _abi.SAMPLES.index(array.dtype.name)
    if tensor:
        if array.ndim > _abi.MAX_RANK:
            raise Invalid(f"a tensor has at most {_abi.MAX_RANK} dimensions")
        return _abi.Shape(_abi.TENSOR, sample, rank=array.ndim, dimensions=array.shape)
    height, width, channels = (*array.shape, 1)[:3] if array.ndim in (2, 3) else (0, 0, 0)
    if not (height and width and 1 <= channels <= 4):
        raise Invalid(
            f"an image is height by width, perhaps by 1 to 4 channels, and not {array.shape}; "
            "push anything else with tensor=True"
        )
    return _abi.Shape(_abi.IMAGE, sample, width, height, channels)


def fill(held: Held, payload: Payload, tensor: bool, fields: dict[str, Any]) -> None:
    """With a copy, so that the caller's array may have any strides, and change afterwards."""
    weir, error = library(), _abi.Error()
    if isinstance(payload, bytes | bytearray | memoryview):
        source = np.frombuffer(bytes(payload), np.uint8)
        shape = _abi.Shape(_abi.BYTES, length=source.size)
    else:
        source = np.asarray(payload)
        shape = shape_of(source, tensor)
    if not weir.item_allocate(held.item, ctypes.byref(shape), error):
        raise Invalid(os.fsdecode(error.message))
    target = held.array(writable=True)
    assert target is not None
    np.copyto(target.reshape(source.shape), source)
    if fields:
        record = json.dumps(fields, allow_nan=False, default=plain).encode()
        if not weir.item_set_fields(held.item, weir.from_json(record, len(record))):
            raise Invalid("the fields have a number or a text that Weir cannot hold")


def plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"a field cannot be of type {type(value).__name__}")
