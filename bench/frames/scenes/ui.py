"""A desktop of scrolling lists: 2,000 small scissored and blended draws of rounded rectangles and text."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scenes.kit import (
    ALPHA,
    HEIGHT,
    NEITHER,
    R8,
    RGBA8,
    STRIP,
    TRIANGLES,
    WIDTH,
    Array,
    Program,
    Record,
    Scene,
    grid,
    hue,
    screen,
    stack,
)

TOLERANCE = (0.1, 6)
WIDGET: Record = dict(
    push="vec4 rect, tint; float scroll, radius, softness",
    topology=STRIP,
    cull=NEITHER,
    blend=ALPHA,
    shared=f"""
vec4 place(vec2 p) {{ return vec4((rect.xy + p - vec2(0, scroll * time)) * 2 / vec2({WIDTH}, {HEIGHT}) - 1, 0,
      1); }}""",
)
BOX = Program(
    "vec2 local",
    """
  local = (corner(gl_VertexIndex) * 2 - 1) * (rect.zw / 2 + softness);
  gl_Position = place(rect.zw / 2 + local);""",
    """
  vec2 q = abs(local) - rect.zw / 2 + radius;
  float edge = length(max(q, 0)) + min(max(q.x, q.y), 0) - radius;
  colour = vec4(tint.rgb * (1 - 0.15 * local.y / rect.w), tint.a * clamp(0.5 - edge / softness, 0, 1));""",
    **WIDGET,
)
TEXT = Program(
    "vec2 st",
    "st = uv; gl_Position = place(position);",
    "colour = vec4(tint.rgb, tint.a * texture(atlas, st).r);",
    **Record(WIDGET, topology=TRIANGLES),
)
WALLPAPER = screen("colour = vec4(mix(vec3(0.1, 0.3, 0.5), vec3(0.7, 0.35, 0.4), dot(st, vec2(0.5))), 1);")


def glyph(random: np.random.Generator) -> Array:
    """A 16x16 letter of an invented script: three joined strokes."""
    pixels = stack(*grid(16, 16)) * 15
    points = np.array([(x, y) for x in (3.5, 7.5, 11.5) for y in (2.5, 7.5, 12.5)])[random.choice(9, 4, replace=False)]
    along = [(a, b, np.clip((pixels - a) @ (b - a) / np.sum((b - a) ** 2), 0, 1)) for a, b in pairwise(points)]
    return 1.5 - np.min([np.linalg.norm(pixels - a - t[..., None] * (b - a), axis=-1) for a, b, t in along], axis=0)


def build() -> Scene:
    s, random = Scene(format=RGBA8), np.random.default_rng(1)
    atlas = s.texture(
        np.block([[glyph(random) * (x + y > 0) for x in range(16)] for y in range(8)])[..., None], R8, mips=False
    )
    letters, corners = random.integers(1, 128, 500) * (random.random(500) > 0.15), stack(*grid(2, 2)).reshape(4, 2)
    prose = s.stream(
        (4 * np.arange(500)[:, None] + [0, 1, 2, 2, 1, 3]).ravel(),
        position=(stack(7 * np.arange(500), 0)[:, None] + corners * (8, 12)).reshape(-1, 2),
        uv=((stack(letters % 16, letters // 16)[:, None] + corners) / (16, 8)).reshape(-1, 2),
    )

    def box(
        rect: Sequence[float],
        tint: Sequence[float],
        clip: Sequence[int],
        scroll: float = 0,
        radius: float = 4,
        softness: float = 1,
    ) -> None:
        s.draw(BOX, count=4, scissor=clip, push=(*rect, *tint, scroll, radius, softness))

    def text(x: int, y: int, length: int, clip: Sequence[int], scroll: float = 0) -> None:
        first = int(random.integers(450))
        s.draw(
            TEXT,
            prose,
            first=6 * first,
            count=6 * length,
            scissor=clip,
            atlas=atlas,
            push=(x - 7 * first, y, 0, 0, 0.92, 0.94, 1, 1, scroll, 0, 0),
        )

    s.begin(s.picture)
    s.draw(WALLPAPER)
    for window in range(15):
        x, y, accent = 14 + window % 5 * 252, 14 + window // 5 * 234, hue(window * 0.38)
        box((x + 2, y + 4, 242, 224), (0, 0, 0, 0.5), (), radius=12, softness=14)
        box((x, y, 242, 224), (0.11, 0.12, 0.16, 0.9), (), radius=9)
        box((x + 3, y + 3, 236, 20), (*accent * 0.7, 1), (x, y, 242, 24), radius=7)
        text(x + 10, y + 7, 20, (x, y, 242, 24))
        for row in range(14):
            top, clip, value = y + 28 + 15 * row, (x + 4, y + 26, 234, 192), random.integers(8, 56)
            box((x + 6, top, 230, 14), (1, 1, 1, 0.05 + row % 2 * 0.07), clip, 8)
            box((x + 9, top + 2, 10, 10), (*hue(random.random()), 1), clip, 8, radius=5)
            text(x + 23, top + 1, int(random.integers(8, 18)), (x + 4, y + 26, 116, 192), 8)
            box((x + 124, top + 5, 60, 4), (0, 0, 0, 0.6), clip, 8, radius=2)
            box((x + 124, top + 5, value, 4), (*accent, 1), clip, 8, radius=2)
            box((x + 120 + value, top + 2, 8, 10), (0.9, 0.9, 0.9, 1), clip, 8)
            box((x + 190, top + 1, 26, 12), (*accent, 0.3), clip, 8)
            text(x + 192, top + 1, 3, clip, 8)
            box((x + 222, top + 2, 10, 10), (*accent, random.choice([0.25, 1])), clip, 8, radius=2)
    return s
