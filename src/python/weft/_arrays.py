"""NumPy's arrays in the terms of a .npy file, which is how the code that `weft run` uses takes them."""

import io
import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InvalidError

Path = str | os.PathLike[str]


class Image:
    """An array, a file or a size such as "640x480", with options such as "nearest", "repeat" or "rgba8"."""

    def __init__(self, source: ArrayLike | Path, *options: str) -> None:
        self.source = source
        self.options = options


def as_numbers(name: str, value: object) -> NDArray[Any]:
    """Anything but an array or a view of memory is read-only, since nobody would see what was written to it."""
    try:
        array = np.asarray(memoryview(value) if isinstance(value, bytes) else value)
    except ValueError as error:
        raise InvalidError(f"`{name}` takes an array of numbers: {error}") from None
    if array.dtype.hasobject:
        raise InvalidError(f"`{name}` takes numbers of up to 64 bits, but was given Python objects")
    if array is not value and array.base is None and not hasattr(value, "__array__"):
        array.flags.writeable = False
    return array


def packed(array: NDArray[Any]) -> NDArray[Any]:
    """The array itself if it is contiguous, aligned and in this machine's byte order, and otherwise such a copy."""
    if array.flags.c_contiguous and array.flags.aligned and array.dtype.isnative:
        return array
    copy = np.array(array, array.dtype.newbyteorder("="), order="C")
    overlaps = any(stride == 0 and size > 1 for stride, size in zip(array.strides, array.shape, strict=True))
    copy.flags.writeable = not overlaps and array.flags.writeable
    return copy


def header_of(array: NDArray[Any]) -> str:
    dtype = array.dtype.descr if array.dtype.names else array.dtype.str
    return repr({"descr": dtype, "fortran_order": False, "shape": array.shape})


def npy_of(array: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def texture_of(name: str, value: object) -> tuple[bytes, bytes, NDArray[Any] | None]:
    """The text that `weft run --image` would take, and where that names no file, its contents and their array."""
    source, options = (value.source, value.options) if isinstance(value, Image) else (value, ())
    if isinstance(source, str | os.PathLike):
        return os.fsencode(",".join([os.fspath(source), *options])), b"", None
    array = as_numbers(name, source)
    return ",".join(["the array", *options]).encode(), npy_of(array), array


def store_texture(name: str, npy: bytes, array: NDArray[Any]) -> None:
    texels = np.load(io.BytesIO(npy))
    # Three components are kept as four.
    texels = texels.reshape(array.shape) if texels.size == array.size else texels[..., :3]
    if np.array_equal(texels, array.astype(texels.dtype), equal_nan=True):
        return
    if not array.flags.writeable:
        raise InvalidError(f"the shader wrote to `{name}`, so it takes a NumPy array that can be written to")
    if array.dtype.kind != "f" and not np.array_equal(texels, texels.astype(array.dtype)):
        raise InvalidError(f"`{name}` now holds values of {texels.dtype} that its array of {array.dtype} cannot")
    array[...] = texels
