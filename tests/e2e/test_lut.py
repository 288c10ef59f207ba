"""The operator `lut`, and its reader of .cube files."""

from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from harness import files
from operators import RGB8, Case, assert_close, suite, white
from pictures import load, noise, save, split_alpha

RANDOM = np.random.default_rng(1)
CURVES = np.sort(RANDOM.random((7, 3)), axis=0).round(4)
GRID = RANDOM.random((5, 5, 5, 3)).round(4)  # by blue, green, red
SMALL = (
    'TITLE "A look"\n# a comment\nLUT_3D_SIZE 2\n'
    "0 0 0\n0.5 0 0\n0 1 0\n1 1 0\n0 0.25 1\n1 0 1\n0 1 1\n1 1 1\n"
)


def write_cube(header, *tables):
    rows = np.concatenate([table.reshape(-1, 3) for table in tables])
    np.savetxt("a.cube", rows, "%.4f", header=header.replace(" / ", "\n"), comments="")


def curves(color, low=0, high=1):
    knots = np.linspace(np.full(3, low), high, len(CURVES))
    return np.dstack([np.interp(color[..., c], knots[:, c], CURVES[:, c]) for c in range(3)])


def grid(color, low=0, high=1, trilinear=False):
    at = ((color - low) / np.subtract(high, low)).clip(0, 1) * (len(GRID) - 1)
    corner = np.minimum(at.astype(int), len(GRID) - 2)
    within = at - corner

    def entry(place):
        return GRID[place[..., 2], place[..., 1], place[..., 0]]

    if trilinear:
        return sum(
            entry(corner + step) * np.where(step, within, 1 - within).prod(axis=2, keepdims=True)
            for step in product((0, 1), repeat=3)
        )
    total = entry(corner)
    for axis in np.argsort(-within).transpose(2, 0, 1):
        after = corner + np.eye(3, dtype=int)[axis]
        total += (entry(after) - entry(corner)) * np.take_along_axis(within, axis[..., None], 2)
        corner = after
    return total


def look(image, table, amount=1):
    color, alpha = split_alpha(image)
    color = np.broadcast_to(color, (*image.shape[:2], 3)) / white(image)
    return np.dstack([(color + amount * (table(color) - color)) * white(image), alpha])


TestLut = suite(
    [
        Case(
            "lut file=a.cube",
            partial(look, table=lambda color: grid(curves(color, -0.1, 0.9), 0.1, 0.8)),
            slack=2e-6,
            files=partial(
                write_cube,
                "LUT_1D_SIZE 7 / LUT_1D_INPUT_RANGE -0.1 0.9 / "
                "LUT_3D_SIZE 5 / LUT_3D_INPUT_RANGE 0.1 0.8",
                CURVES,
                GRID,
            ),
        ),
        Case(
            "lut file=a.cube interpolation=trilinear amount=0.6",
            partial(look, table=partial(grid, trilinear=True), amount=0.6),
            formats=[RGB8],
            files=partial(write_cube, "LUT_3D_SIZE 5", GRID),
        ),
    ]
)


def run(weir, output="out", **options):
    return weir("run", "-e", "lut file=a.cube", "a.png", "-o", output, **options)


@pytest.mark.parametrize(
    ("size", "entries", "table"), [("1D_SIZE 7", CURVES, curves), ("3D_SIZE 5", GRID, grid)]
)
def test_each_channel_has_its_own_domain(weir, size, entries, table):
    image = save("a.png", noise(90, 70))
    image[0] = image[0, :, :1]  # on the diagonal, where all the tetrahedra meet
    save("a.png", image)
    write_cube(f"DOMAIN_MIN 0.1 0 -1 / DOMAIN_MAX 0.9 2 1 / LUT_{size}", entries)
    run(weir)
    table = partial(table, low=[0.1, 0, -1], high=[0.9, 2, 1])
    assert_close(load("out/a.png"), look(image, table))


def test_ways_of_saving_a_file_read_alike(weir, german):
    save("a.png", noise(20, 20))
    Path("a.cube").write_text(SMALL)
    run(weir, "expected")
    for text in [
        "\ufeff" + SMALL.replace("\n", "\r\n"),
        SMALL.replace("\n", "\r"),
        SMALL.replace("\n", " # née\n\n\t").replace(" ", " \t"),
        SMALL.lower().replace("0.5", "+5E-1").replace("0.25", ".25").strip(),
        SMALL.replace("A look", "many words, " * 30 + "x" * 200),
    ]:
        Path("a.cube").write_bytes(text.encode())
        run(weir, env=german)
        assert files("out") == files("expected"), text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "1: expected LUT_1D_SIZE or LUT_3D_SIZE"),
        (
            SMALL.replace("SIZE 2", "SIZE 256"),
            "3: LUT_3D_SIZE must be a whole number from 2 to 144",
        ),
        (SMALL.replace("SIZE 2", "SIZE 2.5"), "3: LUT_3D_SIZE must be a whole number"),
        (SMALL.replace("SIZE 2", "SIZE 3"), "11: the file ends after 8 of 27 entries"),
        (SMALL + "0 0 0\n", "12: the file goes on after its 8 entries"),
        ("LUT_3D_SIZE 2\n" + SMALL, "4: LUT_3D_SIZE is given twice"),
        (SMALL.replace("0.5", "0,5"), '5: "0,5" is not a number; use decimal points'),
        (SMALL.replace("0.5", "nan"), '5: "nan" is not a number'),
        (SMALL.replace("0.5", "1e39"), "5: 1e39 is too large"),
        (SMALL.replace("0.5", "0.5 1").replace("\n", "\r\n"), "5: expected 3 numbers"),
        (SMALL.replace("0.5 ", ""), "5: expected 3 numbers"),
        ("DOMAIN_MAX 1 0 1\n" + SMALL, "5: the domain or input range above must go from low"),
        ("LUT_\x1b[2J 4\n" + SMALL, '1: unknown keyword "LUT_?[2J"'),
        (SMALL.encode("utf-16").decode("latin-1"), "1: this is UTF-16"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_faulty_file_is_named_with_its_line(weir, text, message):
    save("a.png", noise(2, 2))
    Path("a.cube").write_bytes(text.encode("latin-1"))
    assert f"a.cube:{message}" in run(weir, status=2).stderr
