"""Values that devices pack into bits."""

import numpy as np
from numpy.typing import NDArray


def packed_fields(data: bytes, bits: int, count: int, *, signed: bool) -> NDArray[np.int32]:
    """Fields of this width, packed from the low end of little-endian bytes."""
    digits = np.unpackbits(np.frombuffer(data, np.uint8), count=count * bits, bitorder="little")
    worth = 1 << np.arange(bits, dtype=np.int32)
    if signed:
        worth[-1] *= -1
    fields: NDArray[np.int32] = digits.reshape(count, bits) @ worth
    return fields
