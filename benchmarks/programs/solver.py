"""Conjugate gradients on a tridiagonal matrix, with dpnp."""

import dpnp


def times_the_matrix(vector):
    product = 4 * vector
    product[1:] -= vector[:-1]
    product[:-1] -= vector[1:]
    return product


residual = dpnp.linspace(0, 1, 128)
solution, direction = dpnp.zeros_like(residual), residual.copy()
error = float((residual * residual).sum())
for _ in range(5):
    product = times_the_matrix(direction)
    step = error / float((direction * product).sum())
    solution += step * direction
    residual -= step * product
    error, before = float((residual * residual).sum()), error
    direction = residual + error / before * direction
print(f"the squared residual is {error:.2e}")
