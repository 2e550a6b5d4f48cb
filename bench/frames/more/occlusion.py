"""Pebbles: a depth pre-pass, ambient occlusion from twelve scattered depths a pixel, and a blur of fetches."""

import numpy as np
from scenes.kit import D32, NEAREST, R8, TEST_DEPTH, Program, Scene, screen, sphere

TOLERANCE = (0.6, 16)
PLACE = "n = normal; gl_Position = camera * vec4(position * place.w + place.xyz, 1);"
OCCLUDE = screen("""
  float here = texture(depths, st).r, open = 0;
  mat2 spin = turn(2.4 * ((int(gl_FragCoord.x) & 3) + 4 * (int(gl_FragCoord.y) & 3)));
  for (int i = 0; i < 12; ++i) {
    vec2 offset = spin * turn(2.4 * i)[0] * (i + 1) * vec2(0.001, 0.0018);
    open += smoothstep(-0.0004, 0, texture(depths, st + offset).r - here);
  }
  colour = vec4(open / 12);""")
LIT = Program(
    "vec3 n",
    PLACE,
    """
  float open = 0;
  ivec2 first = clamp(ivec2(gl_FragCoord.xy) - 2, ivec2(0), textureSize(ambient, 0) - 4);
  for (int i = 0; i < 16; ++i) open += texelFetch(ambient, first + ivec2(i & 3, i >> 2), 0).r;
  colour = vec4(daylight(normalize(n), 0.6) * open / 16, 1);""",
    depth=TEST_DEPTH,
)


def build() -> Scene:
    s, random = Scene((0, 7, 9)), np.random.default_rng(1)
    depth, ambient = s.target(D32), s.target(R8)
    mesh, places = (
        s.stream(**sphere(16)),
        s.stream(place=random.uniform((-13, -1, -13, 0.3), (13, 0, 5, 0.9), (700, 4))),
    )
    s.begin(depth=depth)
    s.draw(Program("vec3 n", PLACE), mesh, places)
    s.begin(ambient)
    s.draw(OCCLUDE, depths=s.sampled(depth, filter=NEAREST))
    s.begin(s.picture, depth=depth, clear=())
    s.draw(screen("colour = vec4(0, 0, 0, 1);"))
    s.draw(LIT, mesh, places, ambient=s.sampled(ambient, filter=NEAREST))
    return s
