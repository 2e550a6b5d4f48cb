"""A dye that spreads: 1,000 passes of 16 x 16 pixels, each of which reads the one before."""

from scenes.kit import NEAREST, REPEAT, RGBA8, Scene, screen

TOLERANCE = (0.1, 4)
SEED = screen("colour = vec4(step(0.5, fract(st * 4)), step(time, st.x), 1);")
STEP = screen("colour = texture(before, st + vec2(1, step(0.5, st.x)) / 16).gbra;")
SHOW = screen("colour = texture(before, st);")


def build() -> Scene:
    s = Scene()
    targets = [s.target(RGBA8, (16, 16)) for _ in range(2)]
    textures = [s.sampled(target, filter=NEAREST, address=REPEAT) for target in targets]
    s.begin(targets[0])
    s.draw(SEED)
    for i in range(1, 1000):
        s.begin(targets[i % 2])
        s.draw(STEP, before=textures[1 - i % 2])
    s.begin(s.picture)
    s.draw(SHOW, before=textures[1])
    return s
