"""Linear systems, and SciPy's answers to them."""

import numpy as np
from scipy import sparse
from scipy.sparse import linalg


def tridiagonal(size, diagonal=4.0, beside=-1.0):
    return sparse.diags([beside, diagonal, beside], [-1, 0, 1], (size, size), format="csc")


def grid(width, height):
    """Poisson's equation."""
    return sparse.kronsum(tridiagonal(width, 2), tridiagonal(height, 2), format="csc")


def scattered(size, seed=1):
    """With rows of uneven length, on scales that differ by a thousand."""
    random = np.random.default_rng(seed)
    places = random.integers(size, size=(2, 3 * size))
    half = sparse.coo_matrix((random.normal(size=3 * size), places), (size, size))
    both = half + half.T
    scales = sparse.diags(10 ** random.uniform(0, 1.5, size))
    return (scales @ (both + sparse.diags(abs(both).sum(1).A1 + 0.1)) @ scales).tocsc()


def solution(matrix, sides):
    """By factoring, in the shape of the right-hand sides."""
    return linalg.splu(sparse.csc_matrix(matrix, dtype=float)).solve(sides.astype(float))


def residuals(matrix, side, count):
    """After each of that many iterations of SciPy's conjugate gradients, relative to the first."""
    steps = []
    linalg.cg(matrix, side, maxiter=count, atol=0, callback=lambda x: steps.append(x.copy()))
    return [np.linalg.norm(side - matrix @ x) / np.linalg.norm(side) for x in steps]
