"""Conjugate gradients, against SciPy."""

import re
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, files, pipeline, records
from operators import under_oclgrind
from scipy import sparse
from scipy.io import mmread, mmwrite
from systems import grid, residuals, scattered, solution, tridiagonal

RANDOM = np.random.default_rng(5)


def save_sides(**sides):
    Path("in").mkdir(exist_ok=True)
    for name, side in sides.items():
        np.save(f"in/{name}.npy", side)
    return sides


def solving(*keys):
    lines = ["[read_table]", "[solve]", *keys, "[write_table]", "format = npy", "[report]"]
    return pipeline(" / ".join(lines)), "in", "-o", "out"


def assert_solved(matrix, sides):
    for name, side in sides.items():
        found, expected = np.load(f"out/{name}.npy"), solution(matrix(len(side)), side)
        assert found.shape == side.shape and found.dtype == np.float64
        assert np.abs(found - expected).max() <= 1e-7 * np.abs(expected).max(), name


def test_the_shipped_pipeline_needs_no_input_and_takes_any(kit):
    kit("run", "solver", "-o", "out")
    side = mmread(ROOT / "pipelines/solver.mtx").toarray().ravel()
    twice = solution(tridiagonal(100) @ tridiagonal(100), side)
    assert np.loadtxt("out/solver.csv") == pytest.approx(twice, abs=1e-7)
    np.save("b.npy", side)
    kit("run", "solver", "b.npy", "-o", "x.npy")
    assert np.load("x.npy") == pytest.approx(twice, abs=1e-7)


def test_a_batch_of_any_sizes(kit):
    shapes = [1, 2, 7, 8, 9, 100, (33, 3), (5, 1)]
    sides = {f"b{i}": RANDOM.normal(size=shape) for i, shape in enumerate(shapes)}
    sides = save_sides(**sides, zero=np.zeros(9), tiny=np.full(9, 1e-100))
    kit("run", *solving("diagonal = 2", "beside = 1"), "--batch", 16)
    assert_solved(lambda size: tridiagonal(size, 2, 1), sides)


@pytest.mark.parametrize("matrix", [scattered(203), grid(130, 101)], ids=["small", "shared"])
def test_a_matrix_from_a_file(kit, matrix):
    mmwrite("a.mtx", matrix, precision=17)
    sides = save_sides(b=RANDOM.normal(size=matrix.shape[0]))
    kit("run", *solving("matrix = a.mtx"))
    assert_solved(lambda size: matrix, sides)


def test_it_takes_the_steps_that_scipy_does(kit):
    side = save_sides(b=RANDOM.normal(size=40000))["b"]
    kit("run", *solving("diagonal = 2.05", "tolerance = 1e-3"))
    steps = residuals(tridiagonal(len(side), 2.05), side, 50)
    count = next(i for i, residual in enumerate(steps, 1) if residual <= 1e-3)
    (record,) = records("out/report.jsonl")
    assert record["iterations"] == count
    assert record["residual"] == pytest.approx(steps[count - 1], rel=1e-6)


@pytest.mark.plain
@pytest.mark.parametrize("form", ["as-cpu", "as-gpu"])
def test_oclgrind_finds_nothing(kit, form):
    """Entries that come in pieces, in no order; and sides of several types, one in a table."""
    matrix = scattered(9).tocoo()
    order = RANDOM.permutation(2 * matrix.nnz) % matrix.nnz
    halves = (matrix.data[order] / 2, (matrix.row[order], matrix.col[order]))
    mmwrite("a.mtx", sparse.coo_matrix(halves), symmetry="general", precision=17)
    whole = RANDOM.integers(200, size=9)
    kinds = ["u1", "u2", "i4", "f4"] if form == "as-cpu" else []
    sides = save_sides(**{kind: whole.astype(kind) for kind in kinds})
    sides["table"] = np.stack([whole, whole / 8 - 3], 1)
    np.savetxt("in/table.csv", sides["table"], "%g", ",")
    under_oclgrind(kit, "run", *solving("matrix = a.mtx", "tolerance = 1e-9"), "--device", form)
    assert_solved(lambda size: matrix, sides)


@pytest.mark.plain
def test_work_groups_share_a_system_without_a_race(kit):
    sides = save_sides(b=RANDOM.normal(size=1027))
    keys = ["diagonal = 1e4", "tolerance = 1e-7", "max_iterations = 3"]
    under_oclgrind(kit, "run", *solving(*keys), "--device", "as-gpu")
    assert_solved(lambda size: tridiagonal(size, 1e4), sides)


@pytest.mark.plain
def test_the_vector_stays_on_a_gpu_between_stages(kit):
    side = save_sides(b=RANDOM.normal(size=20000))["b"]
    stats = kit.stats("solver", "in", "-o", "out", "--device", "as-gpu")
    assert_solved(lambda size: tridiagonal(size) @ tridiagonal(size), {"b": side})
    for way in ("bytes_to_device", "bytes_from_device"):
        assert side.nbytes <= stats[way] < 1.05 * side.nbytes


def test_a_device_without_doubles_leaves_it_to_another(kit):
    done = kit("graph", "solver", "--device", "as-peer", "--verbose")
    assert "as-peer cannot run [solve]" in done.stderr


def test_a_side_that_cannot_be_solved_fails_alone(kit):
    """The matrix passes every test of single entries, but has a negative eigenvalue."""
    bad = 1.9 * np.eye(3) - 0.9
    matrix = sparse.block_diag([bad, tridiagonal(20, 2), np.eye(1)])
    mmwrite("a.mtx", matrix)
    units = np.eye(24)
    sides = {
        "indefinite": (units[:3].sum(0), "the matrix is not positive definite"),
        "slow": (units[3], r"no convergence in 5 iterations: the residual is 0\.167"),
        "short": (np.ones(23), "has 23 rows, but the matrix has 24"),
        "nan": (np.full(24, np.nan), "missing or infinite"),
        "minute": (units[23] * 1e-200, "outside 1e-130 to 1e130"),
        "cube": (np.ones((24, 2, 2)), "is a vector"),
        "none": (np.ones((24, 0)), "is a vector"),
        "half": (np.ones(24, "f2"), "half precision"),
    }
    save_sides(good=units[23], **{name: side for name, (side, _) in sides.items()})
    Path("in/words.csv").write_text("a,b\n1,x\n")
    log = kit("run", *solving("matrix = a.mtx", "max_iterations = 5"), status=1).stderr
    for name, (_, message) in (sides | {"words": (None, r"column 2 \(b\) is text")}).items():
        assert re.search(rf"in/{name}\.\w+: .*{message}", log), log
    assert set(files("out")) == {"good.npy", "report.jsonl"}
    log = kit("run", *solving("diagonal = 1.9"), status=1).stderr
    assert "with 24 rows the matrix is not positive definite" in log


def test_an_unfit_matrix_is_refused_before_any_input(weir):
    cases = {
        "2 3 2\n1 1 1\n2 2 1": "is not square: it has 2 rows and 3 columns",
        "2 2 3\n1 1 4\n2 2 4\n1 2 1": "row 1, column 2 has 1, but row 2, column 1 has 0",
        "2 2 2\n1 1 4\n2 2 -4": "not positive definite: row 2 has -4 on the diagonal",
        "2 2 4\n1 1 1\n2 2 1\n1 2 2\n2 1 2": "row 1, column 2 outweighs the diagonal",
        "200000000 200000000 1\n1 1 1": "some rows are empty",
        "2 2 2\n1 1 4": "a.mtx: the file ends after 1 of 2 entries",
    }
    for body, message in cases.items():
        Path("a.mtx").write_text(f"%%MatrixMarket matrix coordinate real general\n{body}\n")
        assert message in weir("check", "solver", "--set", "solve.matrix=a.mtx", status=2).stderr
    assert "not both" in weir("check", solving("matrix = a.mtx", "beside = 1")[0], status=2).stderr
