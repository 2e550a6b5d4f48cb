"""A belt of debris: 10,000 draws of small meshes, with push constants, dynamic offsets and eight pipelines."""

import numpy as np
from scenes.kit import BACK, D32, DYNAMIC_UNIFORM, NEITHER, Program, Scene, box, hue, lathe, placed, sphere, torus

TOLERANCE = (0.4, 18)
FINISHES = [
    "tint.rgb * daylight(facing, 1)",
    "tint.rgb * daylight(facing, 1) + pow(max(dot(reflect(-view, facing), SUN), 1e-4), tint.a)",
    "tint.rgb * daylight(facing, 0.6) + glow.rgb",
    "tint.rgb * sky(reflect(-view, facing)) + glow.rgb * (1 - abs(dot(view, facing)))",
]
PROGRAMS = [
    Program(
        "vec3 n, vec3 world",
        """
  world = (model * vec4(position, 1)).xyz;
  world.xz = turn(0.02 * time) * world.xz;
  n = mat3(model) * normal;
  gl_Position = camera * vec4(world, 1);""",
        f"""
  vec3 facing = normalize(n), view = normalize(eye - world);
  colour = vec4({finish}, 1);""",
        "mat4 model",
        cull=cull,
    )
    for finish in FINISHES
    for cull in (BACK, NEITHER)
]


def build() -> Scene:
    s, random = Scene((0, 13, 30), (0, -3, 0)), np.random.default_rng(1)
    shapes = [
        placed(box(), 0.7),
        placed(box(), (1.4, 0.15, 0.7)),
        sphere(6),
        torus(0.3, 6, 3),
        lathe([0.01, 0.8, 0.01], [-1.4, 0, 1.4], 4),
    ]
    meshes = [s.stream(**shape) for shape in shapes]
    table = [(*hue(i / 256, 0.35), 8 + i, *0.2 * hue(i / 64), *[0] * 57) for i in range(64)]
    materials = s.block("vec4 tint, glow", table, DYNAMIC_UNIFORM)
    s.begin(s.picture, depth=s.target(D32), clear=(0.002, 0.002, 0.008, 1))
    s.draw(
        PROGRAMS[0],
        s.stream(**sphere(48)),
        push=np.diag([7.0, 7, 7, 1]).ravel(),
        offsets=(256 * 24,),
        materials=materials,
    )
    for _ in range(1000):
        program, mesh = PROGRAMS[random.integers(8)], meshes[random.integers(5)]
        for _ in range(10):
            angle, radius, model = random.uniform(0, 2 * np.pi), random.uniform(10, 24), np.eye(4)
            axes = np.linalg.qr(random.normal(size=(3, 3)))[0]
            model[:3, :3] = axes * np.linalg.det(axes) * random.uniform(0.08, 0.22)
            model[3, :3] = radius * np.cos(angle), random.normal(0, 0.6), radius * np.sin(angle)
            s.draw(
                program,
                mesh,
                push=model.ravel().tolist(),
                offsets=(256 * int(random.integers(64)),),
                materials=materials,
            )
    return s
