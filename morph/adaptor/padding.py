"""Rounds shapes up to a few classes, so that inputs of like size share a compiled program."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


def size_class(size: int, least: int) -> int:
    """The first of `least` times 1, 2, 3, 4, 6, 8, 12, ... that holds `size`."""
    units = -(-max(size, 1) // least)
    step = 2 ** max((units - 1).bit_length() - 2, 0)
    return least * step * -(-units // step)


def padded(values: ArrayLike, size: int, fill: float = 0, dtype: DTypeLike = np.int32) -> np.ndarray:
    """`values` as an array of `dtype`, with rows of `fill` added until there are `size`."""
    array = np.asarray(values, dtype)
    return np.concatenate([array, np.full((size - len(array), *array.shape[1:]), fill, dtype)])
