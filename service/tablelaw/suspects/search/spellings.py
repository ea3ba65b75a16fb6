"""Texts that are misspelled or garbled."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import islice

from tablelaw.laws.values.search.spellings import misspellings, variants
from tablelaw.suspects.search.faults import Fault, Faults, likeliest

_LONG_WORDS = re.compile(r"[^\W\d_]{5,}")
_MIN_PHRASES, _MAX_PHRASES, _EVIDENT = 20, 3000, 0.8
_ENDINGS = "dsr"
"""Words that differ only in these are inflections, as "managed" and "managers" are."""
# A list of several things is no longer name for its first.
_MORE_WORDS = re.compile(r"(,(?=[^,]{3,5}$))?( (?!and )[^\W\d_]+\.?)+")
_MISDECODED = re.compile(r"[Â-ô][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]")
_UNREADABLE = re.compile(r"[\x00-\x08\x0e-\x1a\x7f-\x9f\ufffd]")


def misdecoded(counts: Mapping[str, int]) -> Faults:
    """Find UTF-8 that was read as a Western code page, and characters that were lost."""
    faults: Faults = {}
    for value in counts:
        if value.isascii() and value.isprintable():
            continue
        if _MISDECODED.search(value) and (right := _decoded(value)):
            faults[value] = Fault("garbled text", 0.99, right)
        elif _UNREADABLE.search(value):
            faults[value] = Fault("garbled text", 0.95)
    return faults


def _decoded(value: str) -> str | None:
    try:
        return b"".join(c.encode("latin-1" if c <= "ÿ" else "cp1252") for c in value).decode()
    except UnicodeError:
        return None


def misspelled(counts: Mapping[str, int]) -> Faults:
    """Find typos in whole values and in their words, and variants in case or spaces."""
    whole: Faults = {value: Fault(*typo) for value, typo in misspellings(counts).items()}
    alike: Faults = {value: Fault(*typo) for value, typo in variants(counts).items()}
    return likeliest(whole, _misspelled_words(counts)) | alike


def _misspelled_words(counts: Mapping[str, int]) -> Faults:
    """Find typos in the words that many values share, where the whole values are rare."""
    words = Counter(_LONG_WORDS.findall(" ".join(islice(counts, _MAX_PHRASES))))
    found = misspellings(words, common_from=max(_MIN_PHRASES, len(counts) // 20))
    # Many real words are alike, so only a column that is full of typos is believed.
    typos = {
        word: fault
        for word, fault in found.items()
        if fault.confidence > _EVIDENT and word.rstrip(_ENDINGS) != fault.expected.rstrip(_ENDINGS)
    }
    faults: Faults = {}
    for value in counts if typos else ():
        for word in filter(typos.__contains__, _LONG_WORDS.findall(value)):
            right = value.replace(word, typos[word].expected)
            faults[value] = Fault(typos[word].reason, typos[word].confidence, right)
    return faults


def extends(value: str, other: str) -> bool:
    """Whether one is the other with more words after it."""
    short, long = sorted((value.casefold(), other.casefold()), key=len)
    return (
        len(short) > 2 and long.startswith(short) and bool(_MORE_WORDS.fullmatch(long, len(short)))
    )
