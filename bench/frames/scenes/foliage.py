"""A meadow with trees: instanced cards that sway in the wind and are cut out with discard."""

import numpy as np
from scenes.kit import (
    CLAMP,
    D32,
    NEITHER,
    SKY,
    Array,
    Program,
    Scene,
    grid,
    join,
    land,
    lathe,
    mix,
    noise,
    placed,
    stack,
    surface,
    unit,
)

TOLERANCE = (0.15, 10)
PLANT = """
  vec3 world = position * place.w;
  world.xz = turn(place.x + place.z) * world.xz;
  world += place.xyz + vec3(0.05, 0, 0.03) * world.y * sin(time + 0.3 * place.x + position.y);
  st = uv;
  light = daylight(normal, 1) * (0.85 + 0.25 * sin(7 * place.z));
  fog = 1 - exp(-0.006 * distance(world, eye));
  gl_Position = camera * vec4(world, 1);"""
CARD = Program(
    "vec2 st, vec3 light, float fog",
    PLANT,
    """
  vec4 texel = texture(picture, st);
  if (texel.a < 0.5) discard;
  colour = vec4(mix(texel.rgb * light, HAZE, fog), 1);""",
    cull=NEITHER,
)
EARTH = Program(
    "vec2 st, vec3 light, float fog", PLANT, "colour = vec4(mix(vec3(0.07, 0.08, 0.02) * light, HAZE, fog), 1);"
)


def build() -> Scene:
    s, random = Scene((0, 2.4, 8), (0, 1.6, -5), near=0.2), np.random.default_rng(1)
    u, v = grid(256, 256)
    blades = np.max(
        [
            0.03 * (1 - v / tall) - abs(u - x - lean * v * v)
            for x, lean, tall in random.uniform((0.15, -0.2, 0.5), (0.85, 0.2, 1), (12, 3))
        ],
        0,
    )
    leaves = np.max(
        [
            0.09 - np.hypot(u - x, (v - y) * 1.6 + lean * (u - x))
            for x, y, lean in random.uniform((0.1, 0.12, -1), (0.9, 0.88, 1), (28, 3))
        ],
        0,
    )

    def cut_out(inside: Array, shade: Array) -> Array:
        return np.dstack([mix((0.02, 0.08, 0.01), (0.3, 0.45, 0.06), shade), 0.5 + 100 * inside]).clip(0, 1)

    def card(centre: Array, across: Array, up: Array) -> dict[str, Array]:
        a, b = (t[..., None] for t in grid(2, 3))
        return placed(surface(centre + (2 * a - 1) * across + b * up), normal=unit(centre + (0, 0.5, 0)))

    tuft = join(
        card(np.zeros(3), 0.45 * stack(np.cos(a), 0, np.sin(a)), np.array([0.1 * a - 0.1, 0.7, 0.1])) for a in (0, 1, 2)
    )
    crown = placed(
        join(
            card(1.1 * unit(a) * (1, 0.8, 1), 0.55 * unit(b), 1.1 * unit(np.cross(a, b)))
            for a, b in random.normal(size=(50, 2, 3))
        ),
        at=(0, 3, 0),
    )
    tufts, trees = (
        s.stream(place=random.uniform((-reach, 0, -far, 0.7), (reach, 0, near, 1.4), (count, 4)))
        for count, reach, far, near in ((1100, 16, 18, 3.5), (32, 28, 36, -6))
    )
    s.begin(s.picture, depth=s.target(D32))
    s.draw(EARTH, s.stream(**lathe([0.2, 0.13, 0.08], [-0.1, 1.5, 3.2], 8)), trees)
    s.draw(CARD, s.stream(**tuft), tufts, picture=s.texture(cut_out(blades, v), address=CLAMP))
    s.draw(CARD, s.stream(**crown), trees, picture=s.texture(cut_out(leaves, noise(1, (256, 256))), address=CLAMP))
    s.draw(EARTH, s.stream(**land(np.zeros((33, 33)), 150)), s.stream(place=np.array([[0.0, 0, 0, 1]])))
    s.draw(SKY)
    return s
