"""Prints the README's chart, from the tables of docs/performance.md.

Usage: python3 tools/speed_chart.py < docs/performance.md > docs/speed.svg
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass

Row = dict[str, str]


@dataclass(frozen=True)
class Bar:
    """Of the rows with this workload and peer, it shows the one in which Weir does worst."""

    label: str
    workload: str
    peer: str


# A title, the start of the heading that its tables are under, and its bars.
PANELS = [
    (
        "On an NVIDIA GPU",
        "An H200",
        [
            Bar("Decoding JPEG", "decode", "nvJPEG"),
            Bar("Sepia", "sepia", "nvJPEG"),
            Bar("JPEG to labels, fp16", "fp16", "torchvision"),
            Bar("JPEG to labels, fp32", "fp32", "torchvision"),
            Bar("ResNet-50, fp32", "fp32", "PyTorch"),
            Bar("ResNet-50, fp16", "fp16", "PyTorch"),
        ],
    ),
    (
        "On two CPU cores",
        "Two cores",
        [
            Bar("Writing PNG", "png", "OpenCV"),
            Bar("200 stages", "chain", "OpenCV"),
            Bar("Thumbnail", "thumbnail", "OpenCV"),
            Bar("Median, blur, sharpen, sepia", "develop", "OpenCV"),
            Bar("Sepia", "sepia", "OpenCV"),
            Bar("ResNet-50, fp32", "fp32", "ONNX Runtime"),
        ],
    ),
]
# In pixels.
WIDTH, LEFT, LONGEST_BAR, LINE = 720, 210, 360, 24


def rows_under(heading: str, page: str) -> Iterator[Row]:
    """A row that names no workload has that of the one above."""
    section = page.split(f"\n## {heading}")[1].split("\n## ")[0]
    for table in section.split("\n\n"):
        lines = [line.split("|")[1:-1] for line in table.splitlines() if line.startswith("|")]
        workload = ""
        for cells in lines[2:]:
            row = {name.strip(): cell.strip() for name, cell in zip(lines[0], cells, strict=True)}
            workload = row.get("Workload") or workload
            yield row | {"Workload": workload}


def ratio_of(bar: Bar, rows: list[Row]) -> float:
    """Only like for like, and at the size that every peer was run on."""
    return min(
        float(row["Weir over it"])
        for row in rows
        if row["Workload"].startswith(f"{bar.workload},")
        and row["Workload"].endswith(("1080p", "256 x 256"))
        and row.get("Program", "").startswith(bar.peer)
        and "smallest decode" not in row["Program"]
    )


def text(x: float, line: int, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{LINE * line}"{attributes}>{words}</text>'


def draw(page: str) -> Iterator[str]:
    panels = {
        title: {bar: ratio_of(bar, list(rows_under(heading, page))) for bar in bars}
        for title, heading, bars in PANELS
    }
    unit = LONGEST_BAR / max(max(ratios.values()) for ratios in panels.values())
    height = LINE * (2 + sum(len(ratios) + 1 for ratios in panels.values()))
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        'font-family="sans-serif" font-size="13" fill="#222">'
    )
    yield '<rect width="100%" height="100%" fill="#fff"/>'
    yield text(12, 1, "Weir's speed over that of each peer at its best. The line marks a tie.")
    line = 1
    for title, ratios in panels.items():
        line += 1
        yield text(12, line, title, ' font-weight="bold"')
        for bar, ratio in ratios.items():
            line += 1
            top, colour = LINE * line - 13, "#2a6f97" if ratio >= 1 else "#b0713a"
            yield text(LEFT - 8, line, bar.label, ' text-anchor="end"')
            yield f'<path d="M{LEFT} {top}h{ratio * unit:.0f}v17H{LEFT}z" fill="{colour}"/>'
            yield f'<path d="M{LEFT + unit:.0f} {top - 4}v{LINE}" stroke="#222"/>'
            yield text(LEFT + max(ratio, 1) * unit + 8, line, f"{ratio:.2f} × {bar.peer}")
    yield "</svg>"


if __name__ == "__main__":
    print(*draw(sys.stdin.read()), sep="\n")
