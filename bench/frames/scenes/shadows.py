"""A colonnade in the sun: a 2048x2048 depth-only pass, then nine filtered comparisons a pixel."""

import numpy as np
from scenes.kit import D32, LESS_OR_EQUAL, SKY, SUN, Program, Scene, Stream, box, hue, join, lathe, look, placed, sphere

TOLERANCE = (0.1, 36)
OBJECT = "mat4 light; vec4 offset, tint"
CASTER = Program(
    "", "gl_Position = light * vec4(position + offset.xyz + vec3(0, offset.w * time, 0), 1);", push=OBJECT, bias=(2, 3)
)
LIT = Program(
    "vec3 n, vec3 from_light",
    """
  vec3 world = position + offset.xyz + vec3(0, offset.w * time, 0);
  n = normal;
  from_light = (light * vec4(world + 0.04 * normal, 1)).xyz * vec3(0.5, 0.5, 1) + vec3(0.5, 0.5, 0);
  gl_Position = camera * vec4(world, 1);""",
    """
  float sunny = 0;
  for (int y = -1; y <= 1; ++y)
    for (int x = -1; x <= 1; ++x) sunny += texture(shadow_map, from_light + vec3(x, y, 0) / 2048);
  colour = vec4(tint.rgb * daylight(normalize(n), sunny / 9), 1);""",
    OBJECT,
)


def build() -> Scene:
    s, random = Scene((-7.5, 4, 23), (0, 0, 8)), np.random.default_rng(1)
    light = (np.diag([1 / 36, -1 / 36, -1 / 100, 1]) @ look(50 * SUN, (0, 0, 0))).T.ravel()
    height = np.linspace(0, 5, 24)
    shaft = lathe(0.4 - 0.015 * height + 0.2 * np.exp(-4 * np.minimum(height, 5 - height)), height, 24)
    column = s.stream(**join([shaft, placed(box(), (0.7, 0.15, 0.7), (0, 5.05, 0)), placed(box(), (0.7, 0.2, 0.7))]))
    beam, ball = s.stream(**placed(box(), (0.25, 0.2, 21))), s.stream(**placed(sphere(24), 0.6))
    objects: list[tuple[Stream, tuple[float, ...]]] = [
        (s.stream(**placed(box(), (25, 1, 25))), (0, -1, 0, 0, 0.7, 0.62, 0.5, 1))
    ]
    for x in range(-20, 21, 5):
        objects += [(column, (x, 0, z, 0, 0.85, 0.82, 0.75, 1)) for z in range(20, -21, -5)] + [
            (beam, (x, 5.35, 0, 0, 0.5, 0.25, 0.12, 1))
        ]
        objects += [
            (ball, (x + 2.5, random.uniform(0.7, 3), z + 2.5, 0.2, *hue(random.random()), 1))
            for z in range(15, -21, -5)
        ]
    shadow_map = s.target(D32, (2048, 2048))
    s.begin(depth=shadow_map)
    for mesh, push in objects:
        s.draw(CASTER, mesh, push=(*light, *push))
    s.begin(s.picture, depth=s.target(D32))
    for mesh, push in reversed(objects):
        s.draw(LIT, mesh, push=(*light, *push), shadow_map=s.sampled(shadow_map, compare=LESS_OR_EQUAL))
    s.draw(SKY)
    return s
