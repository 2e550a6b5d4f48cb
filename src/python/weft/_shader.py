"""Compute shaders."""

import operator
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Image, Path, as_numbers, header_of, packed, store_texture, texture_of
from ._coverage import Coverage
from ._errors import Error, InvalidError, check_error

Count = int | Sequence[int]


def source_options(
    defines: Mapping[str, object] | None, include_folders: Sequence[Path], entry_point: str, fast_math: bool
) -> _native.SourceOptions:
    macros = [f"{name}={int(value) if isinstance(value, bool) else value}" for name, value in (defines or {}).items()]
    folders = [include_folders] if isinstance(include_folders, str | os.PathLike) else include_folders
    return _native.SourceOptions(macros, [os.fspath(folder) for folder in folders], entry_point, fast_math, True)


def _three_axes(name: str, count: Count | None) -> list[int] | None:
    if count is None:
        return None
    axes = np.atleast_1d(count)
    if (
        axes.dtype.kind not in "iu"
        or axes.ndim != 1
        or not 1 <= axes.size <= 3
        or axes.min() < 0
        or axes.max() >= 2**32
    ):
        raise InvalidError(f"{name} is {count!r}, but must be one to three whole numbers")
    return [*axes.tolist(), 1, 1][:3]


@dataclass(frozen=True)
class Result:
    prints: list[str]
    """The lines of debugPrintfEXT, which also go to sys.stdout."""
    copied: list[str]
    """The arguments that were converted or copied, and not used in place."""


class Kernel:
    """A compiled compute shader. Any number of threads may run it at once."""

    def __init__(self, shader: _native.Shader, code: _native.Kernel) -> None:
        self._shader = shader
        self._code = code

    @property
    def workgroup_size(self) -> tuple[int, int, int]:
        return self._code.workgroup_size()

    def run(
        self,
        arguments: Mapping[str, object] | None = None,
        /,
        *,
        groups: Count | None = None,
        invocations: Count | None = None,
        **named: object,
    ) -> Result:
        """Runs on buffers, images, uniforms and push constants, by name. Arrays are changed in place.

        With neither `groups` nor `invocations` the data decides, or else this raises. `arguments` takes the names
        that cannot be keywords, such as "lights[0].colour".
        """
        if groups is not None and invocations is not None:
            raise InvalidError("give groups or invocations, not both")
        run = _native.Run(self._shader, self._code)
        repacked: list[tuple[str, NDArray[Any], NDArray[Any]]] = []
        textures: list[tuple[str, NDArray[Any] | None]] = []
        for name, value in {**(arguments or {}), **named}.items():
            if isinstance(value, Image) or run.takes_texture(name):
                text, contents, texels = texture_of(name, value)
                textures.append((name, texels if run.set_texture(name, text, contents) else None))
            elif isinstance(value, str | os.PathLike):
                run.set_source(name, os.fsencode(value))
            else:
                array = as_numbers(name, value)
                memory = packed(array)
                run.set_array(name, header_of(memory), memory.reshape(-1).view(np.uint8))
                if memory is not array:
                    repacked.append((name, array, memory))

        try:
            faults, listing = run.dispatch(_three_axes("groups", groups), _three_axes("invocations", invocations))
            for _, array, memory in repacked:
                if memory.flags.writeable:
                    array[...] = memory
            for number, (name, texels) in enumerate(textures):
                if texels is not None:
                    store_texture(name, run.texture_file(number), texels)
            if faults:
                raise check_error(faults, listing)
        except Error as error:
            error.prints = run.prints()
            raise
        finally:
            for line in run.prints():
                print(line)
        return Result(run.prints(), sorted({*run.copied, *(name for name, _, _ in repacked)}))


class Shader:
    """One entry point of a compute shader. Make one with `load`, `from_glsl` or `from_spirv`."""

    def __init__(self, native: _native.Shader) -> None:
        self._native = native

    @staticmethod
    def load(
        path: Path,
        *,
        defines: Mapping[str, object] | None = None,
        include_folders: Sequence[Path] = (),
        entry_point: str = "",
        fast_math: bool = False,
    ) -> "Shader":
        """A file of GLSL or SPIR-V."""
        options = source_options(defines, include_folders, entry_point, fast_math)
        return Shader(_native.Shader.load(os.fsencode(path), options))

    @staticmethod
    def from_glsl(
        source: str,
        *,
        defines: Mapping[str, object] | None = None,
        include_folders: Sequence[Path] = (),
        fast_math: bool = False,
    ) -> "Shader":
        return Shader(_native.Shader.from_glsl(source, source_options(defines, include_folders, "", fast_math)))

    @staticmethod
    def from_spirv(words: bytes, *, entry_point: str = "", fast_math: bool = False) -> "Shader":
        return Shader(_native.Shader.from_spirv(bytes(words), source_options(None, (), entry_point, fast_math)))

    @property
    def inputs(self) -> dict[str, str]:
        """The type of each binding and push constant, as GLSL spells it."""
        return self._native.inputs()

    @property
    def spirv(self) -> bytes:
        return self._native.spirv()

    def compile(
        self,
        *,
        constants: Mapping[str | int, float] | None = None,
        subgroup_size: int | None = None,
        check: bool = False,
        timeout: float | None = None,
        interpret: bool = False,
        suppressions: Path = "",
        coverage: Coverage | None = None,
    ) -> Kernel:
        """With `check`, a run raises CheckError for races, stray indices and the like that `suppressions` lacks.

        `timeout` is in seconds.
        """
        numbers = {
            str(name): operator.index(value) if isinstance(value, int | np.integer) else float(value)
            for name, value in (constants or {}).items()
        }
        if subgroup_size not in (None, 4, 8, 16, 32, 64):
            raise InvalidError(f"subgroup_size is {subgroup_size!r}, but must be 4, 8, 16, 32 or 64")
        counts = coverage._native if coverage else None
        code = self._native.compile(
            numbers, subgroup_size or 0, check, interpret, timeout or 0, os.fsencode(suppressions), counts
        )
        return Kernel(self._native, code)
