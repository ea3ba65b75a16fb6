"""Finds the one shape that a column's texts have. It names no letter or digit of any value."""

import re
import string
from collections import Counter
from collections.abc import Sequence

_SHAPES = str.maketrans(
    string.digits + string.ascii_uppercase + string.ascii_lowercase, "9" * 10 + "A" * 26 + "a" * 26
)
_CLASSES = {"9": "0-9", "A": "A-Z", "a": "a-z"}
# The first keeps digits and letters apart, and the second lets them mix, as in a UUID.
_RUNS = (re.compile("9+|A+|a+"), re.compile("[9Aa]+"))
_SIGNS = re.compile("[ -~]*")
_MAX_RUNS, _MAX_LENGTH = 8, 64
_EMAIL = r"[^@ ]+@[^@ ]+\.[^@ ]+"


def find_pattern(texts: Sequence[str], error: float) -> str | None:
    """Return a regular expression that all but this share of the texts match."""
    shapes, least = Counter(text.translate(_SHAPES) for text in texts), (1 - error) * len(texts)
    short = {shape: count for shape, count in shapes.items() if len(shape) <= _MAX_LENGTH}
    if sum(count for shape, count in shapes.items() if re.fullmatch(_EMAIL, shape)) >= least:
        return _EMAIL
    for runs in _RUNS:
        layouts = Counter[tuple[str, ...]]()
        for shape, count in short.items():
            layouts[tuple(runs.split(shape))] += count
        for signs, count in layouts.most_common(1):
            if (
                count >= least
                and 1 < len(signs) <= _MAX_RUNS + 1
                and _SIGNS.fullmatch("".join(signs))
            ):
                alike = {s: n for s, n in short.items() if tuple(runs.split(s)) == signs}
                if pattern := _pattern(alike, runs, signs, count - least):
                    return pattern
    return None


def _pattern(
    shapes: dict[str, int], runs: re.Pattern[str], signs: Sequence[str], spare: float
) -> str | None:
    """`spare` is how many of these texts may still be left out."""
    parts, split = [], [(runs.findall(shape), count) for shape, count in shapes.items()]
    for at in range(len(signs) - 1):
        lengths, kinds = Counter[int](), Counter[str]()
        for pieces, count in split:
            lengths[len(pieces[at])] += count
            kinds.update(dict.fromkeys(pieces[at], count))
        [(length, count)] = lengths.most_common(1)
        used = [kind for kind in _CLASSES if kinds[kind] > spare]
        fixed = lengths.total() - count <= spare
        # Words of any length are prose, not a code.
        if not used or (not fixed and used != ["9"]):
            return None
        # A letter that seldom stands among digits is a typo, which the pattern must not allow.
        if min(kinds[kind] for kind in used) < lengths.total() / 10:
            return None
        repeat = "+" if not fixed else f"{{{length}}}" * (length > 1)
        parts.append(f"[{''.join(map(_CLASSES.__getitem__, used))}]{repeat}")
    escaped = (re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", sign) for sign in signs)
    return "".join(sign + part for sign, part in zip(escaped, [*parts, ""], strict=True))
