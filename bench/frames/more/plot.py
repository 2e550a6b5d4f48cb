"""A chart: 100 signals of 2,000 short lines each, over 2,000 long blended ones."""

import numpy as np
from scenes.kit import ALPHA, LINES, NO_DEPTH, RGBA8, Program, Record, Scene, hue, stack

TOLERANCE = (3.0, 40)
LINE: Record = dict(
    varyings="vec3 ink",
    vertex="ink = tint; gl_Position = vec4(point.x + 0.01 * time, point.y, 0, 1);",
    topology=LINES,
    depth=NO_DEPTH,
)
SIGNAL = Program(fragment="colour = vec4(ink, 1);", **LINE)
CHORD = Program(fragment="colour = vec4(ink, 0.1);", blend=ALPHA, **LINE)


def build() -> Scene:
    s, random = Scene(format=RGBA8), np.random.default_rng(1)
    s.begin(s.picture, clear=(1, 1, 1, 1))
    s.draw(CHORD, s.stream(point=random.uniform(-1, 1, (4000, 2)), tint=hue(random.random(4000))))
    pairs = (np.arange(2000)[:, None] + [0, 1]).ravel()
    for i in range(100):
        point = stack(np.linspace(-1, 1, 2001), i / 55 - 0.9 + np.cumsum(random.normal(0, 0.004, 2001)))
        s.draw(SIGNAL, s.stream(pairs, point=point, tint=np.tile(hue(i / 17), (2001, 1))))
    return s
