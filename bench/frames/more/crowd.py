"""A bed of worms: 300 instances of one skinned mesh, with four bones a vertex from a storage buffer."""

import numpy as np
from scenes.kit import D32, SKY, STORAGE, Program, Scene, hue, lathe, stack

TOLERANCE = (0.3, 14)
SKIN = Program(
    "vec3 n, flat vec3 tint",
    """
  ivec4 at = joints + 16 * gl_InstanceIndex;
  mat4 pose = weights.x * bones[at.x] + weights.y * bones[at.y] + weights.z * bones[at.z] + weights.w * bones[at.w];
  n = mat3(pose) * normal;
  tint = hide;
  gl_Position = camera * pose * vec4(position, 1);""",
    "colour = vec4(tint * daylight(normalize(n), 1), 1);",
)


def build() -> Scene:
    s, random = Scene((0, 9, 20), (0, 1, 2)), np.random.default_rng(1)
    heights = np.linspace(0, 3, 48)
    worm = lathe(0.01 + 0.3 * np.sqrt(1.0001 - heights / 3), heights, 16)
    along = worm["position"][:, 1] * 4
    joints = along.astype(np.int8)[:, None] + np.arange(4, dtype=np.int8)
    weights = np.maximum(2 - abs(joints - along[:, None] - 1), 0)
    bones = np.tile(np.eye(4), (300, 16, 1, 1))
    sway = 0.3 * np.sin(np.arange(16) * 0.6 + random.uniform(0, 6, (300, 1)))
    bones[:, :, 3, :3] = stack(sway, 0, sway / 2) + random.uniform((-14, 0, -12), (14, 0, 11), (300, 1, 3))
    s.begin(s.picture, depth=s.target(D32))
    s.draw(
        SKIN,
        s.stream(**worm, joints=joints, weights=weights / weights.sum(1, keepdims=True)),
        s.stream(hide=hue(random.random(300))),
        skeleton=s.block("mat4 bones[]", bones, STORAGE),
    )
    s.draw(SKY)
    return s
