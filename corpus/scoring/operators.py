"""Mutants of a C or CUDA source: each is one small change, made by a rule that knows no kernel.

The rules rely on clang-format, which puts spaces around a comparison but not in a template."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

SYNC = r"dc_barrier|__syncthreads|__syncwarp|__threadfence|await|meet"

# Each kind of change, with its patterns and what replaces them.
RULES: dict[str, list[tuple[str, str]]] = {
    "comparison": [
        (r"(?<= )([<>])(?= )", r"\1="),
        (r"(?<= )([<>])=(?= )", r"\1"),
        (r"(?<= )==(?= )", "!="),
        (r"(?<= )!=(?= )", "=="),
    ],
    "bound": [
        (r" [+-] 1\b(?!\.)", ""),
        (r"(?<=for \()(\w+ \w+ = [^;,]+)(?=[;,])", r"\1 + 1"),
        (r"(?<=; )(\w+ < [^;&|]+)(?=;)", r"\1 - 1"),
        (r"(FOR_EACH_\w+ \(\w+, .*)\)(?=( \{)?\n)", r"\1 - 1)"),
    ],
    "identity": [
        (r"\b(\w+(->|\.))?r(\.|->)(start|empty)\b(?! =)", "0"),
        (r"-0\.0\b", "0.0"),
        (r"\bINFINITY\b", "FLT_MAX"),
        (r"Limits::infinity\b", "Limits::max"),
        (r"Limits::lowest\b", "Limits::min"),
        (r"(?m)(^ +(?! |for )[^=;\n]+ = )0;", r"\g<1>1;"),
    ],
    "barrier": [(rf"(?<= )({SYNC})\([^;]*\);", ";")],
    # plain.h has these without their atomicity.
    "atomic": [
        (r"\b(dc_atomic_(add_i64|cas)|atomic(Add|Min|Max|And|Or|Xor|CAS))\(", r"plain_\1("),
        (r"\bworker->context->add\(", "plain_add("),
    ],
    "narrowing": [
        (r"\bint64_t(?= \w+ =)", "int16_t"),
        (r"\buint64_t(?= \w+ =)", "uint32_t"),
        (r"\b(double|real|T)(?= \w+ =)", "float"),
        (r"\b(R::)?Partial(?= \w+ =)", r"\1Value"),
    ],
}

PROSE = re.compile(r'/\*.*?\*/|"(\\.|[^"\\])*"|^#(.*?\\\n)*?[^\\\n]*$', re.S | re.M)
# A definition starts at the margin, and ends at the next brace there.
DEFINITION = re.compile(
    r"^(?!namespace|enum|typedef|const dc_kernel)\w[^;{}]*\{\n.*?^\}", re.S | re.M
)
NAME = re.compile(r"(?:struct|TYPED\(|ENTRY\() ?(\w+)|(\w+)\(")


@dataclass(frozen=True)
class Mutant:
    id: str  # stays the same while its line does
    source: str
    function: str
    line: int
    kind: str
    change: str
    text: str  # of the whole source


def mutants_of(source: str, text: str) -> Iterator[Mutant]:
    code = PROSE.sub(lambda prose: re.sub(r"[^\n]", "\0", prose[0]), text)
    seen: Counter[str] = Counter()
    for definition in DEFINITION.finditer(code):
        name = NAME.search(definition[0])
        function = name[1] or name[2] if name else ""
        for kind, rules in RULES.items():
            for pattern, replacement in rules:
                for match in re.compile(pattern).finditer(code, *definition.span()):
                    if "\0" in match[0]:
                        continue
                    before = text[: match.start()] + match.expand(replacement)
                    after = text[match.end() :]
                    change = (before.rpartition("\n")[2] + after.partition("\n")[0]).strip()
                    key = f"{source} {function} {match[0]} {change}"
                    seen[key] += 1
                    digest = hashlib.sha256(f"{key} {seen[key]}".encode()).hexdigest()[:8]
                    shown = f"without {match[0]}" if change == ";" else change
                    line = before.count("\n") + 1
                    yield Mutant(digest, source, function, line, kind, shown, before + after)
