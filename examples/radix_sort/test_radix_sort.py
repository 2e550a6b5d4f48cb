import numpy as np
import pytest
from radix_sort import RadixSort


# GPUs have subgroups of all these sizes, and a shader that assumes one of them is wrong on the others.
@pytest.fixture(scope="module", params=[4, 8, 16, 32, 64])
def sort(request):
    return RadixSort(subgroup_size=request.param)


@pytest.mark.parametrize("count", [0, 1, 255, 256, 1000, 5001])
def test_sorts_random_keys(sort, count):
    keys = np.random.default_rng(count).integers(2**32, size=count, dtype=np.uint32)
    np.testing.assert_array_equal(sort(keys), np.sort(keys))


def test_sorts_keys_that_repeat(sort):
    keys = np.resize(np.array([7, 2**32 - 1, 0, 7 << 8], np.uint32), 1000)
    np.testing.assert_array_equal(sort(keys), np.sort(keys))


def test_has_no_races_or_stray_indices():
    keys = np.random.default_rng(1).integers(2**32, size=300, dtype=np.uint32)
    np.testing.assert_array_equal(RadixSort(subgroup_size=32, check=True)(keys), np.sort(keys))
