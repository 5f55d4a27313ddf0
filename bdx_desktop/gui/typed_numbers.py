"""Numbers typed into a field."""

from __future__ import annotations

from collections.abc import Mapping

from bdx_desktop.domain.errors import SettingError
from bdx_desktop.readers.numbers import parse_number

# Far beyond any real setting, and far from where arithmetic overflows.
_LARGEST = 1e12
RATE_SUFFIXES = {"khz": 1e3, "k": 1e3, "hz": 1.0}


def typed_number(text: str, suffixes: Mapping[str, float] | None = None, decimal: str | None = None) -> float:
    """`suffixes` are lower-case units that may follow, with their factors, such as `{"khz": 1000}`."""
    text, factor = text.strip(), 1.0
    for suffix, multiple in (suffixes or {}).items():
        if text.lower().endswith(suffix):
            text, factor = text[: -len(suffix)], multiple
            break
    try:
        number = parse_number(text, decimal) * factor
    except ValueError as error:
        raise SettingError(f"{error}.") from error
    if number and not 1 / _LARGEST <= abs(number) <= _LARGEST:
        raise SettingError(f"{number:.3g} is too {'large' if abs(number) > 1 else 'small'} for any setting.")
    return number


def optional_number(text: str, suffixes: Mapping[str, float] | None = None) -> float | None:
    return typed_number(text, suffixes) if text.strip() else None


def typed_small_number(text: str) -> float:
    """A diameter, order or limit. None reaches a thousand, so either mark is a decimal mark."""
    return typed_number(text.replace(",", "."), decimal=".")
