"""A dpnp program that prints which of oneMKL's results differ from numpy's."""

import dpnp
import numpy as np

OPERATIONS = {
    "gemm": lambda xp, a: a @ a[:, :20],
    "batch": lambda xp, a: xp.stack([a, -a]) @ a,
    "solve": lambda xp, a: xp.linalg.solve(a, a[:, :3] ** 2),
    # Its sub-groups share local memory with no barrier.
    "cholesky": lambda xp, a: xp.linalg.cholesky(a @ a.T),
    # These are compiled from OpenCL C.
    "fft": lambda xp, a: xp.fft.fft2(a[:, :17]),
    "real fft": lambda xp, a: xp.fft.irfft(xp.fft.rfft(a)),
}
differ = []
for kind in ("f4", "f8"):
    matrix = (np.random.default_rng(0).random((40, 40)) + 10 * np.eye(40)).astype(kind)
    for name, operation in OPERATIONS.items():
        ours, theirs = operation(dpnp, dpnp.asarray(matrix)).asnumpy(), operation(np, matrix)
        differ += [f"{name} {kind}"] * (not np.allclose(ours, theirs, rtol=1e-3, atol=1e-3))
print("differ:", differ)
