"""Seeded random loop nests, as one C program. Many are safe and many are not, on purpose.

Every value is an unsigned int, so a device has to give the very same. Subscripts stay inside the
arrays whatever the loops do, but pointers may overlap, and rows may run into each other.

Usage: random_nests.py SEED COUNT > program.c
"""

import sys
from random import Random

PARAMETERS = "int n, int m, int s, unsigned *a, unsigned *b, unsigned **r, unsigned (*v)[s]"
START = """#include <stdio.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
enum { SIZE = 1 << 16 };
static unsigned pool[4 * SIZE], g[256][256], *rows[256];
static unsigned mix(unsigned x, unsigned y) { return x > y ? x - y : 3 * x + (y >> 2); }
static int clamp(int x, int high) { if (x < 0) return 0; return x > high ? high : x; }
static void reset(int shares_a_row)
{
    unsigned state = 1;
    for (int i = 0; i < 4 * SIZE; i++) pool[i] = (state = state * 69069 + 1) >> 8;
    for (int i = 0; i < SIZE; i++) g[i / 256][i % 256] = (state = state * 69069 + 1) >> 8;
    for (int i = 0; i < 256; i++) rows[i] = pool + 2 * SIZE + (i * 77 % 256) * 255 + 64;
    if (shares_a_row) rows[66] = rows[67];
}
static void show(int number, unsigned hash)
{
    for (int i = 0; i < 4 * SIZE; i++) hash = hash * 31 + pool[i] + g[i / 1024][i % 256];
    printf("%d %u\\n", number, hash);
}
"""


class Nest:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.arrays = ["a", "b", "g", "r", "v"]
        random.shuffle(self.arrays)

    def often(self, chance: float) -> bool:
        return self.random.random() < chance

    def subscript(self, counters: list[str], usual: str) -> str:
        """From -30 to 60."""
        if self.often(0.75):
            return usual
        i, j = self.random.choice(counters), self.random.choice(counters)
        k = self.random.randint(1, 3)
        return self.random.choice(
            [
                *(j, f"{i} + {k}", f"{usual} - {k}", f"2 * {i}", f"2 * {i} + 1", f"{i} + {j}"),
                *(f"n - {i}", f"{i} / 2", f"{i} % {k + 1}", f"{i} - {j}", f"{k}", "m"),
                *(f"clamp({i} - {k}, n)", f"{i} >> 1", f"({i} * 5) & 7", f"{i} + n"),
            ]
        )

    def element(self, counters: list[str], is_written: bool) -> str:
        name = self.arrays[0] if self.often(0.8 if is_written else 0.15) else None
        name = name or self.random.choice(self.arrays[1:])
        row = self.subscript(counters, counters[0])
        column = self.subscript(counters, counters[min(1, len(counters) - 1)])
        if name in "ab":
            return f"{name}[({row}) * s + ({column})]" if self.often(0.85) else f"{name}[{column}]"
        if name == "g":
            return f"g[64 + ({row})][64 + ({column})]"
        return f"{name}[{row}][{column}]"

    def value(self, counters: list[str], names: list[str], depth: int = 2) -> str:
        if not depth or self.often(0.2):
            return self.element(counters, False) if self.often(0.7) else self.random.choice(names)
        x, y = (self.value(counters, names, depth - 1) for _ in range(2))
        forms = ["({} + {})", "({} * {})", "({} - {})", "({} ^ {})", "mix({}, {})", "MIN({}, {})"]
        return self.random.choice(forms).format(x, y)

    def condition(self, counters: list[str], names: list[str]) -> str:
        i, j = self.random.choice(counters), self.random.choice(counters)
        forms = [f"{i} > 2", f"{i} != {j} + 1", f"{i} + {j} < n", f"{i} % 3", f"{i} == 4"]
        forms += [f"{i} >= 1 && {j} < m - 1", f"{i} == 0 || {j} > 5", f"!({i} <= {j})"]
        return self.random.choice([*forms, f"{self.value(counters, names, 0)} & 1"])

    def statement(self, counters: list[str], names: list[str]) -> str:
        value, test = self.value(counters, names), self.condition(counters, names)
        target = self.element(counters, True)
        forms = {
            f"{target} = {value};": 8,
            f"{target} += {value};": 5,
            f"if ({test}) {target} ^= {value};": 3,
            f"if ({test}) continue;": 1,
            f"if ({test}) break;": 0.3,
            f"sum += {value};": 1.5,
            f"if ({value} > most) most = {value};": 1,
            f"t = {value}; {target} = t * t;": 1.5,
            f"if ({test}) t = {value}; {target} = t;": 0.3,
        }
        return self.random.choices(list(forms), list(forms.values()))[0]

    def loop(self, counters: list[str], names: list[str]) -> str:
        """Its counter is from 0 to 20."""
        own, outer = "ijk"[len(counters)], counters[-1:]
        low = self.random.choice(["0", "0", "1", *outer, *(f"{o} + 1" for o in outer)])
        high = self.random.choice(["n", "m", "n - 1", "9", "n / 2", "MIN(n, m)", *outer])
        step = self.random.choice([1, 1, 1, 2, 3])
        declared = "int " if self.often(0.5) else ""
        if self.often(0.2):
            head = f"for ({declared}{own} = {high}; {own} >= {low}; {own} -= {step})"
        else:
            test = self.random.choice(["<", "<", "<="])
            test = f"+ 2 {test}" if self.often(0.1) else test
            head = f"for ({declared}{own} = {low}; {own} {test} {high}; {own} += {step})"
        counters, names, body = [*counters, own], [*names, f"(unsigned){own}"], []
        if self.often(0.25):
            body.append(f"unsigned {own}{own} = {self.value(counters, names, 1)};")
            names = [*names, own + own]
        for _ in range(self.random.choice([1, 1, 1, 2, 2, 3])):
            nests = len(counters) < 3 and self.often(0.7 / len(counters) ** 0.5)
            body.append(self.loop(counters, names) if nests else self.statement(counters, names))
        return f"{head} {{\n" + "\n".join(body) + "\n}"

    def function(self, number: int) -> str:
        loops = "\n".join(self.loop([], ["5u"]) for _ in range(self.random.choice([1, 1, 2])))
        if self.often(0.2):
            swap = "unsigned *old = a; a = b; b = old;"
            between = self.random.choice([swap, "if (turn == 1) a[3] += b[4];", "g[66][66]++;"])
            loops = f"for (int turn = 0; turn < 3; turn++) {{\n{loops}\n{between}\n}}"
        left = self.random.choice(["0", "0", "0", "i", "i", "j", "t"])
        return f"""static unsigned nest{number}({PARAMETERS})
{{
int i = 77, j = 78, k = 79;
unsigned sum = 1, most = 2, t = 3;
{loops}
return sum * 7 + most + {left};
}}
"""

    def call(self, number: int) -> str:
        n, m = self.random.randint(0, 18), self.random.randint(1, 18)
        stride = self.random.choice([128, 128, 128, 19, m])
        b = self.random.choice(["3 * SIZE / 2"] * 4 + ["SIZE / 2", "SIZE / 2 + 3"])
        arguments = f"{n}, {m}, {stride}, pool + SIZE / 2, pool + {b}, rows + 64"
        last = "(void *)(pool + 7 * SIZE / 2)"
        return f"reset({int(self.often(0.2))}); show({number}, nest{number}({arguments}, {last}));"


def program(seed: int, count: int) -> str:
    nests = [Nest(Random(f"{seed} {number}")) for number in range(count)]
    functions = [nest.function(number) for number, nest in enumerate(nests)]
    calls = [nest.call(number) for number, nest in enumerate(nests) for _ in range(3)]
    return "\n".join([START, *functions, "int main(void)\n{", *calls, "}\n"])


if __name__ == "__main__":
    print(program(int(sys.argv[1]), int(sys.argv[2])))
