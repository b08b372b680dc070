"""An ordinary dpnp program, which fits a parabola. `make dpnp` runs it under `l0sim exec`."""

import dpnp

x = dpnp.linspace(-1, 1, 1000)
y = 3 * x**2 - 2 * x + 1
powers = dpnp.stack([x**2, x, dpnp.ones_like(x)], axis=1)
print("device:", x.sycl_device.name)
print("coefficients:", dpnp.linalg.solve(powers.T @ powers, powers.T @ y).round(6))
