"""Texts that are misspelled or garbled."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import islice

from rapidfuzz.distance import OSA

from tablelaw.laws.values.search.spellings import misspellings, variants
from tablelaw.suspects.search.faults import LONGEST_TEXT, VARIANT, Fault, Faults, Values, likeliest

_LONG_WORDS = re.compile(r"[^\W\d_]{5,}")
_MIN_PHRASES, _MAX_PHRASES, _EVIDENT = 20, 3000, 0.8
_FAR_COMMONER, _NAMES_PER_NAMESAKE = 10, 500
_SLIP_SHARE = 0.02
_FREE_TEXT_SHARE = 0.1
"""In free text, over this share of the rows have a value that no other row has."""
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
            faults[value] = Fault("garbled text", 0.99, None if "\ufffd" in right else right)
        elif _UNREADABLE.search(value):
            faults[value] = Fault("garbled text", 0.95)
    return faults


def _decoded(value: str) -> str | None:
    try:
        return b"".join(c.encode("latin-1" if c <= "ÿ" else "cp1252") for c in value).decode()
    except UnicodeError:
        return None


def misspelled(counts: Mapping[str, int]) -> Faults:
    """Find typos in whole values and in their words, and variants of whole values."""
    counts = {value: count for value, count in counts.items() if len(value) <= LONGEST_TEXT}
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
        if fault.confidence > _EVIDENT and _stem(word) != _stem(fault.expected)
    }
    faults: Faults = {}
    for value in counts if typos else ():
        for word in filter(typos.__contains__, _LONG_WORDS.findall(value)):
            right = value.replace(word, typos[word].expected)
            faults[value] = Fault(typos[word].reason, typos[word].confidence, right)
    return faults


def _stem(word: str) -> str:
    """A word has a capital where it starts a sentence."""
    return (word[0].lower() + word[1:]).rstrip(_ENDINGS)


def is_free_text(values: Values, faults: Faults) -> bool:
    lone = sum(count == 1 and value not in faults for value, count in values.counts.items())
    return lone > _FREE_TEXT_SHARE * values.filled


def other_names(values: Values, faults: Faults) -> set[str]:
    """Among many names, some resemble another by chance, as Newcastle does New Castle."""
    counts, tidy, short, recurring = values.counts, set(), set(), set()
    for value, fault in faults.items():
        if value and fault.reason == VARIANT and value == " ".join(value.split()):
            tidy |= {value} - {value.upper(), value.lower()}
            if _recurs_as_a_name(value, fault.expected or "", counts):
                recurring.add(value)
        elif value and fault.reason == "misspelling" and (right := fault.expected):
            rare = counts.get(right, 0) < _FAR_COMMONER * counts[value]
            if rare and OSA.normalized_similarity(value, right) < _EVIDENT:
                short.add(value)
    chance = len(counts) / _NAMES_PER_NAMESAKE
    namesakes = (each for each in (tidy, recurring) if len(each) < chance)
    return set().union(*namesakes, short if is_free_text(values, faults) else ())


def _recurs_as_a_name(value: str, usual: str, counts: Mapping[str, int]) -> bool:
    """A namesake is spelled its own way in all its rows, whereas a slip seldom recurs."""
    same_case = (value.isupper(), value.islower()) == (usual.isupper(), usual.islower())
    recurs = counts.get(value, 0) > max(1, _SLIP_SHARE * counts.get(usual, 0))
    return same_case and recurs and value.casefold() != usual.casefold()


def cased_codes(values: Values, faults: Faults) -> set[str]:
    """Where short codes come in both cases, as symbols do, "h" is another code than "H"."""
    codes = {value for value in values.counts if len(value) < 3 and value.isalpha()}
    cases = Counter(code.isupper() for code in codes if code not in faults)
    if min(cases[True], cases[False]) < 2:
        return set()
    return {code for code in codes if code in faults and faults[code].reason == VARIANT}


def extends(value: str, other: str) -> bool:
    """Whether one is the other with more words after it."""
    short, long = sorted((value.casefold(), other.casefold()), key=len)
    return (
        len(short) > 2 and long.startswith(short) and bool(_MORE_WORDS.fullmatch(long, len(short)))
    )
