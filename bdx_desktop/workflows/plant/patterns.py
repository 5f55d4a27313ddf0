"""Name patterns, such as `{machine}/{point}_{date}`, which say where a route's files belong."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from bdx_desktop.domain.errors import SettingError

DATE_MARK = "\0"
FIELDS = ("area", "machine", "point", "date", "rpm", "load", "n")
_MOST_CHARACTERS = 200
_MOST_GAPS = 7
_MOST_READINGS = 500
_TOKEN = re.compile(r"(\{[^{}]*\}|\*)")
_DATE_AND_JOINTS = re.compile(rf"([-_. ]*){DATE_MARK}[-_. ]*")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_SUFFIX = re.compile(r"\.(\*|[A-Za-z][A-Za-z0-9]{1,3})$")

Fields = dict[str, str]


def _without_dates(path: str) -> str:
    """Takes out each `DATE_MARK`, and any folder that was nothing else, so a date may stand anywhere."""

    def joint(match: re.Match[str]) -> str:
        return match[1] if match.start() > 0 and match.end() < len(match.string) else ""

    parts = (_DATE_AND_JOINTS.sub(joint, part) for part in path.split("/"))
    *folders, name = parts
    return "/".join([*filter(None, folders), name])


@dataclass(frozen=True)
class Pattern:
    """Matches the end of a path, without its suffix."""

    text: str
    tokens: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Pattern:
        plain = _SUFFIX.sub("", text.strip().replace("\\", "/").lstrip("/")).lower()
        tokens = tuple(filter(None, _TOKEN.split(_without_dates(plain.replace("{date}", DATE_MARK)))))
        gaps = [token for token in tokens if _TOKEN.fullmatch(token)]
        known = ", ".join(f"{{{name}}}" for name in FIELDS)
        if unknown := [gap for gap in gaps if gap != "*" and gap[1:-1] not in FIELDS]:
            raise SettingError(f"The pattern has no field {unknown[0]}. Use {known}, and * for anything.")
        if "{machine}" not in gaps:
            raise SettingError("The pattern needs {machine}, as in {machine}/{point}_{date}.")
        if len(text) > _MOST_CHARACTERS or len(gaps) > _MOST_GAPS:
            raise SettingError(
                f"A pattern takes up to {_MOST_GAPS} fields and {_MOST_CHARACTERS} characters."
            )
        if any(one in gaps and other in gaps for one, other in pairwise(tokens)):
            raise SettingError("Put what separates them, such as _ or /, between the pattern's fields.")
        return cls(text.strip(), tokens)

    def readings(self, path: str) -> list[Fields]:
        """The ways in which a path with its dates marked fits. A name with a separator fits in several."""
        depth = 1 + sum(token.count("/") for token in self.tokens)
        # A * may stand for the date, and then the date must stay in.
        for form in (path, _without_dates(path)):
            if found := list(
                islice(_readings(self.tokens, "/".join(form.split("/")[-depth:])), _MOST_READINGS)
            ):
                return found
        return []


def _readings(tokens: tuple[str, ...], text: str) -> Iterator[Fields]:
    if not tokens:
        if not text:
            yield {}
        return
    token, rest = tokens[0], tokens[1:]
    if not _TOKEN.fullmatch(token):
        if text[: len(token)].lower() == token:
            yield from _readings(rest, text[len(token) :])
        return
    name, room = token.strip("{}"), len(text.partition("/")[0])
    for end in range(int(token != "*"), room + 1):
        value = text[:end]
        if name != "*" and DATE_MARK in value:
            return
        if name in ("rpm", "load", "n") and not _NUMBER.fullmatch(value):
            continue
        for fields in _readings(rest, text[end:]):
            yield fields if name in ("*", "n") else {name: value, **fields}
            if not fields:
                break
