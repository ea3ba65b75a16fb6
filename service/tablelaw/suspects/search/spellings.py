"""Texts that are misspelled or garbled."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import islice

from tablelaw.laws.values.search.spellings import misspellings, variants
from tablelaw.suspects.search.doubts import Doubt, Doubts, likeliest

_LONG_WORDS = re.compile(r"[^\W\d_]{5,}")
_MIN_PHRASES, _MAX_PHRASES, _EVIDENT = 20, 3000, 0.8
_MORE_WORDS = re.compile(r"(,? [^\W\d_]+\.?)+")
_MISDECODED = re.compile(r"[Â-ô][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]")
_UNREADABLE = re.compile(r"[\x00-\x08\x0e-\x1a\x7f-\x9f\ufffd]")


def misdecoded(counts: Mapping[str, int]) -> Doubts:
    """Find UTF-8 that was read as a Western code page, and characters that were lost."""
    doubts: Doubts = {}
    for value in counts:
        if value.isascii() and value.isprintable():
            continue
        if _MISDECODED.search(value) and (right := _decoded(value)):
            doubts[value] = Doubt("garbled text", 0.99, right)
        elif _UNREADABLE.search(value):
            doubts[value] = Doubt("garbled text", 0.95)
    return doubts


def _decoded(value: str) -> str | None:
    try:
        return b"".join(c.encode("latin-1" if c <= "ÿ" else "cp1252") for c in value).decode()
    except UnicodeError:
        return None


def misspelled(counts: Mapping[str, int]) -> Doubts:
    """Find slips in whole values and in their words, and variants in case or spaces."""
    whole: Doubts = {value: Doubt(*slip) for value, slip in misspellings(counts).items()}
    alike: Doubts = {value: Doubt(*slip) for value, slip in variants(counts).items()}
    return likeliest(whole, _misspelled_words(counts)) | alike


def _misspelled_words(counts: Mapping[str, int]) -> Doubts:
    """Find slips in the words that many values share, where the whole values are rare."""
    words = Counter(_LONG_WORDS.findall(" ".join(islice(counts, _MAX_PHRASES))))
    found = misspellings(words, common_from=max(_MIN_PHRASES, len(counts) // 20))
    # Many real words are alike, so only a column that is full of slips is believed.
    slips = {word: doubt for word, doubt in found.items() if doubt.confidence > _EVIDENT}
    doubts: Doubts = {}
    for value in counts if slips else ():
        for word in filter(slips.__contains__, _LONG_WORDS.findall(value)):
            right = value.replace(word, slips[word].expected)
            doubts[value] = Doubt(slips[word].reason, slips[word].confidence, right)
    return doubts


def extends(value: str, other: str) -> bool:
    """Whether one is the other with more words after it."""
    short, long = sorted((value.casefold(), other.casefold()), key=len)
    return (
        len(short) > 2 and long.startswith(short) and bool(_MORE_WORDS.fullmatch(long, len(short)))
    )
