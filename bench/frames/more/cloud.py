"""A cloud: rays march through a volume, and stop once they are opaque."""

import numpy as np
from scenes.kit import CLAMP, R8, Program, Scene, box, noise, screen

TOLERANCE = (0.3, 8)
MARCH = Program(
    "vec3 world",
    "world = position; gl_Position = camera * vec4(position, 1);",
    """
  vec3 ray = normalize(world - eye), at = world * 0.499 + 0.5;
  vec4 sum = vec4(0);
  while (sum.a < 0.97 && all(lessThan(abs(at - 0.5), vec3(0.5)))) {
    float density = textureLod(volume, at, 0).r;
    sum += (1 - sum.a) * textureLod(ramp, vec2(density, 0.5), 0);
    at += ray / 48;
  }
  colour = vec4(sum.rgb + (1 - sum.a) * sky(ray), 1);""",
)


def build() -> Scene:
    s = Scene((2.2, 1.3, 3))
    axis = np.linspace(-1, 1, 128) ** 2
    density = noise(1, (128, 128, 128), 2) * (1.5 - axis[:, None, None] - axis[:, None] - axis)
    opacity = np.clip(np.linspace(-0.2, 0.5, 256), 0, 1)[None, :, None]
    s.begin(s.picture)
    s.draw(screen("colour = vec4(sky(ray_at(st)), 1);"))
    s.draw(
        MARCH,
        s.stream(**box()),
        volume=s.texture(density[..., None], R8, "3D", mips=False, address=CLAMP),
        ramp=s.texture(opacity * (1, 0.8, 0.7, 1), mips=False, address=CLAMP),
    )
    return s
