"""The smallest eigenpairs of a normalized graph Laplacian, whose eigenvalues lie between 0 and 2."""

from typing import Any

import numpy as np

from labreport.core.arrays import Floats

LANCZOS_MIN_ROWS = 1000
"""From this size on, two Cholesky factorizations and a Lanczos iteration are much faster than the direct method."""
SHIFT = 1e-3
"""σ in the shift-invert operator (L + σI)⁻¹."""
MIN_EIGENGAP = 1e-6
"""If the last two eigenvalues are closer than this, the iteration's error could mix their eigenvectors."""


def compute_smallest_eigenpairs(L: Floats, k: int) -> tuple[Floats, Floats]:
    """Return the k smallest eigenvalues in ascending order, and eigenvectors of (n, k). L may be overwritten."""
    from scipy.linalg import eigh

    if len(L) >= max(LANCZOS_MIN_ROWS, 20 * k):
        eigenpairs = _run_lanczos(L, k)
        if eigenpairs is not None and _are_smallest(L, *eigenpairs):
            return eigenpairs
    eigenvalues, eigenvectors = eigh(L.T, subset_by_index=(0, k - 1), overwrite_a=True)
    return np.asarray(eigenvalues, dtype=float), np.asarray(eigenvectors, dtype=float)


def _run_lanczos(L: Floats, k: int) -> tuple[Floats, Floats] | None:
    """Iterate on (L + σI)⁻¹, which separates the smallest eigenvalues of L. Return None if the result is unreliable."""
    from scipy.linalg.blas import dtrsv
    from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

    R = _try_cholesky(L.copy(), SHIFT)
    if R is None:
        return None
    operator_class: Any = LinearOperator  # Some versions of the stubs lack this constructor signature.
    inverse = operator_class(shape=L.shape, matvec=lambda x: dtrsv(R, dtrsv(R, x, trans=1)), dtype=float)
    initial_vector = np.random.default_rng(0).standard_normal(len(L))
    try:
        inverse_eigenvalues, eigenvectors = eigsh(inverse, k, which="LA", v0=initial_vector, ncv=2 * k + 30, maxiter=6)
    except ArpackError:
        return None
    eigenvalues = 1 / inverse_eigenvalues[::-1] - SHIFT
    if eigenvalues[-1] - eigenvalues[-2] > MIN_EIGENGAP:
        return eigenvalues, eigenvectors[:, ::-1]
    return None


def _are_smallest(L: Floats, eigenvalues: Floats, eigenvectors: Floats) -> bool:
    """Return whether L has no other eigenvalue below `eigenvalues[-1]`. Lanczos can miss a repeated one."""
    deflated = 2 * eigenvectors @ eigenvectors.T
    deflated += L
    return _try_cholesky(deflated, 1e-11 - eigenvalues[-1]) is not None


def _try_cholesky(A: Floats, shift: float) -> Floats | None:
    """Overwrite A with the upper triangular R of RᵀR = A + shift·I. Return None if that is not positive definite."""
    from scipy.linalg.lapack import dpotrf

    A.flat[:: len(A) + 1] += shift
    R, error_code = dpotrf(A.T, clean=False, overwrite_a=True)
    return None if error_code else np.asarray(R)
