"""Hills seen at a low angle: BC1 and BC3 textures with anisotropic filtering, under a cube-map sky."""

import numpy as np
from scenes.kit import (
    BC1_SRGB,
    BC3_SRGB,
    CLAMP,
    D32,
    Array,
    Program,
    Scene,
    grid,
    land,
    mix,
    noise,
    screen,
    stack,
    unit,
)

TOLERANCE = (0.25, 8)
GROUND = Program(
    "vec3 world, vec3 n",
    """
  world = position;
  n = normal;
  gl_Position = camera * vec4(position, 1);""",
    """
  vec3 facing = normalize(n);
  vec4 stone = texture(rock, world.xz / 23);
  float bare = smoothstep(0.55, 0.75, stone.a * 0.6 + 3 * (1 - facing.y));
  colour = vec4(hazy(mix(texture(grass, world.xz / 14).rgb, stone.rgb, bare) * daylight(facing, 1), world,
      0.002), 1);""",
)
SKY_BOX = screen("colour = vec4(texture(heavens, ray_at(st)).rgb, 1);")


def heavens() -> Array:
    a, b = (2 * t - 1 for t in grid(256, 256))
    one = np.ones_like(a)
    faces = (one, -b, -a), (-one, -b, a), (a, one, b), (a, -one, -b), (a, -b, one), (-a, -b, -one)
    rays = unit(np.array([stack(*face) for face in faces]))
    up = np.maximum(rays[..., 1], 0)
    x, z = ((rays[..., axis] / (up + 0.25) * 150).astype(int) % 512 for axis in (0, 2))
    return mix(
        mix((0.1, 0.26, 0.68), (0.62, 0.7, 0.8), np.exp(-5 * up)),
        0.95,
        (noise(5, (512, 512))[x, z] - 0.5) * 5 * np.minimum(8 * up, 1),
    )


def build() -> Scene:
    heights = 50 * noise(1, (192, 192), 2.2) ** 1.5
    level = heights[36, 96] + 9
    s = Scene((0, level, 125), (0, level - 9, 60), drift=(0, 0, -0.5))
    cracks = abs(np.sin(14 * noise(2, (1024, 1024), 1.4))) ** 0.5
    grass = s.texture(
        mix((0.01, 0.05, 0), (0.3, 0.4, 0.08), 2 * noise(3, (1024, 1024), 0.9) - 0.5), BC1_SRGB, anisotropy=4
    )
    rock = s.texture(
        np.dstack([mix((0.08, 0.06, 0.05), (0.5, 0.45, 0.38), cracks), noise(4, (1024, 1024), 1.3)]),
        BC3_SRGB,
        anisotropy=4,
    )
    ground = s.stream(**land(heights, 200))
    s.begin(s.picture, depth=s.target(D32))
    s.draw(GROUND, ground, grass=grass, rock=rock)
    s.draw(SKY_BOX, heavens=s.texture(heavens(), view="Cube", address=CLAMP))
    return s
