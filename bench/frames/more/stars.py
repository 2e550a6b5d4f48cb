"""A galaxy: 300,000 small added points, and 200,000 opaque ones that test depth."""

import numpy as np
from scenes.kit import ADD, D16, POINTS, RGBA8, TEST_DEPTH, Program, Scene, hue, stack

TOLERANCE = (1.0, 24)
PLACE = """
  vec3 world = star.xyz;
  world.xz = turn(0.05 * time) * world.xz;
  tint = shade.rgb;
  gl_Position = camera * vec4(world, 1);
  gl_PointSize = star.w;"""
DUST = Program("flat vec3 tint", PLACE, "colour = vec4(tint * 0.3, 1);", topology=POINTS)
GLOW = Program(
    "flat vec3 tint",
    PLACE,
    "colour = vec4(tint * max(0.25 - 0.4 * length(gl_PointCoord - 0.5), 0), 0);",
    topology=POINTS,
    blend=ADD,
    depth=TEST_DEPTH,
)


def build() -> Scene:
    s, random = Scene((0, 9, 14), format=RGBA8), np.random.default_rng(1)
    s.begin(s.picture, depth=s.target(D16))
    for program, count, sizes in (DUST, 200_000, (1, 1)), (GLOW, 300_000, (1, 4)):
        radius = random.uniform(0, 11, count)
        angle = 0.6 * radius + np.pi * random.integers(2, size=count) + random.normal(0, 0.45, count)
        star = stack(
            radius * np.cos(angle), random.normal(0, 0.3, count), radius * np.sin(angle), random.uniform(*sizes, count)
        )
        shade = (255 * np.pad(hue(radius / 20, 0.3), ((0, 0), (0, 1)))).astype(np.uint8)
        s.draw(program, s.stream(star=star, shade=shade))
    return s
