import itertools

import numpy as np
import pytest

import weft


def toy(colour):
    return f"void mainImage(out vec4 c, vec2 p) {{ c = {colour}; }}"


def test_draws_to_an_array_top_row_first():
    picture = weft.render(
        "uniform vec2 tint;" + toy("vec4(p.y, iTime, tint.y, texture(iChannel1, p / iResolution.xy).r)"),
        (3, 2),
        time=4,
        uniforms={"tint": (5, 6)},
        channels={1: weft.Image(np.array([[7.0], [8.0]]), "nearest")},
    )
    assert picture.shape == (2, 3, 4)
    assert picture[:, 0].tolist() == [[1.5, 4, 6, 7], [0.5, 4, 6, 8]]
    assert type(picture.max()) is np.float32


def test_feeds_a_buffer_back_from_frame_to_frame(tmp_path):
    (tmp_path / "a.frag").write_text(toy("LAST + 1."))
    film = weft.frames(
        toy("LAST"), (1, 1), common="#define LAST texture(iChannel0, p)", buffers={"a": tmp_path / "a.frag"}, skip=2
    )
    assert [picture[0, 0, 0] for picture in itertools.islice(film, 3)] == [3, 4, 5]


def test_shows_itself_in_a_notebook(tmp_path):
    (tmp_path / "a.png").write_bytes(weft.render(toy("vec4(1, 0, 2, 0)"), (1, 1))._repr_png_())
    seen = weft.render(toy("texture(iChannel0, p)"), (1, 1), channels={0: tmp_path / "a.png"})
    assert seen.ravel().tolist() == [1, 0, 1, 1]
    assert weft.show(np.eye(3))._repr_png_().startswith(b"\x89PNG")
    assert seen.ravel()._repr_png_() is None


def test_counts_a_line_once_for_each_pixel():
    coverage = weft.Coverage()
    weft.render("void mainImage(out vec4 c, vec2 p) {\n if (p.x > 1.)\n c = vec4(1); }", (3, 3), coverage=coverage)
    assert (coverage.lines["image"][2], coverage.lines["image"][3]) == (9, 6)


def test_names_what_is_wrong():
    with pytest.raises(weft.InvalidError, match="image:1: 'nothing'"):
        weft.render(toy("nothing"))
    with pytest.raises(weft.Timeout, match="while"):
        weft.render("void mainImage(out vec4 c, vec2 p) { while (p.x > 0.) c.r++; }", (1, 1), timeout=0.05)
    with pytest.warns(UserWarning, match="`gain` is zero"):
        weft.render("uniform float gain;" + toy("vec4(gain)"), (1, 1))
