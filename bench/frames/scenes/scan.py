"""A scanned sculpture: one indexed mesh of a million triangles, each about a pixel, simply lit."""

import numpy as np
from scenes.kit import D32, Program, Scene, grid, noise, stack, surface, unit

TOLERANCE = (0.05, 8)
BRONZE = Program(
    "vec3 n, vec3 view",
    """
  n = normal;
  view = eye - position;
  gl_Position = camera * vec4(position, 1);""",
    """
  vec3 facing = normalize(n);
  float gloss = pow(max(dot(facing, normalize(normalize(view) + SUN)), 1e-4), 32);
  colour = vec4(vec3(0.7, 0.45, 0.22) * daylight(facing, 1) + 0.4 * gloss, 1);""",
)


def build() -> Scene:
    s = Scene((0, -1.5, 7), drift=(0.3, 0, 0))
    along, around = (2 * np.pi * t for t in grid(2501, 201))
    radius = 2 + 0.8 * np.cos(5 * along)
    path = stack(1.6 * radius * np.cos(2 * along), 0.85 * radius * np.sin(2 * along), 0.9 * np.sin(5 * along))
    tangent = unit(np.gradient(path, axis=1, edge_order=2))
    side = unit(np.cross(tangent, (0, 0, 1)))
    carving = 0.04 * np.sin(90 * along + 3 * around) + 0.12 * np.pad(noise(1, (200, 2500), 1.6), (0, 1), "wrap")
    knot = surface(
        path
        + (0.42 + carving)[..., None]
        * (np.cos(around)[..., None] * side - np.sin(around)[..., None] * np.cross(tangent, side))
    )
    s.begin(s.picture, depth=s.target(D32), clear=(0.03, 0.035, 0.05, 1))
    s.draw(BRONZE, s.stream(knot["indices"], position=knot["position"], normal=knot["normal"]))
    return s
