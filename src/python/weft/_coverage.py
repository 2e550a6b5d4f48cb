"""Line coverage."""

import os

from . import _native
from ._arrays import Path


class Coverage:
    """Counts how often each line runs, in every shader that is compiled or rendered with `coverage=` this."""

    def __init__(self) -> None:
        self._native = _native.Coverage()

    @property
    def lines(self) -> dict[str, dict[int, int]]:
        """For each source, by its path or name, the count of each line that has code."""
        return self._native.totals()

    def write(self, path: Path) -> None:
        """As an lcov file. A source that no file holds is saved in the folder `path`.sources."""
        self._native.write(os.fsencode(path))
