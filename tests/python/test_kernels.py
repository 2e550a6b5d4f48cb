import pickle
import threading

import numpy as np
import pytest

import weft


def kernel(declarations, body, **options):
    source = f"""#version 450
        #extension GL_EXT_debug_printf : require
        #extension GL_EXT_buffer_reference : require
        layout(local_size_x = 4) in; {declarations}
        void main() {{ uint i = gl_GlobalInvocationID.x;
        {body}
        }}"""
    return weft.Shader.from_glsl(source).compile(**options)


@pytest.fixture(scope="module")
def saxpy():
    return kernel(
        """layout(binding = 0) readonly buffer X { float x[]; }; layout(binding = 1) buffer Y { float y[]; };
        layout(push_constant) uniform P { float a; };""",
        "y[i] += a * x[i];",
    )


def test_uses_arrays_in_place_where_they_fit(saxpy):
    x, y = np.arange(10, dtype="f4"), np.ones((2, 5), "f4")
    x.flags.writeable = False
    assert saxpy.run(x=x, y=y, a=2).copied == ["a"]
    assert y.ravel().tolist() == list(range(1, 21, 2))


@pytest.mark.parametrize(
    "y", [np.ones(6), np.ones(6, ">f4"), np.ones(12, "f4")[::2], np.ones(6, "i2"), np.ones((2, 3), "f4", order="F")]
)
def test_converts_other_arrays_there_and_back(saxpy, y):
    assert "y" in saxpy.run({"X": range(6)}, y=y, a=2, invocations=6).copied
    assert y.ravel().tolist() == [1, 3, 5, 7, 9, 11]


def test_follows_the_shaders_layout():
    move = kernel("struct P { vec3 at; int id; }; layout(binding = 0) buffer B { P p[]; };", "p[i].at.y += p[i].id;")
    for dtype, is_copied in ([("at", "f4", 3), ("id", "i4")], False), ([("at", "f8", 3), ("id", "u1")], True):
        points = np.array([((1, 2, 3), 5)] * 5, dtype)
        assert bool(move.run(p=points).copied) == is_copied
        assert points["at"].tolist() == [[1, 7, 3]] * 5
    flip = kernel("layout(binding = 0) buffer B { uint n; vec3 p[]; };", "p[i] = p[i].zyx + n;")
    packed = np.arange(12, dtype="f4").reshape(4, 3)
    flip.run(p=packed, n=10)
    assert packed[3].tolist() == [21, 20, 19]
    with pytest.raises(weft.InvalidError, match=r"`p` is vec3\[\]: each element takes 3 values.*\(3, 4\)"):
        flip.run(p=packed.reshape(3, 4), n=0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": np.array(["a"])}, "`y`: a shader has no type for the dtype '<U1'"),
        ({"y": np.array([None])}, "`y` takes numbers"),
        ({"y": [1.0, 2.0]}, "wrote to `y`, so it takes a NumPy array"),
        ({"y": np.broadcast_to(np.float32(1), 2)}, "wrote to `y`"),
        ({"y": np.ones(2, "i4")}, "`y` is float.*holds 1.5, which its array of int cannot"),
        ({"y": np.ones(2), "a": [1, 2]}, "`a` is float: it takes 1 value"),
        ({"y": np.ones(99)}, "invocations=99"),
        ({"z": 1}, "no buffer `z`"),
        ({}, r"not given:\n  Y \(set 0, binding 1\)"),
        ({"y": np.ones(2), "groups": -1}, "groups is -1"),
    ],
)
def test_names_what_is_wrong(saxpy, arguments, message):
    with pytest.raises(weft.Error, match=message):
        saxpy.run(**{"x": [1, 1], "a": 0.5, **arguments})


def test_takes_constants_addresses_and_loose_uniforms(tmp_path):
    add = kernel(
        """layout(constant_id = 3) const int STEP = 1; layout(buffer_reference) buffer R { int v[]; };
        layout(push_constant) uniform P { R r; };""",
        "r.v[i] += STEP;",
        constants={"STEP": -5},
    )
    numbers = np.zeros(8, "i4")
    assert add.run(r=numbers).copied == []
    assert numbers.tolist() == [-5] * 8
    (tmp_path / "a.comp").write_text("#version 430\nuniform int k; buffer B { int v; }; void main() { v = k * N; }")
    shader = weft.Shader.load(tmp_path / "a.comp", defines={"N": 3})
    weft.Shader.from_spirv(shader.spirv).compile(interpret=True).run(v=numbers[:1], k=2)
    assert numbers[0] == 6
    assert shader.inputs["B"] == "{ int v; }"


def test_reads_and_writes_images():
    blend = kernel(
        "layout(binding = 0) uniform sampler2D source; layout(binding = 1, rgba8) uniform image2D target;",
        "imageStore(target, ivec2(i, 0), texture(source, vec2(0.6, 0.5)));",
    )
    source = np.array([[0, 255]], "u1")
    as_bytes, as_floats = np.zeros((1, 8, 4), "u1"), np.zeros((1, 8, 3))
    blend.run(source=weft.Image(source, "nearest"), target=as_bytes)
    blend.run(source=source, target=as_floats)
    assert as_bytes[0].tolist() == [[255, 0, 0, 255]] * 8
    np.testing.assert_allclose(as_floats[0], [[0.7, 0, 0]] * 8, atol=0.003)
    with pytest.raises(weft.InvalidError, match=r"`source`: the array has the shape \(2,\)"):
        blend.run(source=source[0], target=as_bytes)


def test_gives_prints_and_stops_at_a_time_limit(capsys):
    body = 'if (i == 1) debugPrintfEXT("n is %u", n);\nfor (uint k = n; k != 0; k -= 2) {}'
    count = kernel("layout(push_constant) uniform P { uint n; };", body, timeout=0.1)
    assert count.run(n=2).prints == ["n is 2"]
    with pytest.raises(weft.Timeout, match="for .uint k = n") as stopped:
        count.run(n=1)
    assert stopped.value.prints == ["n is 1"]
    assert capsys.readouterr().out == "n is 2\nn is 1\n"


def test_reports_a_race_and_not_its_correction():
    declarations, total = "layout(binding = 0) buffer B { uint total; };", np.zeros(1, "u4")
    kernel(declarations, "atomicAdd(total, i);", check=True).run(total=total)
    assert total[0] == 6
    with pytest.raises(weft.CheckError) as found:
        kernel(declarations, "total += i;", check=True).run(total=total)
    (report,) = pickle.loads(pickle.dumps(found.value)).reports
    assert (report.kind, report.sites[0].line, report.sites[0].text) == ("data race", 6, "total += i;")


def test_a_suppressed_race_does_not_raise(tmp_path):
    (tmp_path / "known").write_text("data race: *:6")
    racy = kernel("layout(binding = 0) buffer B { uint n; };", "n = 5;", check=True, suppressions=tmp_path / "known")
    n = np.zeros(1, "u4")
    racy.run(n=n, groups=1)
    assert n[0] == 5


def test_counts_lines(tmp_path):
    coverage = weft.Coverage()
    body = "if (i > 0)\n v[i] = 1;\n if (i > 8)\n v[i] = 2;"
    kernel("layout(binding = 0) buffer B { uint v[]; };", body, coverage=coverage).run(v=np.zeros(8, "u4"), groups=2)
    (lines,) = coverage.lines.values()
    assert [lines[number] for number in range(6, 10)] == [8, 7, 8, 0]
    coverage.write(tmp_path / "lines.info")
    (source,) = (tmp_path / "lines.info.sources").iterdir()
    assert f"SF:{source}\n" in (tmp_path / "lines.info").read_text()
    assert body in source.read_text()


def test_lets_other_threads_run_meanwhile():
    flags = np.zeros(2, "u4")
    wait = kernel("layout(binding = 0) volatile buffer B { uint f[]; };", "f[0] = 1; while (f[1] == 0) {}", timeout=20)

    def answer():
        while flags[0] == 0:
            pass
        flags[1] = 1

    threading.Thread(target=answer, daemon=True).start()
    assert wait.run(f=flags).copied == []


def test_raises_for_a_bad_shader():
    with pytest.raises(weft.InvalidError, match=":6: 'nothing'"):
        kernel("", "nothing;")
    with pytest.raises(weft.InvalidError, match="cannot read absent.comp"):
        weft.Shader.load("absent.comp")
