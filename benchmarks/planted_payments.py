"""Plants double payments in a ledger of party, day, document and amount."""

import random
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

Payment = dict[str, Any]
_AGES_DAYS = (0, 1, 3, 7, 14, 30, 45, 60, 90, 150)


def _swapped(text: str, draw: random.Random) -> str:
    places = [at for at in range(len(text) - 1) if text[at] != text[at + 1]] or [0]
    at = draw.choice(places)
    return text[:at] + text[at : at + 2][::-1] + text[at + 2 :]


def _replaced(text: str, draw: random.Random) -> str:
    at = draw.randrange(len(text))
    return text[:at] + draw.choice("0123456789".replace(text[at], "")) + text[at + 1 :]


def _inserted(text: str, characters: str, draw: random.Random) -> str:
    at = draw.randrange(1, max(len(text), 2))
    return text[:at] + draw.choice(characters) + text[at:]


def _dropped(text: str, draw: random.Random) -> str:
    at = draw.randrange(len(text))
    return text[:at] + text[at + 1 :]


CHANGES: dict[str, Callable[[str, random.Random], str]] = {
    "padded": lambda text, draw: "0" * draw.randint(1, 3) + text,
    "prefixed": lambda text, draw: draw.choice(["INV", "INV-", "#", "No. "]) + text,
    "suffixed": lambda text, draw: text + draw.choice(["A", "-1", " COPY", "."]),
    "punctuated": lambda text, draw: _inserted(text, "-/ .", draw),
    "swapped": _swapped,
    "replaced": _replaced,
    "dropped": _dropped,
    "other party": lambda text, _draw: text,
}


def planted(
    payments: Sequence[Payment], count: int, seed: int, same_day: bool = True
) -> list[tuple[str, int, Payment]]:
    """Return each copy with its kind and its original's place. Any payment may be copied."""
    draw = random.Random(seed)
    places = [at for at, each in enumerate(payments) if each["amount"] > 0]
    copies = []
    for number, place in enumerate(draw.sample(places, count)):
        kind, copy = list(CHANGES)[number % len(CHANGES)], dict(payments[place])
        copy["document"] = CHANGES[kind](copy["document"], draw)
        copy["day"] += timedelta(days=draw.choice(_AGES_DAYS[not same_day :]))
        while kind == "other party" and copy["party"] == payments[place]["party"]:
            copy["party"] = draw.choice(payments)["party"]
        copies.append((kind, place, copy))
    return copies
