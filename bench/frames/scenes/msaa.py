"""Big wheels as a design program shows them: thin parts and lines, multisampled four times and resolved."""

import numpy as np
from scenes.kit import D32, LINES, RGBA8, Program, Record, Scene, box, hue, join, placed, stack, torus

TOLERANCE = (0.6, 22)
WHEEL: Record = dict(
    push="vec3 hub; float speed; vec3 tint",
    shared="""
vec4 place(vec3 p) { return camera * vec4(hub + vec3(turn(speed * time) * p.xy, p.z), 1); }""",
)
SOLID = Program(
    "vec3 n",
    "n = vec3(turn(speed * time) * normal.xy, normal.z); gl_Position = place(position);",
    "colour = vec4(sqrt(tint * daylight(normalize(n), 1)), 1);",
    **WHEEL,
)
WIRE = Program("", "gl_Position = place(position);", "colour = vec4(tint, 1);", topology=LINES, **WHEEL)


def build() -> Scene:
    s = Scene((13, 7, 17), (1, 3.5, 0), format=RGBA8)
    angle = np.arange(48) * np.pi / 24
    rim = stack(4 * np.cos(angle), 4 * np.sin(angle), 0)
    rings = [placed(torus(0.06 / radius, 64, 6), radius, (0, 0, z)) for radius in (4, 3.3, 0.4) for z in (-0.5, 0.5)]
    wheel = s.stream(**join(rings + [placed(box(), (0.22, 0.22, 0.4), 1.08 * at) for at in rim[::2]]))
    spokes = s.stream(
        position=np.vstack(
            [np.hstack([rim + (0, 0, z), np.roll(rim, 9, 0) / 10 - (0, 0, z)]) for z in (-0.5, 0.5)]
        ).reshape(-1, 3)
    )
    stand = s.stream(
        **join(
            [placed(box(), (0.12, 2.5, 0.12), (0, -2.4, z)) for z in (-0.8, 0.8)]
            + [placed(box(), (2, 0.2, 1.2), (0, -4.9, 0))]
        )
    )
    lines = [((t, 0, -40), (t, 0, 20), (-40, 0, t), (20, 0, t)) for t in range(-40, 21)]
    s.begin(s.target(RGBA8, samples=4), depth=s.target(D32, samples=4), resolve=s.picture, clear=(0.86, 0.9, 0.95, 1))
    s.draw(SOLID, s.stream(**placed(box(), (30, 0.5, 30))), push=(-10, -1, -10, 0, 0.6, 0.66, 0.6))
    s.draw(WIRE, s.stream(position=np.reshape(lines, (-1, 3)) * 1.0), push=(0, 0, 0, 0, 0.45, 0.5, 0.55))
    for i in range(12):
        hub = (7 - i % 4 * 11, 5, 3 - i // 4 * 11)
        s.draw(SOLID, stand, push=(*hub, 0, 0.5, 0.5, 0.55))
        s.draw(SOLID, wheel, push=(*hub, 0.05, *hue(i * 0.38)))
        s.draw(WIRE, spokes, push=(*hub, 0.05, 0.1, 0.1, 0.15))
    return s
