"""Runs GPU shaders on the CPU, on NumPy arrays.

kernel = weft.Shader.load("saxpy.comp").compile()
kernel.run(x=x, y=y, a=2)
"""

from ._arrays import Image
from ._coverage import Coverage
from ._errors import (
    CheckError,
    Error,
    InternalError,
    InvalidError,
    LimitError,
    Report,
    Site,
    Timeout,
    UnsupportedError,
)
from ._native import version as __version__
from ._render import Picture, frames, render, show
from ._shader import Kernel, Result, Shader

__all__ = [
    "CheckError",
    "Coverage",
    "Error",
    "Image",
    "InternalError",
    "InvalidError",
    "Kernel",
    "LimitError",
    "Picture",
    "Report",
    "Result",
    "Shader",
    "Site",
    "Timeout",
    "UnsupportedError",
    "__version__",
    "frames",
    "render",
    "show",
]
