"""Fragment shaders, as `weft render` draws them."""

import os
import pathlib
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Path, as_numbers, npy_of, texture_of
from ._coverage import Coverage
from ._errors import InvalidError
from ._shader import source_options


class Picture(np.ndarray):  # type: ignore[type-arg]
    """An array of (height, width, components), top row first, which a notebook shows as a picture."""

    is_opaque = False
    """Whether its alpha is only data, as Shadertoy's is."""
    prints: Sequence[str] = ()

    def __array_finalize__(self, source: object) -> None:
        self.is_opaque = getattr(source, "is_opaque", False)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if array.ndim == 0 else super().__array_wrap__(array, context)

    def _repr_png_(self) -> bytes | None:
        if self.size == 0 or not (self.ndim == 2 or (self.ndim == 3 and self.shape[2] <= 4)):
            return None
        return _native.png_of(npy_of(self[..., :3] if self.is_opaque and self.ndim == 3 else self))


def show(array: ArrayLike) -> Picture:
    """Floats from 0 to 1, or bytes, as a Picture."""
    return np.asarray(array).view(Picture)


def _is_glsl(source: Path) -> bool:
    return isinstance(source, str) and any(sign in source for sign in "{;#\n") and not os.path.isfile(source)


def _toy_of(shader: Path, tabs: Mapping[str, Path], channels: Mapping[Any, object]) -> _native.Toy:
    toy = _native.Toy() if _is_glsl(shader) else _native.Toy.load(os.fsencode(shader))
    for tab, source in ({"image": shader, **tabs} if _is_glsl(shader) else tabs).items():
        if _is_glsl(source):
            toy.set_source(tab, tab.encode(), str(source).encode())
        else:
            toy.set_source(tab, os.fsencode(source), pathlib.Path(source).read_bytes())
    # Those of one pass come last, to replace those of all.
    for key in sorted(channels, key=lambda key: isinstance(key, str)):
        tab, _, number = str(key).rpartition(":")
        if number not in ("0", "1", "2", "3"):
            raise InvalidError(f"a channel is 0 to 3, or one of a pass such as 'a:0', not {key!r}")
        text, contents, _ = texture_of(f"channel {key}", channels[key])
        toy.set_channel(tab, int(number), text, contents)
    return toy


def frames(
    shader: Path,
    size: tuple[int, int] = (640, 360),
    *,
    time: float = 0,
    fps: float = 30,
    skip: int = 0,
    mouse: Sequence[float] = (),
    uniforms: Mapping[str, ArrayLike] | None = None,
    channels: Mapping[Any, object] | None = None,
    common: Path | None = None,
    buffers: Mapping[str, Path] | None = None,
    defines: Mapping[str, object] | None = None,
    include_folders: Sequence[Path] = (),
    timeout: float | None = None,
    interpret: bool = False,
    coverage: Coverage | None = None,
) -> Iterator[Picture]:
    """Compiles once, and draws frame after frame without end. A shader is a path or GLSL text, and `size` is (x, y)."""
    if len(size) != 2 or not all(isinstance(side, int | np.integer) and 0 < side < 2**32 for side in size):
        raise InvalidError(f"size is {size!r}, but must be (width, height)")
    if skip < 0 or not (timeout or 0) >= 0:
        raise InvalidError("skip and timeout cannot be negative")
    toy = _toy_of(shader, {**(buffers or {}), **({"common": common} if common else {})}, channels or {})
    values = [
        (name, ", ".join(str(number).lower() for number in as_numbers(name, value).ravel().tolist()))
        for name, value in (uniforms or {}).items()
    ]
    settings = _native.RenderSettings(size[0], size[1], time, fps, list(mouse), values)
    source = source_options(defines, include_folders, "", False)
    film = _native.Film(toy, settings, source, interpret, timeout or 0, coverage._native if coverage else None)
    for name in film.unset_uniforms():
        warnings.warn(f"the uniform `{name}` is zero; set it with uniforms={{{name!r}: ...}}", stacklevel=2)
    return _draw_frames(film, size, skip)


def _draw_frames(film: _native.Film, size: tuple[int, int], skip: int) -> Iterator[Picture]:
    while True:
        picture = show(np.empty((size[1], size[0], 4), np.float32))
        picture.is_opaque = film.is_opaque
        try:
            film.draw(skip, picture)
        finally:
            picture.prints = film.take_prints()
            for line in picture.prints:
                print(line)
        skip = 0
        yield picture


def render(shader: Path, size: tuple[int, int] = (640, 360), **options: Any) -> Picture:
    """The first of `frames`, which has the options: unclamped floats, with alpha as the shader wrote it."""
    return next(frames(shader, size, **options))
