"""Five fires at dusk: layer upon layer of large blended sprites."""

import numpy as np
from scenes.kit import ADD, ALPHA, NEITHER, RGBA8, STRIP, Program, Record, Scene, grid, noise, screen, stack

TOLERANCE = (0.1, 5)
SPRITE: Record = dict(
    varyings="vec2 st, vec4 tint",
    push="vec4 young, old; float source, rise, spread, size",
    vertex="""
  float age = min(seed.x + 0.03 * time, 1);
  vec3 centre = vec3(source + 2.5 * age * age, -3 + rise * age, 0) + (seed.yzw - 0.5) * (0.9 + spread * age);
  vec2 offset = turn(6 * seed.y + time * (seed.z - 0.5)) * (corner(gl_VertexIndex) * 2 - 1) * size * (0.5 + age);
  st = (corner(gl_VertexIndex) + corner(gl_InstanceIndex & 3)) / 2;
  tint = mix(young, old, age) * vec4(vec3(0.6 + 0.8 * seed.w), min(8 * age, 1));
  gl_Position = camera * vec4(centre + vec3(offset, 0), 1);""",
    topology=STRIP,
    cull=NEITHER,
)
SMOKE = Program(fragment="colour = tint * texture(puffs, st);", blend=ALPHA, **SPRITE)
GLOW = Program(fragment="vec4 c = tint * texture(puffs, st); colour = vec4(c.rgb * c.a, 0);", blend=ADD, **SPRITE)
DUSK = screen(
    "colour = vec4(st.y > 0.8 ? vec3(0.1, 0.08, 0.06) : mix(vec3(0.05, 0.08, 0.2), vec3(0.6, 0.35, 0.3), st.y), 1);"
)


def build() -> Scene:
    s, random = Scene((0, 0, 10), format=RGBA8), np.random.default_rng(1)
    u, v = grid(128, 128)
    fade = np.tile(np.clip(1 - 2.1 * np.hypot(u - 0.5, v - 0.5), 0, 1), (2, 2))
    grain = noise(1, (256, 256), 0.9)
    puffs = s.texture(stack(*[0.2 + 1.3 * grain] * 3, fade * (4 * noise(2, (256, 256), 1.1) - 0.6)), RGBA8)
    s.begin(s.picture)
    s.draw(DUSK)
    for source in np.linspace(-6.5, 5, 5):
        smoke, flames, sparks = (s.stream(seed=random.random((count, 4))) for count in (90, 110, 300))
        s.draw(
            SMOKE,
            None,
            smoke,
            count=4,
            puffs=puffs,
            push=(0.3, 0.22, 0.18, 0.9, 0.6, 0.6, 0.65, 0.3, source, 7.5, 2, 0.7),
        )
        s.draw(GLOW, None, flames, count=4, puffs=puffs, push=(1, 0.5, 0.12, 0.4, 0.8, 0.1, 0, 0, source, 3, 0, 0.5))
        s.draw(GLOW, None, sparks, count=4, puffs=puffs, push=(1, 0.9, 0.5, 1, 1, 0.4, 0.1, 0.6, source, 6, 4, 0.04))
    return s
