"""Tells whether a key's values would identify a person, or open an account."""

import re
from collections.abc import Sequence

_BY_VALUE = re.compile(
    r"""\S+@\S+
    | \+\d[\d ()./-]{6,20}                          # An international phone number.
    | (1[ .-])?\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}      # A North American one.
    | \(?0\d{1,4}\)?[ /-]?\d{3,4}[ -]?\d{3,5}       # One with a trunk prefix.
    | 0\d([ .]\d\d){4}
    | \d{3}-\d\d-\d{4}                              # A social security number.
    | [A-Z]{2}\d\d([ ]?[A-Z\d]){11,30}              # An IBAN.
    | \d{4}([ -]\d{4}){3}                           # A card number in groups.
    """,
    re.VERBOSE,
)
# Digits alone cannot tell a phone number from an order's, nor letters a login from a code.
_NAMES_A_NUMBER = re.compile(
    r"phone|mobile|msisdn|account|acct|iban|card|passport|licen[cs]e|social|national|tax"
    r"|(?<![a-z])(tel|cell|fax|pan|cc|ssn|sin|nin|tin|nhs|mrn)(?![a-z])"
)
_NAMES_A_TEXT = re.compile(r"mail|login|user_?name|(first|last|full|sur)_?name")
_NAMES_A_SECRET = re.compile(r"passw|secret|token|session|(api|access|private)_?key")
_LONG_NUMBER = re.compile(r"(?=.{6,31}$)(\D*\d){6}.*")


def looks_personal(column: str, texts: Sequence[str]) -> bool:
    """Judge a column by some of its values, and by its name where they cannot tell."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", column).lower()
    named_number, named_secret = _NAMES_A_NUMBER.search(name), _NAMES_A_SECRET.search(name)
    named_text = named_secret or _NAMES_A_TEXT.search(name)

    def is_personal(text: str) -> bool:
        return bool(
            _BY_VALUE.fullmatch(text)
            or _is_card_number(text)
            or ((named_number or named_secret) and _LONG_NUMBER.fullmatch(text))
            or (named_text and not text.isdigit())
        )

    # One in ten long numbers has a card's check digit by chance.
    return 3 * sum(is_personal(text.strip()) for text in texts) > len(texts)


def _is_card_number(text: str) -> bool:
    """Luhn's check, of 13 to 19 digits."""
    if not re.fullmatch(r"[0-9]{13,19}", text):
        return False
    digits = (int(digit) * (1 + at % 2) for at, digit in enumerate(reversed(text)))
    return sum(digit // 10 + digit % 10 for digit in digits) % 10 == 0
