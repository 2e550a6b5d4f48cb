#!/usr/bin/python3
"""Prints how Weft's time and memory grow with ten times the triangles, draws, pixels or pipelines of one scene."""

import tempfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from frames import FIGURES, WEFT, Course, write_warm_up
from scenes.kit import D32, Program, Scene, grid, stack, surface

ROUNDS, SECONDS = 3, 0.2


@dataclass
class Size:
    triangles: int = 200_000
    draws: int = 1_000
    pixels: int = 1280 * 720
    pipelines: int = 20


def shields(size: Size) -> Scene:
    side = round((size.pixels / 144) ** 0.5)
    s, random = Scene((0, 0, 25), size=(16 * side, 9 * side)), np.random.default_rng(1)
    cells = round((size.triangles / size.draws / 2) ** 0.5)
    x, y = (2 * t - 1 for t in grid(cells + 1, cells + 1))
    mesh = s.stream(**surface(stack(x, y, -(x * x + y * y) / 4)))
    programs = [
        Program(
            "vec3 n",
            f"n = normal; gl_Position = camera * vec4(position * {1 + i / 1000} * place.w + place.xyz, 1);",
            f"colour = vec4(daylight(normalize(n), {1 + i / 1000}), 1);",
            "vec4 place",
        )
        for i in range(size.pipelines)
    ]
    s.begin(s.picture, depth=s.target(D32, s.size))
    for i in range(size.draws):
        place = *random.uniform(-1, 1, 3) * (20, 11, 3), 20 / size.draws**0.5
        s.draw(programs[i * size.pipelines // size.draws], mesh, push=place)
    return s


def measure(size: Size, warm_up: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        course = Course(shields(size), Path(folder, "shields"), warm_up)
        runs = [course.run(WEFT, SECONDS) for _ in range(ROUNDS)]
    if errors := [run["error"] for run in runs if "error" in run]:
        raise SystemExit(f"{size}: {errors[0]}")
    return {key: choose(run[key] for run in runs) for key, choose in FIGURES.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as root:
        write_warm_up(warm_up := Path(root, "warm-up"))
        base = measure(Size(), warm_up)
        print(f"{'':16}" + "".join(f"{key:>12}" for key in base))
        print(f"{'at first':16}" + "".join(f"{value:12.1f}" for value in base.values()))
        for name, count in asdict(Size()).items():
            grown = measure(replace(Size(), **{name: 10 * count}), warm_up)
            print(f"{'10x ' + name:16}" + "".join(f"{grown[key] / base[key]:11.1f}x" for key in base), flush=True)


if __name__ == "__main__":
    main()
