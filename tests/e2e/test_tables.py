"""read_table and write_table, against Python's csv and float, NumPy and SciPy."""

import csv
import io
import re
from pathlib import Path

import numpy as np
from harness import files, outputs, pipeline
from pictures import noise, save
from scipy import sparse
from scipy.io import mmread, mmwrite

CLEAN = "id,size,Größe,note\n007,1200,1.5,Zoë\n012,-3,2500.25,€ sign\n345,0,,plain\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def convert(weir, inputs, reading="", writing="", **options):
    """Many files in one run. Returns what it printed."""
    for name, content in inputs.items():
        save(f"in/{name}", content.encode() if isinstance(content, str) else content)
    stages = f"read_table {reading} ! write_table {writing}"
    return weir("run", "-e", stages, "in", "-o", "out", **options).stderr


def text_of(name):
    return Path("out", name).read_bytes().decode("utf-8-sig").replace("\r\n", "\n")


def assert_becomes(weir, cases, *keys):
    """From pairs of what is read and what must be written."""
    log = convert(weir, {f"{i}.csv": given for i, (given, _) in enumerate(cases)}, *keys)
    assert [(given, text_of(f"{i}.csv")) for i, (given, _) in enumerate(cases)] == cases
    return log


def assert_refused(weir, cases, extension="csv", *keys):
    inputs = {f"{i}.{extension}": given for i, given in enumerate(cases)}
    log = convert(weir, inputs, *keys, status=1)
    for name, message in zip(inputs, cases.values(), strict=True):
        assert re.search(rf"^in/{name}: .*{re.escape(message)}", log, re.M), (message, log)
    assert not files("out")


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


def test_a_file_as_people_save_it_reads_like_a_clean_one(weir):
    quoted = io.StringIO()
    csv.writer(quoted, quoting=csv.QUOTE_ALL).writerows(csv.reader(io.StringIO(CLEAN)))
    saved = [
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", ",,\n", "\n,,,\n \n")),
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", " , ", "\u00a0,\t")),
        CLEAN.rstrip(),
        CLEAN + "\x1a",
        quoted.getvalue(),
        quoted.getvalue().replace(".", ","),
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        SEMICOLONS.replace("2500", "2.500").replace("1200", "1.200"),
        SEMICOLONS.replace("2500", "2\u202f500").replace("-3", "\u22123"),
        CLEAN.replace("2500.25", '"2,500.25"').replace("1.5", "+15E-1"),
        CLEAN.replace(",,", ",n/a,"),
        CLEAN.replace("007", "'007"),
        CLEAN.replace("007", '="007"'),
        CLEAN.replace("-3", "(3.00)"),
        CLEAN.replace("-3", "3.00-"),
        CLEAN + "Total,1197,2501.75,\n,,,\n",
        "sep=;\n" + SEMICOLONS,
        "Sizes\n\n" + CLEAN,
        "2024,,,\n" + CLEAN,
        "Sizes, as measured, in May\n" + SEMICOLONS,
        "Sizes,,,\nExported,2024,,\n,,,\n" + CLEAN,
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
    ]
    assert "row 1 is passed over as a title" in assert_becomes(weir, [(s, CLEAN) for s in saved])
    assert_becomes(weir, [("# x y\n1.5 2\n3 4\n", "x,y\n1.5,2\n3,4\n")])


def test_the_header_is_told_from_the_data(weir):
    two, three = "column1,column2\n", "column1,column2,column3\n"
    kept = ["name,colour\nfig,red\nyew,red\n", "a,b\n", "x\n1\n", "name\nAda King\nAlan Kay\n"]
    kept += ["land,2019,2020\nPeru,5,6\n"]
    numbered = [(three, "1,M,2.5\n2,B,3\n"), (two, "x,red\ny,red\n"), (two, "1,2\n")]
    cases = [(text, text) for text in kept] + [(text, names + text) for names, text in numbered]
    cases += [
        ("1,5;2,5\n3;4,25\n", two + "1.5,2.5\n3,4.25\n"),
        ("1,500;2,125\n3,250;4,750\n", two + "1.5,2.125\n3.25,4.75\n"),
        ("  1.0e0   2\n 3    4 \n", two + "1,2\n3,4\n"),
        (",a\n0,1.5\n1,2\n", "column1,a\n0,1.5\n1,2\n"),
        (",0,1\n0,1.5,2\n", "column1,0,1\n0,1.5,2\n"),
        ("1,?,\n2,3,4\n", three + "1,,\n2,3,4\n"),
        ("x\n1\nNA\n", "x\n1\nNaN\n"),
    ]
    assert_becomes(weir, cases)


def test_text_and_identifiers_survive(weir):
    rows = [
        ["long", "wide", "gappy", "late", "text", "n" * 150],
        ["12345678901234567890123", str(2**63 - 1), str(2**53 + 1), "5", 'a "b", c\r\nd', "+"],
        ["1", str(-(2**63)), "", "05", " padded ", "-"],
        ["2", "0", "3", "6", "'tis", "2024-01-02"],
        ["3", "1", "4", "7", "NA", "TRUE"],
    ]
    given = io.StringIO()
    csv.writer(given).writerows(rows)
    convert(weir, {"a.csv": given.getvalue().replace(" padded ", '" padded "')})
    with open("out/a.csv", newline="") as file:
        assert list(csv.reader(file)) == rows


def test_a_spreadsheet_runs_nothing(weir):
    given = "a,b\n=1+A1,007\n@x,012\n"
    for protect, written in {
        "formulas": "a,b\n'=1+A1,007\n'@x,012\n",
        "values": "a,b\n'=1+A1,'007\n'@x,'012\n",
        "none": given,
    }.items():
        assert_becomes(weir, [(given, written), (written, written)], "", f"protect={protect}")


def test_what_is_wrong_is_named_with_its_row_and_column(weir):
    assert_refused(
        weir,
        {
            'T\n\na,b\n"x\ny",1\nz,2\nz,oops\n': 'row 7, column 2: "oops" is not a number',
            "a,b\r" + "1,2.5\r" * 200 + "1,2..5\r-,3\r": 'row 203, column 1: "-" is not',
            "Sales, March\nname,qty\nx,1\ny,2\n": "pass over a title with the key skip",
            "a,b,c\n1,2,3\n4,5\n6,7,8\n": "row 3, column 3: the row ends here",
            "a,b\n1,2\n3,4,5\n6,7\n": "row 3, column 3: the table ends at column 2",
            'a,b\n1,"x\n2,y\n': "row 2, column 2: the quote is never closed",
            'a,b\n1,"x" y\n': "row 2, column 2: the cell goes on after its closing quote",
            "a;b\n1,5;2.5\n2,5;3.5\n3,5;\n": '"2.5" is not a number with a decimal comma',
            "a;b\n1;1.234\n": 'row 2, column 2: "1.234" may have decimals or thousands',
            "size\n1,5\n2,25\n": "the comma may part two columns or be a decimal one",
            "1," * 70000: "row 1 has more than 65536 columns",
            "a,b\n1,2\n3,\0\n": "row 3 has a zero byte",
            b"a,b\n\x81,2\n": "row 2 is not text",
            b"PK\3\4": "save it as CSV",
            "": "the file is empty",
            "\n,\n": "it has no rows",
        },
    )


def test_many_words_among_numbers_make_text_with_a_warning(weir):
    given = "doors\n2\n3\n4\n5more\n5more\n"
    assert 'row 5 has "5more" among its numbers' in assert_becomes(weir, [(given, given)])


def test_keys_override_the_guesses(weir):
    given = "a,b\nc,d\n1|2|3\n1.234|x|1,50\n2|5|2\n".encode("cp500")
    keys = "encoding=IBM500 skip=2 separator=bar decimal=comma header=yes missing=y,X text=3"
    assert_becomes(weir, [(given, '1;2;3\n1234;;"1,50"\n2;5;2\n')], keys, "decimal=comma")
    assert_becomes(weir, [("a,b\nc,d\n", "a\tb\nc\td\n")], "header=no", "header=no separator=tab")
    assert_becomes(weir, [("a,b\nx,1\ny,2\nSum,3\n",) * 2], "total=keep")
    assert 'no column "z"' in convert(weir, {}, "text=z", status=1)
    assert "more than max_size" in convert(weir, {}, "max_size=4", status=1)
    assert "no encoding" in convert(weir, {}, "encoding=runes", status=2)


def test_numbers_are_read_and_written_exactly(weir, german):
    random = np.random.default_rng(2)
    any_bits = random.integers(0, 0x7FF << 52, 3000).view(float)
    usual = random.normal(size=20000) * 10.0 ** random.integers(-9, 17, 20000)
    values = [*any_bits, *usual, *usual.round(3), 5e-324, 1.7976931348623157e308, 0.0, -np.inf]
    texts = [form % value for value in values[:-3] for form in ("%.17g", "%.18e")]
    texts += [f"{2**53 + odd}.0" for odd in (1, 3)] + ["0." + "0" * 30 + "1", "1" * 40 + ".5"]
    singles = np.float32(usual)
    inputs = {"a.csv": "\n".join(texts), "b.npy": npy(values), "c.npy": npy(singles)}
    convert(weir, inputs, "", "format=npy", env=german)
    assert np.load("out/a.npy").ravel().tolist() == [float(text) for text in texts]
    convert(weir, {}, "", "format=csv", env=german)
    written = text_of("b.csv").split()
    assert [float(text) for text in written] == values
    brief = [text for text in written if 1e-4 < abs(float(text)) < 1e12 and len(text) < 16]
    assert len(brief) > 9000 and brief == [repr(float(text)).removesuffix(".0") for text in brief]
    assert (np.float32(text_of("c.csv").split()) == singles).all()


def test_arrays_of_every_type_order_and_version(weir):
    wider = {"b1": "u1", "i1": "i4", "i2": "i4", "u4": "i8", "u8": "i8"}
    whole = np.random.default_rng(3).integers(-100, 100, (2, 3, 4))
    arrays = {
        f"{kind}{index}{order}": (abs(whole) if kind == "u8" else whole).astype(end + kind, order)
        for kind in [*wider, "u1", "u2", "i4", "i8", "f2", "f4", "f8"]
        for index, end in enumerate("<>")
        for order in "CF"
    }
    arrays |= {"scalar": np.array(2.5), "empty": np.zeros((0, 3)), "six": np.ones((1, 2) * 3)}
    inputs = {f"{name}.npy": npy(arrays[name], (i % 3 + 1, 0)) for i, name in enumerate(arrays)}
    convert(weir, inputs)
    for name, array in arrays.items():
        kind = array.dtype.str[1:]
        found = np.load(f"out/{name}.npy")
        assert found.dtype == wider.get(kind, kind) and np.array_equal(found, array), name


def test_an_array_that_cannot_be_read_says_why(weir):
    sound = npy(np.arange(6.0))
    cases = {
        npy([1j]): "complex numbers",
        npy(["a"]): "strings",
        npy([None]): "Python objects",
        npy(np.zeros(1, "f4,i4")): "records",
        npy(np.uint64([2**63])): "9223372036854775808 is too large",
        npy(np.ones([1] * 7)): "more than 6 dimensions",
        sound[:-9]: "ends after 4 of 6 elements",
        sound + sound: "goes on after the array",
        sound[:40]: "damaged",
        sound.replace(b"(6,), }" + b" " * 20, b"(" + b"9" * 21 + b",), }"): "an impossible size",
        sound.replace(b"\1", b"\4", 1): "version 4",
        b"1,2,3,4,5,6,7\n": "no .npy file",
    }
    assert_refused(weir, cases, "npy")


def test_arrays_tables_and_pictures_change_format(weir):
    arrays = {"v": np.int32([1, -2]), "m": np.float16([[[0.5, np.nan], [-2, 6e-8]]])}
    inputs = {f"{name}.npy": npy(array) for name, array in arrays.items()}
    inputs |= {"cube.npy": npy(np.ones((2, 2, 2))), "t.csv": "a,b\n1,2\n", "w.csv": "a,b\n1,x\n"}
    assert "cannot hold an array of 3" in convert(weir, inputs, "", "format=tsv", status=1)
    assert text_of("v.tsv") == "1\n-2\n"
    assert np.array_equal(np.loadtxt("out/m.tsv", "f2"), arrays["m"][0], equal_nan=True)
    assert "column 2 (b) is text" in convert(weir, {}, "", "format=npy", status=1)
    assert np.load("out/t.npy").dtype == np.int64 and np.load("out/t.npy").tolist() == [[1, 2]]
    picture = save("a.png", noise(5, 4))
    weir("run", "-e", "write_table", "a.png", "-o", "out")
    assert np.array_equal(np.load("out/a.npy"), picture)


def test_matrix_market_in_every_form(weir):
    whole = np.random.default_rng(4).integers(-2, 3, (5, 5))
    kinds = {"general": whole[:3], "symmetric": whole + whole.T, "skew-symmetric": whole - whole.T}
    Path("in").mkdir()
    for symmetry, matrix in kinds.items():
        for field, values in {"real": matrix / 8, "integer": matrix, "pattern": matrix}.items():
            mmwrite(f"in/{symmetry}-{field}", sparse.coo_matrix(values), "a\nb", field, 5, symmetry)
        mmwrite(f"in/{symmetry}-array", matrix / 8, symmetry=symmetry)
    convert(weir, {}, "", "format=npy")
    for path in Path("in").iterdir():
        expected = sparse.coo_matrix(mmread(path)).toarray()
        assert np.array_equal(np.load(f"out/{path.stem}.npy"), expected), path


def test_a_damaged_matrix_is_named_with_its_line(weir):
    banner = "%%MatrixMarket matrix coordinate real general\r\n"
    cases = {
        banner + "2 2 1\r\n3 1 5": "line 3: expected a row from 1 to 2",
        banner + "2 2 1\n1 1 1,500": "line 3: expected a finite number",
        banner + "2 2 1\n1 1 5\n2 2 5": "line 4: expected no more entries",
        banner + "2 2 9000000000000\n1 1 5": "ends after 1 of 9000000000000 entries",
        banner + "200000000 200000000 0": "more than max_size",
        banner + "2 -2 1": "line 2: expected the numbers of rows and columns",
        banner.replace("real", "complex"): "complex ones are not supported",
        "1 2 3": "line 1: expected the likes of",
    }
    assert_refused(weir, cases, "mtx")


def test_inputs_and_outputs_go_as_for_pictures(weir):
    table, written = "a\n1\n", b"a\r\n1\r\n"
    log = convert(weir, dict.fromkeys(["a.data", "sub/b.TSV", ".c.csv", "notes.txt"], table))
    assert files("out") == {"a.csv": written, "sub/b.tsv": written} and "2 passed over" in log
    copying = ["run", "-e", "read_table ! write_table"]
    assert weir(*copying, "-", "-o", "-", input=table.encode()).stdout == written
    weir(*copying, "in/notes.txt", "-o", "one.npy")
    assert np.load("one.npy").tolist() == [[1]]
    assert "overwrite" in weir(*copying, "in", "-o", "in", status=2).stderr
    weir(*copying, "out/a.csv", "-o", "out/a.csv", status=2)
    weir(*copying, "in/a.data", "-o", "out", "--existing", "number")
    assert files("out")["a-1.csv"] == written
    named = pipeline("[read_table] / [write_table] / dir = d / name = all.csv")
    assert "in/a.data" in weir("run", named, "in", "-o", "named", status=1).stderr
    assert files("named") == {"d/all.csv": written}
    for done in (2, 0):
        assert f"{done} done" in weir(*copying, "in", "-o", "kept", "--resume").stderr


def test_a_watch_takes_tables(weir):
    Path("in").mkdir()
    with weir.serve("-e", "read_table settle=0 ! write_table", "in", "-o", "out", "--watch") as run:
        Path("a.csv").write_text("a;b\n1;2,5\n")
        Path("a.csv").rename("in/a.csv")
        run.until(Path("out/a.csv").exists)
        run.stop()
    assert outputs("out") == {"a.csv": b"a,b\r\n1,2.5\r\n"}


def test_public_tables(weir, shared_data):
    for name, names in {"wdbc.data": 1, "magic04-every3rd.csv": 0}.items():
        path = shared_data / "tables" / name
        written = weir("run", "-e", "read_table ! write_table", path, "-o", "-").stdout.decode()
        found, expected = (
            [
                [cell if cell[0].isalpha() else float(cell) for cell in row]
                for row in csv.reader(rows)
            ]
            for rows in (written.splitlines()[names:], path.read_text().splitlines())
        )
        assert found == expected
