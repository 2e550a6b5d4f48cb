"""A hall of vases at night: a G-buffer of three targets, then one pass that loops over 32 lights."""

import numpy as np
from scenes.kit import (
    D32,
    NEAREST,
    RGB10A2,
    RGBA16F,
    SRGBA8,
    Program,
    Record,
    Scene,
    box,
    hue,
    lathe,
    mix,
    noise,
    placed,
    screen,
)

TOLERANCE = (0.1, 10)
GEOMETRY = Program(
    "vec3 world, vec3 n, vec2 st",
    """
  world = position + offset.xyz;
  n = normal;
  st = uv * offset.w;
  gl_Position = camera * vec4(world, 1);""",
    """
  colour = vec4(tint.rgb * texture(marble, st).rgb, tint.a);
  colour1 = vec4(normalize(n) / 2 + 0.5, 1);
  colour2 = vec4(world, 1);""",
    "vec4 offset, tint",
)
LIGHTS = screen("""
  vec4 base = texture(albedo, st);
  vec3 n = normalize(texture(normals, st).xyz * 2 - 1), world = texture(places, st).xyz, view = normalize(eye - world);
  vec3 lit = 0.03 * base.rgb;
  for (int i = 0; i < 32; ++i) {
    vec3 to = light[2 * i].xyz + vec3(0, 0.3 * time, 0) - world;
    float away = length(to), fade = 1 - away / light[2 * i].w;
    if (fade <= 0) continue;
    float gloss = pow(max(dot(n, normalize(to / away + view)), 1e-4), 48) * base.a;
    lit += light[2 * i + 1].rgb * fade * fade * max(dot(n, to) / away, 0) * (base.rgb + gloss);
  }
  colour = vec4(lit / (1 + lit), 1);""")


def build() -> Scene:
    s, random = Scene((2, 6.5, 12), (0, 0, 0.5)), np.random.default_rng(1)
    marble = s.texture(mix((0.35, 0.33, 0.3), (1, 1, 1), abs(np.sin(25 * noise(1, (512, 512), 1.7))) ** 0.5))
    height = np.linspace(0, 2, 16)
    vase = s.stream(**lathe([*0.4 + 0.22 * np.sin(3.2 * height), 0.01], [*height, 2], 24))
    targets = {"albedo": s.target(SRGBA8), "normals": s.target(RGB10A2), "places": s.target(RGBA16F)}
    s.begin(*targets.values(), depth=s.target(D32))
    for z in range(6, -13, -3):
        for x in range(-15, 16, 3):
            s.draw(GEOMETRY, vase, marble=marble, push=(x, 0, z, 1, *hue(random.random(), 0.2) + 0.25, 1))
    s.draw(GEOMETRY, s.stream(**placed(box(), (30, 1, 30))), marble=marble, push=(0, -1, 0, 8, 0.8, 0.8, 0.8, 0.5))
    s.draw(GEOMETRY, s.stream(**placed(box(), (30, 30, 1))), marble=marble, push=(0, 0, -15, 6, 0.7, 0.6, 0.5, 0.1))
    lights = [(*random.uniform((-15, 1, -13), (15, 3.5, 8)), 7, *3 * hue(random.random(), 0.5), 0) for _ in range(32)]
    s.begin(s.picture)
    g_buffer: Record = {name: s.sampled(image, filter=NEAREST) for name, image in targets.items()}
    s.draw(LIGHTS, lights=s.block("vec4 light[64]", lights), **g_buffer)
    return s
