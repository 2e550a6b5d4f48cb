"""Neon rings: a cheap half-float picture, five bilinear passes down, four back up, and a tone map."""

import numpy as np
from scenes.kit import ADD, D32, HEIGHT, RGBA16F, WIDTH, Program, Record, Scene, hue, screen, torus

TOLERANCE = (0.1, 14)
NEON = Program(
    "vec3 glow",
    """
  vec3 world = position * place.w;
  world.xz = turn(tint.a + 0.1 * time) * world.xz;
  glow = tint.rgb * (0.6 + 0.4 * normal.y);
  gl_Position = camera * vec4(world + place.xyz, 1);""",
    "colour = vec4(glow, 1);",
)
TAP: Record = dict(push="vec2 texel", shared="#define TAP(x, y) texture(source, st + texel * vec2(x, y)).rgb")
DOWN = screen(
    """
  vec3 inner = TAP(-1, -1) + TAP(1, -1) + TAP(-1, 1) + TAP(1, 1), edges = TAP(-2, 0) + TAP(2, 0) + TAP(0, -2) +
      TAP(0, 2);
  vec3 corners = TAP(-2, -2) + TAP(2, -2) + TAP(-2, 2) + TAP(2, 2);
  colour = vec4((TAP(0, 0) + inner) / 8 + edges / 16 + corners / 32, 1);""",
    **TAP,
)
UP = screen(
    """
  vec3 edges = TAP(-1, 0) + TAP(1, 0) + TAP(0, -1) + TAP(0, 1), corners = TAP(-1, -1) + TAP(1, -1) + TAP(-1,
      1) + TAP(1, 1);
  colour = vec4(TAP(0, 0) / 4 + edges / 8 + corners / 16, 0);""",
    blend=ADD,
    **TAP,
)
TONE_MAP = screen("""
  vec3 c = (texture(sharp, st).rgb + 0.2 * texture(blurred, st).rgb) * (1 - 1.2 * dot(st - 0.5, st - 0.5));
  colour = vec4(c * (2.51 * c + 0.03) / (c * (2.43 * c + 0.59) + 0.14), 1);""")


def build() -> Scene:
    s, random = Scene((0, 0, 12)), np.random.default_rng(1)
    sizes = [(WIDTH >> level, HEIGHT >> level) for level in range(6)]
    chain = [s.target(RGBA16F, size) for size in sizes]
    rings = s.stream(
        place=random.uniform((-11, -6, -8, 0.3), (11, 6, 2, 1.5), (100, 4)),
        tint=np.column_stack(
            [hue(random.random(100), 0.5) ** 2 * (0.05 + 12 * random.random((100, 1)) ** 6), random.normal(0, 0.6, 100)]
        ),
    )
    s.begin(chain[0], depth=s.target(D32), clear=(0.004, 0.004, 0.012, 1))
    s.draw(NEON, s.stream(**torus(0.05, 40, 6)), rings)
    for level in range(5):
        s.begin(chain[level + 1])
        s.draw(DOWN, source=s.sampled(chain[level]), push=np.divide(1, sizes[level]))
    for level in range(5, 1, -1):
        s.begin(chain[level - 1], clear=())
        s.draw(UP, source=s.sampled(chain[level]), push=np.divide(1, sizes[level]))
    s.begin(s.picture)
    s.draw(TONE_MAP, sharp=s.sampled(chain[0]), blurred=s.sampled(chain[1]))
    return s
