"""What scenes are made with: the description that vkdraw reads, cameras, meshes and textures.

A scene's file has `build() -> Scene` and TOLERANCE, the limits on the two figures of `difference`
in frames.py. Constants carry Vulkan's numbers.
"""

import re
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Numbers = float | Sequence[Any] | Array
Record = dict[str, Any]
Shape = dict[str, Array]  # vertex attributes by name, and "indices"

WIDTH, HEIGHT = 1280, 720
# Each frame's `time`. All differ, yet any run of them is spread over the same half second, so fast
# and slow drivers meet the same work. The last, whose picture is checked, is unlike the rest.
TIMES = np.append(np.arange(255) * 0.618034 % 1 / 2, 1)

R8, RGBA8, SRGBA8, RGB10A2, RGBA16F, D16, D32, D32S8, BC1_SRGB, BC3_SRGB = 9, 37, 43, 64, 97, 124, 126, 130, 132, 138
VIEWS = {"2D": 1, "3D": 2, "Cube": 3, "2DArray": 5}
POINTS, LINES, TRIANGLES, STRIP = 0, 1, 3, 4
NEAREST, LINEAR = 0, 1
REPEAT, CLAMP = 0, 2
LESS_OR_EQUAL, NOT_EQUAL, ALWAYS = 3, 5, 7
ZERO, INVERT, INCREMENT, DECREMENT = 1, 5, 6, 7
NEITHER, FRONT, BACK = 0, 1, 2
NO_DEPTH, TEST_DEPTH, WRITE_DEPTH = (0, 0), (1, 0), (1, 1)
ALPHA, PREMULTIPLIED, ADD = (6, 7, 1, 7), (1, 7, 1, 7), (1, 1, 1, 1)
TEXTURE, UNIFORM, STORAGE, DYNAMIC_UNIFORM = 1, 6, 7, 8
COPY_FROM, COPY_TO, SAMPLED, COLOUR_TARGET, DEPTH_TARGET = 1, 2, 4, 16, 32
AS_UNIFORMS, AS_STORAGE, AS_INDICES, AS_VERTICES = 16, 32, 64, 128
ATTRIBUTES = {
    ("float32", 1): ("float", 100),
    ("float32", 2): ("vec2", 103),
    ("float32", 3): ("vec3", 106),
    ("float32", 4): ("vec4", 109),
    ("uint8", 4): ("vec4", 37),
    ("int8", 4): ("ivec4", 42),
}

SUN = np.array([0.6, 0.64, 0.48])
PRELUDE = (
    f"const vec3 SUN = vec3{tuple(SUN.tolist())}, HAZE = vec3(0.62, 0.7, 0.8);"
    + """
mat2 turn(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }
vec2 corner(int vertex) { return vec2(vertex & 1, vertex >> 1); }
vec3 world_at(vec2 st, float depth) { vec4 p = unproject * vec4(st * 2 - 1, depth, 1); return p.xyz / p.w; }
vec3 ray_at(vec2 st) { return normalize(world_at(st, 0.9) - eye); }
vec3 sky(vec3 ray) { return mix(vec3(0.1, 0.26, 0.68), HAZE, exp(-5 * max(ray.y, 0))); }
vec3 hazy(vec3 lit, vec3 world, float density) { return mix(HAZE, lit, exp(-density * distance(world, eye))); }
vec3 daylight(vec3 n, float sunny) {
  return vec3(1, 0.92, 0.78) * sunny * max(dot(n, SUN), 0) + mix(vec3(0.1, 0.09, 0.08), vec3(0.2, 0.25, 0.35),
      n.y / 2 + 0.5);
}
"""
)


class Program:
    """The bodies of both stages' main(), and the pipeline's state as vkdraw.cpp lists it.

    Attributes and bindings are declared under the names that a draw gives them. The fragment stage
    writes `colour`, `colour1`, ...; `push` declares push constants, and `shared` any functions.
    """

    def __init__(self, varyings: str, vertex: str, fragment: str = "", push: str = "", shared: str = "", **state: Any):
        self.varyings, self.vertex, self.fragment = varyings.split(", ") if varyings else [], vertex, fragment
        self.shared = (f"layout(push_constant) uniform Push {{ {push}; }};\n" if push else "") + shared
        self.state = {"topology": TRIANGLES, "cull": BACK, "depth": WRITE_DEPTH} | state


def screen(fragment: str, **options: Any) -> Program:
    """One triangle over the whole target, at the far plane; `st` runs from 0 to 1 across it."""
    vertex = "st = corner(gl_VertexIndex) * 2; gl_Position = vec4(st * 2 - 1, 1, 1);"
    return Program("vec2 st", vertex, fragment, cull=NEITHER, depth=TEST_DEPTH, **options)


SKY = screen("colour = vec4(sky(ray_at(st)), 1);")


@dataclass
class Stream:
    buffer: int
    stride: int
    count: int
    attributes: list[tuple[str, str, int, int]]  # name, GLSL type, format, offset
    indices: tuple[int, ...]


@dataclass
class Binding:
    type: int
    item: int
    detail: int
    glsl: str  # its declaration, with $ for the name


class Scene:
    """Collects a description. The camera starts at `eye` and moves by `drift` for each unit of `time`."""

    def __init__(
        self,
        eye: Numbers = (0, 0, 1),
        at: Numbers = (0, 0, 0),
        drift: Numbers = (0.1, 0, 0),
        near: float = 0.5,
        format: int = SRGBA8,
        size: tuple[int, int] = (WIDTH, HEIGHT),
    ):
        kinds = "buffer image sampler pass shader layout set pipeline draw".split()
        self.records: dict[str, list[Record]] = {kind: [] for kind in kinds}
        self.files: dict[str, bytes] = {}
        self.numbers: dict[str, int] = {}
        self.size = size
        self.picture = self.target(format, size)
        self.records["image"][self.picture]["usage"] |= COPY_FROM
        frames = []
        for time in TIMES:
            place = np.add(eye, np.multiply(drift, time))
            camera = perspective(50, size[0] / size[1], near, near * 2000) @ look(place, at)
            frames.append(np.hstack([camera.T.ravel(), np.linalg.inv(camera).T.ravel(), place, time]))
        self.frame = self.block("mat4 camera, unproject; vec3 eye; float time", frames, frames=len(TIMES))

    def add(self, kind: str, data: bytes = b"", **record: Any) -> int:
        self.records[kind].append(record)
        number = len(self.records[kind]) - 1
        if data:
            self.files[f"{kind}{number}"] = data
        return number

    def once(self, kind: str, record: Record) -> int:
        key = kind + repr(record)
        if key not in self.numbers:
            self.numbers[key] = self.add(kind, **record)
        return self.numbers[key]

    def buffer(self, data: Array, usage: int, frames: int = 1) -> int:
        return self.add("buffer", data.tobytes(), usage=usage, size=data.nbytes // frames, frames=frames)

    def block(self, members: str, values: Numbers, type: int = UNIFORM, frames: int = 1) -> Binding:
        """A block of floats. A dynamic one has a row of `values` for each offset."""
        data = np.asarray(values, np.float32)
        number = self.buffer(data, AS_STORAGE if type == STORAGE else AS_UNIFORMS, frames)
        size = data[0].nbytes if type == DYNAMIC_UNIFORM else data.nbytes // frames
        return Binding(
            type, number, size, f"{'readonly buffer' if type == STORAGE else 'uniform'} Block_$ {{ {members}; }};"
        )

    def stream(self, indices: Array | None = None, **attributes: Array) -> Stream:
        """Interleaved data for vertices or instances. Bytes stay bytes; all else becomes float32."""
        columns, layout, stride = [], [], 0
        for name, values in attributes.items():
            values = np.ascontiguousarray(values, values.dtype if values.itemsize == 1 else np.float32).reshape(
                len(values), -1
            )
            columns.append(values.view(np.uint8))
            layout.append((name, *ATTRIBUTES[values.dtype.name, values.shape[1]], stride))
            stride += values[0].nbytes
        number, count = self.buffer(np.hstack(columns), AS_VERTICES), len(columns[0])
        if indices is None:
            return Stream(number, stride, count, layout, ())
        wide = int(count > 65535)
        index_buffer = self.buffer(indices.astype(np.uint32 if wide else np.uint16), AS_INDICES)
        return Stream(number, stride, indices.size, layout, (index_buffer, wide))

    def target(self, format: int, size: tuple[int, int] = (WIDTH, HEIGHT), samples: int = 1) -> int:
        usage = DEPTH_TARGET if format in (D16, D32, D32S8) else COLOUR_TARGET
        return self.add(
            "image", format=format, view=VIEWS["2D"], size=(*size, 1), layers=1, samples=samples, usage=usage
        )

    def sampled(self, image: int, view: str = "2D", **sampler: int) -> Binding:
        self.records["image"][image]["usage"] |= SAMPLED
        number = self.once("sampler", {"filter": LINEAR, "address": CLAMP} | sampler)
        return Binding(TEXTURE, image, number, f"uniform sampler{view}{'Shadow' * ('compare' in sampler)} $;")

    def texture(
        self, pixels: Array, format: int = SRGBA8, view: str = "2D", mips: bool = True, **sampler: int
    ) -> Binding:
        """From linear values in 0..1, indexed [layer or slice,] row, column, channel."""
        chain = [pixels if pixels.ndim == 4 else pixels[None]]
        count, height, width, _ = chain[0].shape
        while mips and min(chain[-1].shape[1:3]) > 1:
            chain.append(np.mean([chain[-1][:, y::2, x::2] for y in (0, 1) for x in (0, 1)], 0))
        levels = [encode(level, format) for level in chain]
        depth, layers = (count, 1) if view == "3D" else (1, count)
        image = self.add(
            "image",
            b"".join(levels),
            format=format,
            view=VIEWS[view],
            size=(width, height, depth),
            layers=layers,
            samples=1,
            usage=COPY_TO,
            levels=np.cumsum([0, *map(len, levels[:-1])]).tolist(),
        )
        return self.sampled(image, view, **{"address": REPEAT, "max_lod": len(levels) - 1} | sampler)

    def begin(
        self, *colours: int, depth: int | None = None, resolve: int | None = None, clear: Sequence[float] = (0, 0, 0, 1)
    ) -> None:
        """Starts a pass; with `clear=()` it draws over what the targets hold."""
        roles: Record = {
            "colours": list(colours),
            "depth": [depth] * (depth is not None),
            "resolve": [resolve] * (resolve is not None),
        }
        self.add("pass", clear=clear, **roles)

    def draw(
        self,
        program: Program,
        vertices: Stream | None = None,
        instances: Stream | None = None,
        *,
        push: Iterable[float] = (),
        first: int = 0,
        count: int = 0,
        scissor: Sequence[int] = (),
        offsets: Sequence[int] = (),
        **bindings: Binding,
    ) -> None:
        streams = [(stream, rate) for rate, stream in enumerate((vertices, instances)) if stream]
        bindings = {"frame": self.frame} | bindings
        layout = self.once("layout", {"types": [b.type for b in bindings.values()]})
        items = {
            "layout": layout,
            "items": [b.item for b in bindings.values()],
            "details": [b.detail for b in bindings.values()],
        }
        current = self.records["pass"][-1]
        size = self.records["image"][(current["colours"] + current["depth"])[0]]["size"]
        self.add(
            "draw",
            b"",
            **{"pass": len(self.records["pass"]) - 1},
            pipeline=self.pipeline(program, streams, bindings, layout),
            set=self.once("set", items),
            offsets=offsets,
            streams=[stream.buffer for stream, _ in streams],
            indices=vertices.indices if vertices else (),
            scissor=scissor or (0, 0, *size[:2]),
            push=list(push),
            first=first,
            count=count or (vertices.count if vertices else 3),
            instances=instances.count if instances else 1,
        )

    def pipeline(
        self, program: Program, streams: list[tuple[Stream, int]], bindings: dict[str, Binding], layout: int
    ) -> int:
        def shader(stage: str, body: str, inputs: list[str], outputs: list[str]) -> int:
            lines = [
                f"layout(binding = {i}) {b.glsl.replace('$', name)}" for i, (name, b) in enumerate(bindings.items())
            ]
            lines += [
                f"layout(location = {i}) {way} {v};"
                for way, of in (("in", inputs), ("out", outputs))
                for i, v in enumerate(of)
            ]
            source = "\n".join(["#version 450", *lines, PRELUDE, program.shared, "void main() {", body, "}"])
            return self.once("shader", {"stage": stage, "source": source})

        passes, images = self.records["pass"], self.records["image"]
        words = set(re.findall(r"\w+", program.vertex))
        used = [
            (i, *attribute)
            for i, (stream, _) in enumerate(streams)
            for attribute in stream.attributes
            if attribute[0] in words
        ]
        shaders = [shader("vert", program.vertex, [f"{type} {name}" for _, name, type, _, _ in used], program.varyings)]
        if program.fragment:
            outputs = [f"vec4 colour{i or ''}" for i in range(len(passes[-1]["colours"]))]
            shaders.append(shader("frag", program.fragment, program.varyings, outputs))
        # Passes whose attachments are alike share their pipelines.
        alike = [
            [(images[i]["format"], images[i]["samples"]) for i in p["colours"] + p["depth"] + p["resolve"]]
            for p in passes
        ]
        return self.once(
            "pipeline",
            {
                "pass": alike.index(alike[-1]),
                "layout": layout,
                "shaders": shaders,
                **program.state,
                "streams": [n for stream, rate in streams for n in (stream.stride, rate)],
                "attributes": [n for i, _, _, format, offset in used for n in (i, format, offset)],
            },
        )

    def write(self, folder: Path) -> None:
        folder.mkdir()
        for name, data in self.files.items():
            (folder / name).write_bytes(data)
        for number, shader in enumerate(self.records["shader"]):
            source = folder / f"shader{number}.{shader['stage']}"
            source.write_text(shader["source"])
            command = ["glslangValidator", "--quiet", "-V", "--target-env", "vulkan1.2"]
            subprocess.run([*command, source, "-o", source.with_suffix("")], check=True)
        (folder / "scene.txt").write_text(describe(self.records))


def describe(records: dict[str, list[Record]]) -> str:
    def field(key: str, value: Any) -> str:
        numbers = value if isinstance(value, (list, tuple)) else [value]
        return f" {key}=" + ",".join(f"{n:.9g}" for n in numbers) if numbers and not isinstance(value, str) else ""

    return "".join(
        kind + "".join(field(*item) for item in record.items()) + "\n" for kind in records for record in records[kind]
    )


def unit(vectors: Numbers) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def look(eye: Numbers, at: Numbers) -> Array:
    back = unit(np.subtract(eye, at))
    right = unit(np.cross((0, 1, 0), back))
    axes = np.array([right, np.cross(back, right), back])
    return np.vstack([np.column_stack([axes, -axes @ eye]), (0, 0, 0, 1)])


def perspective(degrees: float, aspect: float, near: float, far: float) -> Array:
    zoom, depth = 1 / np.tan(np.radians(degrees / 2)), far / (near - far)
    return np.array([[zoom / aspect, 0, 0, 0], [0, -zoom, 0, 0], [0, 0, depth, near * depth], [0, 0, -1, 0]])


def stack(*channels: Numbers) -> Array:
    return np.stack(np.broadcast_arrays(*channels), -1)


def grid(columns: int, rows: int) -> list[Array]:
    """u and v, each from 0 to 1."""
    return np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows))


def surface(points: Array) -> Shape:
    """Triangles over points[row, column], facing the side from which columns turn anticlockwise into rows."""
    rows, columns, _ = points.shape
    along_v, along_u = np.gradient(points, axis=(0, 1), edge_order=2 if min(rows, columns) > 2 else 1)
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return {
        "position": points.reshape(-1, 3),
        "normal": unit(np.cross(along_u, along_v)).reshape(-1, 3),
        "uv": stack(*grid(columns, rows)).reshape(-1, 2),
        "indices": (corners + [0, 1, columns + 1, 0, columns + 1, columns]).ravel(),
    }


def land(heights: Array, half: float) -> Shape:
    u, v = grid(*heights.shape[::-1])
    return surface(stack((2 * u - 1) * half, heights, (1 - 2 * v) * half))


def lathe(radii: Numbers, heights: Numbers, sides: int) -> Shape:
    """A profile, listed upwards, turned about the y axis."""
    angle = np.linspace(0, 2 * np.pi, sides + 1)
    return surface(stack(np.outer(radii, np.cos(angle)), np.reshape(heights, (-1, 1)), np.outer(radii, -np.sin(angle))))


def sphere(sides: int) -> Shape:
    angle = np.linspace(0.001, np.pi - 0.001, sides // 2 + 1)
    return lathe(np.sin(angle), -np.cos(angle), sides)


def torus(thickness: float, sides: int, around: int = 8) -> Shape:
    """A ring of radius 1 about the z axis."""
    angle = np.linspace(0, 2 * np.pi, around + 1)
    ring = lathe(1 + thickness * np.cos(angle), thickness * np.sin(angle), sides)
    return ring | {key: np.roll(ring[key], 1, axis=1) for key in ("position", "normal")}


def box() -> Shape:
    """From -1 to 1, with tangents."""
    u, v = (2 * t[..., None] - 1 for t in grid(2, 2))
    faces = [(n, np.array([1, 0, 0]) if n[1] else np.cross((0, 1, 0), n)) for n in np.vstack([np.eye(3), -np.eye(3)])]
    return join(placed(surface(n + u * t + v * np.cross(n, t)), tangent=t) for n, t in faces)


def placed(shape: Shape, scale: Numbers = 1, at: Numbers = 0, **constants: Numbers) -> Shape:
    """Scaled and moved, with further attributes that are the same for every vertex."""
    moved = {"position": shape["position"] * scale + at, "normal": unit(shape["normal"] / scale)}
    return shape | moved | {name: np.tile(value, (len(shape["position"]), 1)) for name, value in constants.items()}


def join(shapes: Iterable[Shape]) -> Shape:
    """One shape, with the attributes that all have."""
    parts, start = [], 0
    for shape in shapes:
        parts.append(shape | {"indices": shape["indices"] + start})
        start += len(shape["position"])
    return {
        key: np.concatenate([part[key] for part in parts]) for key in parts[0] if all(key in part for part in parts)
    }


def hue(turns: Numbers, strength: float = 0.4) -> Array:
    return 0.5 + strength * np.cos(2 * np.pi * np.add.outer(turns, (0, -1 / 3, -2 / 3)))


def mix(a: Numbers, b: Numbers, share: Array) -> Array:
    """A colour for each element of `share`."""
    return np.add(a, np.subtract(b, a) * np.clip(share, 0, 1)[..., None])


def noise(seed: int, shape: tuple[int, ...], smoothness: float = 1.5) -> Array:
    """Fractal noise from 0 to 1 that tiles."""
    frequencies = [*(np.fft.fftfreq(side, 1) for side in shape[:-1]), np.fft.rfftfreq(shape[-1], 1)]
    squares = sum(f * f for f in np.meshgrid(*frequencies, indexing="ij", sparse=True))
    spectrum = np.fft.rfftn(np.random.default_rng(seed).normal(size=shape)) * (squares + (2 / shape[-1]) ** 2) ** (
        -smoothness / 2
    )
    values = np.fft.irfftn(spectrum)
    return (values - values.min()) / np.ptp(values)


def encode(pixels: Array, format: int) -> bytes:
    pixels = np.clip(pixels, 0, 1)
    if format != R8:
        pixels = np.pad(pixels, [(0, 0)] * 3 + [(0, 4 - pixels.shape[3])], constant_values=1)
    if format in (SRGBA8, BC1_SRGB, BC3_SRGB):
        rgb = pixels[..., :3]
        rgb[:] = np.where(rgb < 0.0031308, 12.92 * rgb, 1.055 * rgb ** (1 / 2.4) - 0.055)
    texels = np.rint(pixels * 255).astype(np.uint8)
    return compress(texels, format == BC3_SRGB) if format in (BC1_SRGB, BC3_SRGB) else texels.tobytes()


def compress(texels: Array, alpha: bool) -> bytes:
    """BC1, or BC3 with `alpha`; a block's end points are the corners of its bounding box."""
    texels = np.pad(texels, [(0, 0), (0, -texels.shape[1] % 4), (0, -texels.shape[2] % 4), (0, 0)], "edge").astype(
        np.int64
    )
    blocks = texels.reshape(-1, 4, texels.shape[2] // 4, 4, 4).swapaxes(1, 2).reshape(-1, 16, 4)
    high, low = blocks.max(1), blocks.min(1)

    def codes(channels: slice, order: list[int], bits: int) -> Array:
        along = (blocks - low[:, None])[..., channels].sum(2) / np.maximum(
            (high - low)[:, channels].sum(1, keepdims=True), 1
        )
        return (np.take(order, np.rint(along * (len(order) - 1)).astype(int)) << bits * np.arange(16)).sum(1)

    first, second = (end[:, 0] >> 3 << 11 | end[:, 1] >> 2 << 5 | end[:, 2] >> 3 for end in (high, low))
    colour = first | second << 16 | codes(slice(3), [1, 3, 2, 0], 2) * (first != second) << 32
    opacity = high[:, 3] | low[:, 3] << 8 | codes(slice(3, 4), [1, 7, 6, 5, 4, 3, 2, 0], 3) << 16
    return (stack(opacity, colour) if alpha else colour).tobytes()
