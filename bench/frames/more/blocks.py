"""A world of cubes: 16,000 instances, each with one layer of an array of small textures."""

import numpy as np
from scenes.kit import D32, NEAREST, SKY, Program, Scene, box, grid, hue, noise, stack

TOLERANCE = (1.0, 20)
CUBE = Program(
    "vec3 st, vec3 world, flat vec3 light",
    """
  world = position / 2 + place.xyz;
  st = vec3(uv, place.w);
  light = daylight(normal, 1);
  gl_Position = camera * vec4(world, 1);""",
    "colour = vec4(hazy(texture(tiles, st).rgb * light, world, 0.008), 1);",
)


def build() -> Scene:
    s, random = Scene((0, 17, 60), (0, 6, 20)), np.random.default_rng(1)
    u, v = grid(128, 128)
    height = np.floor(14 * noise(1, (128, 128), 2.2))
    place = stack(127 * u - 64, height, 127 * v - 64, height + random.integers(3, size=height.shape))
    tiles = hue(np.arange(16) / 30)[:, None, None] * random.uniform(0.5, 1, (16, 16, 16, 1))
    s.begin(s.picture, depth=s.target(D32))
    s.draw(
        CUBE,
        s.stream(**box()),
        s.stream(place=place.reshape(-1, 4)),
        tiles=s.texture(tiles, view="2DArray", filter=NEAREST),
    )
    s.draw(SKY)
    return s
