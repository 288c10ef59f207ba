"""Prints docs/operators.md from the operators' tables.

Usage: weir ops --json | python3 tools/operator_reference.py > docs/operators.md
"""

import json
import sys
import textwrap
from collections.abc import Iterator
from typing import Any

INTRODUCTION = """\
# Operators

<!-- Made by tools/operator_reference.py from the operators' tables; change those, not this. -->

`weir ops NAME` prints the same. [Pipelines](pipelines.md#images) says what holds for all of them.
"""
KINDS = {
    "int": "whole number",
    "float": "number",
    "bool": "yes or no",
    "color": "colour",
    "numbers": "list of numbers",
}


def cell(text: str) -> str:
    return text.replace("|", "\\|")


def values(key: dict[str, Any]) -> str:
    if "choices" in key:
        return ", ".join(f"`{choice}`" for choice in key["choices"])
    kind: str = KINDS.get(key["type"], key["type"])
    return f"{kind}, {key['min']:.15g} to {key['max']:.15g}" if "min" in key else kind


def key_row(key: dict[str, Any]) -> str:
    name = key["name"] + "NAME" * key["name"].endswith(".")
    default = "required" if key["required"] else f"`{key['default']}`" if key["default"] else ""
    return f"| `{name}` | {cell(key['help'])} | {values(key)} | {default} |"


def section(operator: dict[str, Any]) -> Iterator[str]:
    summary, _, details = operator["help"].partition("\n")
    inputs = len(operator["takes"])
    takes = f" It takes {inputs} inputs, named by `from`." if inputs > 1 else ""
    yield f"\n## {operator['name']}\n"
    yield textwrap.fill(f"{summary}. {details}".strip() + takes, 100, break_on_hyphens=False)
    if operator["keys"]:
        yield "\n| Key | Meaning | Values | Default |\n|---|---|---|---|"
        yield from map(key_row, operator["keys"])


def page(operators: list[dict[str, Any]]) -> Iterator[str]:
    yield INTRODUCTION
    yield "| Operator | Role | What it does |\n|---|---|---|"
    for operator in operators:
        name, summary = operator["name"], operator["help"].partition("\n")[0]
        yield f"| [`{name}`](#{name}) | {operator['role']} | {cell(summary)} |"
    for operator in operators:
        yield from section(operator)


print(*page(json.load(sys.stdin)), sep="\n")
