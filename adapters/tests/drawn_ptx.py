"""Drawn kernels whose registers are uniform, evenly rising, single bits or none of those."""

import random

POOLS = {"pred": "p", "16": "h", "32": "r", "64": "d"}
POOL_SIZE = 6
EDGES = [
    0,
    1,
    -1,
    2,
    4,
    31,
    32,
    63,
    64,
    2**26,
    2**27,
    2**31 - 16,
    2**31,
    2**32 - 16,
    -16,
    2**63 - 16,
]
EDGES += [0x7FF0 << 48, (0x7FF0 << 48) - 16, 0x3FF0 << 48, 0x7F800000 - 16, 0x3F800000]

# With the result's size, and the operands'.
SPELLINGS = [
    *((f"{op}.s{n}", n, n, n) for op in ("add", "sub", "mul.lo") for n in ("16", "32", "64") * 2),
    *((f"{op}.b{n}", n, n, n) for op in ("and", "or", "xor") for n in ("32", "64")),
    *((f"{op}.pred", "pred", "pred", "pred") for op in ("and", "or", "xor")),
    *((op, n, n) for n in ("32", "64") for op in (f"neg.s{n}", f"not.b{n}", f"mov.b{n}")),
    *((op, n, n, "32") for n in ("32", "64") for op in (f"shl.b{n}", f"shr.u{n}", f"shr.s{n}")),
    *((f"selp.b{n}", n, n, n, "pred") for n in ("32", "64") * 3),
    *((f"{op}.{t}32", "32", "32", "32") for op in ("min", "max") for t in "suf"),
    *((f"{op}.rn.f{n}", n, n, n) for op in ("add", "mul") for n in ("32", "64")),
    *((f"fma.rn.f{n}", n, n, n, n) for n in ("32", "64")),
    *(
        (f"setp.{op}.{t}{n}", "pred", n, n)
        for op in ("eq", "lt", "ge")
        for t in "suf"
        for n in ("32", "64")
    ),
    *((f"mul.wide.{t}32", "64", "32", "32") for t in "su" * 2),
    *((f"cvt.{t}64.{t}32", "64", "32") for t in "su" * 2),
    ("mad.lo.s32", "32", "32", "32", "32"),
    ("mad.wide.u32", "64", "32", "32", "64"),
    ("mul.hi.u32", "32", "32", "32"),
    ("cvt.u32.u64", "32", "64"),
    ("cvt.u16.u32", "16", "32"),
    ("cvt.s32.s16", "32", "16"),
    ("popc.b32", "32", "32"),
    ("not.pred", "pred", "pred"),
]


class Body:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []
        self.results = 0

    def register(self, size):
        return f"{POOLS[size]}{self.random.randrange(POOL_SIZE)}"

    def guard(self):
        return self.random.choice(["", "", "", "", "@", "@!"])

    def emit(self, text, guard=""):
        self.lines.append(f"{guard}{self.register('pred')} {text};" if guard else f"{text};")

    def show(self, register):
        if register[0] == "p":
            self.emit(f"selp.b32 shown, 1, 0, {register}")
        name, bits = {"p": ("shown", 32), "h": (register, 16), "r": (register, 32)}.get(
            register[0], (register, 64)
        )
        self.emit(f"st.global.b{bits} [%0 + {1024 * self.results}], {name}")
        self.results += 1

    def fresh(self, size, register):
        """From the words that the run is given, so that one build serves many values."""
        for name in ("base", "step"):
            self.emit(f"ld.global.b64 {name}, [%3 + {8 * self.random.randrange(16)}]")
        factor = self.random.choice(["0", "lane", "lane", "thread", "odd", "mixed"])
        self.emit(f"mul.lo.s64 step, step, {factor}")
        self.emit("add.s64 base, base, step")
        forms = {"pred": "setp.lt.s64 {}, base, 16", "64": "mov.b64 {}, base"}
        self.emit(forms.get(size, f"cvt.u{size}.u64 {{}}, base").format(register))

    def compute(self):
        spelling, result, *operands = self.random.choice(SPELLINGS)
        names = [self.register(size) for size in operands]
        for size, name in zip(operands, names, strict=True):
            if self.random.random() < 0.3:
                self.fresh(size, name)
        out = self.register(result)
        self.emit(f"{spelling} {out}, {', '.join(names)}", self.guard())
        self.show(out)

    def order(self):
        """A line that may wrap round, so that its ends say nothing of its middle."""
        size = self.random.choice(["32", "32", "64"])
        line, flag = self.register(size), self.register("pred")
        self.fresh("64", "base")
        self.emit(f"mul.lo.s64 step, lane, {self.random.choice([1, -1, 2**27, -(2**28)])}")
        self.emit("add.s64 base, base, step")
        self.emit(f"{'mov.b64' if size == '64' else 'cvt.u32.u64'} {line}, base")
        spelling = f"setp.{self.random.choice(['le', 'gt'])}.{self.random.choice('su')}{size}"
        self.emit(f"{spelling} {flag}, {line}, {self.random.choice([16, 2**30])}", self.guard())
        self.show(flag)

    def halves(self):
        low, high = self.random.sample(range(POOL_SIZE), 2)
        whole = self.register("64")
        self.emit(f"mov.b64 {{r{low}, r{high}}}, {whole}", self.guard())
        self.emit(f"mov.b64 {whole}, {{r{high}, {self.register('32')}}}", self.guard())
        self.show(whole)

    def access(self):
        kinds = [("u32", 4), ("u64", 8)] * 4 + [("s32", 4), ("s8", 1), ("u16", 2), ("v2.u32", 8)]
        kind, size = self.random.choice(kinds)
        step = size * self.random.choice([0, 1, 1, 1, -1, 3])
        first = self.random.choice([64 * self.random.randrange(16, 48), 1024 + 8 * self.results])
        factor = self.random.choice(["lane", "lane", "lane", "odd", "mixed"])
        self.emit(f"mul.lo.s64 base, {factor}, {step}")
        self.emit(f"add.s64 base, base, {first % 2816 + 256}")
        space = self.random.choice([".global", ".shared", ".shared", ""])
        if space == ".shared":
            self.emit("cvt.u32.u64 shown, base")
            self.emit("add.s32 shown, shown, %2")
        else:
            self.emit(f"add.s64 base, base, {'%1' if space else 'generic'}")
        address = "[shown]" if space == ".shared" else "[base]"
        register = self.register("64" if kind in ("u64", "s32") else "32")
        value = "{r0, r1}" if kind == "v2.u32" else register
        if self.random.random() < 0.5:
            self.emit(f"st{space}.{kind} {address}, {value}", self.guard())
        else:
            self.emit(f"ld{space}.{kind} {value}, {address}", self.guard())
            self.show("r1" if kind == "v2.u32" else register)

    def exchange(self):
        out, flag = self.register("32"), self.register("pred")
        if self.random.random() < 0.3:
            self.emit(f"vote.sync.ballot.b32 {out}, {flag}, -1")
        else:
            way = self.random.choice(["up", "down", "bfly", "idx"])
            pick = self.random.choice([1, 5, 16, self.register("32")])
            limits = self.random.choice([0, 0x1800] if way == "up" else [31, 0x181F])
            self.emit(
                f"shfl.sync.{way}.b32 {out}|{flag}, {self.register('32')}, {pick}, {limits}, -1"
            )
            self.show(flag)
        self.show(out)

    def some(self, count):
        for _ in range(count):
            self.random.choice(
                [self.compute] * 12 + [self.access] * 5 + [self.halves, self.order]
            )()

    def part(self, label):
        """Some lanes skip it, or all go round it twice; and then they meet."""
        if self.random.random() < 0.3:
            self.emit(f"mov.b32 rounds, 0; {label}: add.s32 rounds, rounds, 1")
            self.some(6)
            self.emit(f"setp.lt.s32 again, rounds, 2; @again bra {label}")
        else:
            self.emit(f"bra {label}", self.guard())
            self.some(4)
            self.lines.append(f"{label}:")
        self.exchange()
        self.some(6)


def kernel(seed):
    body = Body(seed)
    body.emit(".reg .b64 base, step, lane, thread, odd, mixed, generic")
    body.emit(".reg .b32 shown, rounds; .reg .pred again")
    body.emit("mov.u32 shown, %%tid.x; cvt.u64.u32 thread, shown")
    body.emit("mov.u32 shown, %%laneid; cvt.u64.u32 lane, shown; xor.b64 mixed, lane, 11")
    body.emit("setp.lt.u32 again, shown, 7; selp.b64 odd, 1, 0, again")
    body.emit(
        "cvt.u64.u32 base, %2; cvta.shared.u64 generic, base" if seed % 2 else "mov.b64 generic, %1"
    )
    for size, letter in POOLS.items():
        body.emit(f".reg .{'' if size == 'pred' else 'b'}{size} {letter}<{POOL_SIZE}>")
        for number in range(POOL_SIZE):
            body.fresh(size, f"{letter}{number}")
    for number in range(12):
        body.part(f"part{number}")
    return (
        f'KERNEL(kernel{seed}, "{{\\n"\n'
        + "".join(f'"{line}\\n"\n' for line in body.lines)
        + '"}")\n'
    )


def source(count):
    names = ", ".join(f"kernel{seed}" for seed in range(count))
    return "".join(map(kernel, range(count))) + f"static const std::vector kernels = {{{names}}};\n"
