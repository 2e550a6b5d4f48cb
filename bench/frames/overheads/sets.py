"""Confetti: 10,000 draws of one small square, each with a descriptor set of its own."""

import numpy as np
from scenes.kit import NEITHER, NO_DEPTH, RGBA8, STRIP, Program, Scene, hue

TOLERANCE = (0.1, 4)
SQUARE = Program(
    "vec2 st",
    """
  st = corner(gl_VertexIndex);
  gl_Position = vec4((vec2(column, row) + st * 0.5 + 0.25) / 50 - 1, 0, 1);""",
    "colour = texture(paint, st) * (0.5 + 0.5 * time);",
    "float row",
    topology=STRIP,
    cull=NEITHER,
    depth=NO_DEPTH,
)


def build() -> Scene:
    s = Scene()
    columns = [s.block("float column", [i, 0, 0, 0]) for i in range(100)]
    paints = [s.texture(np.tile(hue(i / 100), (4, 4, 1)), RGBA8, mips=False) for i in range(100)]
    s.begin(s.picture)
    for row in range(100):
        for i, place in enumerate(columns):
            s.draw(SQUARE, count=4, push=[row], place=place, paint=paints[(i + row) % 100])
    return s
