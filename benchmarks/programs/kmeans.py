"""Three clusters of points on a line, by k-means with dpnp."""

import dpnp

points = dpnp.linspace(0, 1, 96) ** 2
centres, clusters = dpnp.asarray([0.0, 0.1, 0.2]), dpnp.arange(3)
for _ in range(8):
    nearest = dpnp.abs(points[:, None] - centres).argmin(axis=1)
    members = (nearest[:, None] == clusters).astype(points.dtype)
    centres = (members * points[:, None]).sum(axis=0) / members.sum(axis=0)
print("centres:", dpnp.asnumpy(centres).round(3))
