"""Sorts 32-bit keys in twelve dispatches: for each byte, it counts the digits, scans the counts and moves the keys."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import weft

SHADERS = [weft.Shader.load(Path(__file__).with_name(f"{name}.comp")) for name in ("count", "scan", "scatter")]
BLOCK = DIGITS = 256


class RadixSort:
    def __init__(self, subgroup_size: int, check: bool = False) -> None:
        self.count, self.scan, self.scatter = (s.compile(subgroup_size=subgroup_size, check=check) for s in SHADERS)

    def __call__(self, unsorted: NDArray[np.uint32]) -> NDArray[np.uint32]:
        keys, spare = unsorted.copy(), np.empty_like(unsorted)
        blocks = -(-len(keys) // BLOCK)
        counts = np.empty(DIGITS * blocks, np.uint32)
        for shift in range(0, 32, 8):
            self.count.run(keys=keys, counts=counts, shift=shift, groups=blocks)
            self.scan.run(counts=counts, groups=1)
            self.scatter.run(keys=keys, starts=counts, sorted=spare, shift=shift, groups=blocks)
            keys, spare = spare, keys
        return keys
