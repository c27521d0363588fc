"""The inner step of a small matrix product, for kernels that fuse it with other work."""

import numpy as np

from stancekit.simd import fast_kernel, load, store

TILE_ROWS = 4
Place = tuple[int, int]  # Of a matrix in a flat array: where it starts, and the stride of its rows.


@fast_kernel
def multiply_tile(
    a: np.ndarray,
    a_place: Place,
    column_stride: int,
    b: np.ndarray,
    b_place: Place,
    depth: int,
    beta: float,
    out: np.ndarray,
    out_place: Place,
    width: int,
) -> None:
    """C = beta * C + A @ B, as BLAS's gemm, for a C of `TILE_ROWS` by `width`, which stays in registers.

    `a` is flat, and swapping its two strides transposes A. `width` must be a constant.
    """
    (a_start, row_stride), (b_start, b_stride), (corner, out_stride) = a_place, b_place, out_place
    c0 = load(out, corner, width) * beta
    c1 = load(out, corner + out_stride, width) * beta
    c2 = load(out, corner + 2 * out_stride, width) * beta
    c3 = load(out, corner + 3 * out_stride, width) * beta
    for k in range(depth):
        b_row = load(b, b_start + k * b_stride, width)
        cell = a_start + k * column_stride
        # An unsigned index spares numba's test for a negative one.
        c0 = c0 + b_row * a[np.uint64(cell)]
        c1 = c1 + b_row * a[np.uint64(cell + row_stride)]
        c2 = c2 + b_row * a[np.uint64(cell + 2 * row_stride)]
        c3 = c3 + b_row * a[np.uint64(cell + 3 * row_stride)]
    store(out, corner, c0)
    store(out, corner + out_stride, c1)
    store(out, corner + 2 * out_stride, c2)
    store(out, corner + 3 * out_stride, c3)
