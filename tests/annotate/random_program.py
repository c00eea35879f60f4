#!/usr/bin/env python3
"""Prints a C program whose functions have random control flow: random_program.py SEED.

The program prints a checksum of the paths that it took, then how often each function was called.
"""

import random
import sys

FUNCTIONS = 40
PRELUDE = """\
#include <stdio.h>
#define CHECK(ok, result) do { if (!(ok)) return result; } while (0)
#define CHECK_DEEP(ok, result) CHECK(ok, result)
#define TRY(ok) do { if (!(ok)) goto done; } while (0)
#define STOP_IF(condition) if (condition) break
#define TWICE(i) for (i = 0; i < 2; ++i)
#define STEP(n) note(n);
#define ARM_0
typedef struct { unsigned value; } box;
static unsigned state = 1, checksum, calls[FUNCTIONS];
static unsigned coin(void) { state = state * 1103515245u + 12345u; return state >> 16 & 1; }
static unsigned note(unsigned n) { return checksum = checksum * 31 + n; }
static box boxed(unsigned n) { box made; made.value = note(n); return made; }
"""
RESULTS = {"void": "", "unsigned": "x", "box": "kept", "const char *": '"text"'}


class Function:
    def __init__(self, rng, number, earlier):
        self.rng, self.number, self.earlier = rng, number, earlier
        self.result = rng.choice(list(RESULTS))
        self.hides_returns = rng.random() < 0.3
        self.loops = 0

    def call(self):
        return f"f{self.rng.randrange(self.number)}(x + 1)" if self.number else "note(x)"

    def returning(self):
        same = [f"f{other.number}(x)" for other in self.earlier if other.result == self.result]
        made = {"unsigned": ["note(x) + 1", "(x)", "coin() ? x\n: 3"], "box": ["boxed(x)"]}.get(
            self.result, []
        )
        value = self.rng.choice([RESULTS[self.result], *made, *same[:2]])
        return f"return {value};" if value else "return;"

    def simple(self, in_loop, breaks):
        choices = [
            f"note({self.rng.randrange(99)});",
            f"{self.call()};",
            self.returning(),
            self.returning(),
        ]
        choices += ["goto done;", "TRY(coin());"]
        choices += ["continue;"] * in_loop + ["break;"] * breaks
        choices += [f"CHECK_DEEP(coin(), {RESULTS[self.result]});"] * self.hides_returns
        return self.rng.choice(choices)

    def block(self, depth, in_loop, breaks):
        lines = [self.statement(depth, in_loop, breaks) for _ in range(self.rng.randint(1, 3))]
        if self.rng.random() < 0.2:
            lines.insert(0, self.rng.choice(["STEP(7)", "STOP_IF(coin());" if breaks else ";"]))
        return self.rng.choice(["\n", "\n", " "]).join(lines)

    def body(self, depth, in_loop, breaks):
        gap = self.rng.choice([" ", "\n  ", " /* why */\n  "])
        if self.rng.random() < 0.5:
            return gap + self.simple(in_loop, breaks)
        return gap + "{\n" + self.block(depth + 1, in_loop, breaks) + "\n}"

    def statement(self, depth, in_loop, breaks):
        kind = self.rng.randrange(10) if depth < 3 else 9
        if kind <= 2:
            return "if (coin())" + self.body(depth, in_loop, breaks)
        if kind == 3:
            then = self.body(depth, in_loop, breaks)
            return f"if (coin()){then}\nelse{self.body(depth, in_loop, breaks)}"
        if kind == 4:
            self.loops += 1
            head = self.rng.choice([f"TWICE(i[{self.loops}])", "while (coin())", "for (; coin();)"])
            return head + self.body(depth, True, True)
        if kind == 5:
            return f"do{self.body(depth, True, True)} while (coin());"
        if kind == 6:
            labels = ["case 0:", "case 1:", self.rng.choice(["default:", "case 2:"])]
            cases = [label + self.body(depth, in_loop, True) for label in labels]
            return "switch (coin() + coin()) {\n" + "\n".join(cases) + "\n}"
        if kind == 7:
            arms = [self.block(depth + 1, in_loop, breaks) for _ in range(2)]
            other = self.rng.choice(["", f"\n#else\n{arms[1]}"])
            return f"\n#ifdef ARM_{self.rng.randrange(2)}\n{arms[0]}{other}\n#endif\n"
        if kind == 8:
            return f"for (;;) {{\nSTOP_IF(coin());\n{self.block(depth + 1, True, True)}\n}}"
        return self.simple(in_loop, breaks) if depth > 0 else "note(1);"

    def text(self):
        body = self.block(0, False, False)
        ending = (
            self.returning() if self.result != "void" or self.rng.random() < 0.5 else "note(2);"
        )
        return (
            f"static {self.result} f{self.number}(unsigned x) {{\n"
            f"int i[{self.loops + 1}];\nbox kept = {{0}};\n"
            f"++calls[{self.number}];\n{body}\ndone:\n{ending}\n}}\n"
        )


def main():
    rng = random.Random(int(sys.argv[1]))
    functions = []
    print(f"#define FUNCTIONS {FUNCTIONS}\n{PRELUDE}")
    for number in range(FUNCTIONS):
        functions.append(Function(rng, number, list(functions)))
        print(functions[-1].text())
    print("int main(void) {\nunsigned n;\nfor (n = 0; n < 20; ++n) {")
    print(
        "".join(f"f{number}(n);\n" for number in range(FUNCTIONS)), '}\nprintf("%u\\n", checksum);'
    )
    print('for (n = 0; n < FUNCTIONS; ++n) printf("f%u %u\\n", n, calls[n]);\nreturn 0;\n}')


main()
