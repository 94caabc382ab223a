"""Seeded damage, to throw at parsers."""

import copy

_SCRAPS = [
    *(bytes([byte]) for byte in b"[]{}\"',;=.-#\\\n\r\t 09\x00\x1b\xff\xf8"),
    *(
        text.encode()
        for text in ["\ufeff", "♥", "−", "²", "\u2028", "true", "null", "1e999", "nan", '"""', "\\ud800"]
    ),
    b"9" * 5000,
    b"0x" + b"f" * 3900,
    b"[" * 600,
]
ODD_VALUES = [
    None,
    True,
    -1,
    53,
    10**30,
    1.5,
    float("nan"),
    "",
    "x",
    "\ud800",
    "7H",
    [],
    [[]],
    [1],
    {},
    {"": 1},
]


def damaged_bytes(content, rng):
    """One to three cuts, repeats or insertions."""
    for _ in range(rng.integers(1, 4)):
        start = int(rng.integers(len(content) + 1))
        end = start + int(rng.choice([0, 0, 1, 1, 3, 12, 10**6], p=[0.2, 0.2, 0.2, 0.15, 0.1, 0.1, 0.05]))
        middle = [b"", content[start:end] * 2, *[_SCRAPS[rng.integers(len(_SCRAPS))]] * 2][rng.integers(4)]
        content = content[:start] + middle + content[end:]
    return content


def each_part_replaced(value):
    """Copies of a JSON value with one part made odd or left out. Of a list, only its first item."""
    yield from ODD_VALUES
    keys = list(value) if isinstance(value, dict) else [0] if isinstance(value, list) and value else []
    for key in keys:
        without = copy.copy(value)
        del without[key]
        yield without
        for part in each_part_replaced(value[key]):
            changed = copy.copy(value)
            changed[key] = part
            yield changed
