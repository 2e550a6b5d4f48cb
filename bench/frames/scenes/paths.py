"""Vector art: 500 curved paths, each a fan drawn into the stencil buffer and then covered with a gradient."""

import numpy as np
from scenes.kit import (
    ALWAYS,
    D32S8,
    DECREMENT,
    INCREMENT,
    INVERT,
    NEITHER,
    NO_DEPTH,
    NOT_EQUAL,
    PREMULTIPLIED,
    RGBA8,
    STRIP,
    ZERO,
    Program,
    Record,
    Scene,
    hue,
    stack,
)

TOLERANCE = (0.2, 25)
PATH: Record = dict(
    push="vec4 placing, inner, outer",
    cull=NEITHER,
    depth=NO_DEPTH,
    shared="""
vec4 place(vec2 p) { return vec4(placing.xy + turn(placing.w + 0.05 * time) * p * placing.z * vec2(0.5625, 1),
      0, 1); }""",
)
NON_ZERO, EVEN_ODD = (
    Program("", "gl_Position = place(position);", stencil=(ALWAYS, *faces), **PATH)
    for faces in ((INCREMENT, DECREMENT), (INVERT, INVERT))
)
COVER = Program(
    "vec2 local",
    "local = (corner(gl_VertexIndex) * 2 - 1) * 1.05; gl_Position = place(local);",
    """
  vec4 paint = mix(inner, outer, min(length(local), 1));
  colour = vec4(paint.rgb * paint.a, paint.a);""",
    topology=STRIP,
    stencil=(NOT_EQUAL, ZERO, ZERO),
    blend=PREMULTIPLIED,
    **PATH,
)


def build() -> Scene:
    s, random = Scene(format=RGBA8), np.random.default_rng(1)
    count, points = 500, 128
    angle = np.linspace(0, 2 * np.pi, points, endpoint=False)
    petals, loops, depth = (
        random.integers(3, 9, (count, 1)),
        random.integers(1, 3, (count, 1)),
        random.uniform(0.2, 0.5, (count, 1)),
    )
    outlines = (1 - depth) * np.exp(1j * loops * angle) + depth * np.exp(-1j * (petals * loops - 1) * angle)
    fan = stack(0, np.arange(1, points - 1), np.arange(2, points)).ravel()
    fans = s.stream(
        (points * np.arange(count)[:, None] + fan).ravel(), position=stack(outlines.real, outlines.imag).reshape(-1, 2)
    )
    s.begin(s.picture, depth=s.target(D32S8), clear=(0.96, 0.93, 0.85, 1))
    for i, size in enumerate(np.geomspace(0.36, 0.04, count)):
        shade = 0.45 - 0.6 * i / count + random.normal(0, 0.08)
        push = (
            *random.uniform(-1, 1, 2),
            size,
            random.uniform(-3, 3),
            *hue(shade + 0.15, 0.3) + 0.2,
            1,
            *hue(shade, 0.3),
            0.75,
        )
        s.draw(EVEN_ODD if i % 3 else NON_ZERO, fans, first=i * len(fan), count=len(fan), push=push)
        s.draw(COVER, count=4, push=push)
    return s
