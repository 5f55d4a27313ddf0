"""Numbers typed into a field."""

from __future__ import annotations

from collections.abc import Mapping

from bdx_desktop.domain.errors import SettingError
from bdx_desktop.readers.numbers import parse_number


def typed_number(text: str, suffixes: Mapping[str, float] | None = None, decimal: str | None = None) -> float:
    """`suffixes` are lower-case units that may follow, with their factors, such as `{"khz": 1000}`."""
    text, factor = text.strip(), 1.0
    for suffix, multiple in (suffixes or {}).items():
        if text.lower().endswith(suffix):
            text, factor = text[: -len(suffix)], multiple
            break
    try:
        return parse_number(text, decimal) * factor
    except ValueError as error:
        raise SettingError(f"{error}.") from error


def typed_small_number(text: str) -> float:
    """A diameter, order or limit. None reaches a thousand, so either mark is a decimal mark."""
    return typed_number(text.replace(",", "."), decimal=".")
