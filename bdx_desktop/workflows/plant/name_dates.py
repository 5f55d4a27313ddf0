"""The dates in the names of a route's files and folders."""

import re
from contextlib import suppress
from datetime import datetime

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.readers.run_names import dates_in
from bdx_desktop.workflows.plant.patterns import DATE_MARK

_UNIX_TIME = re.compile(r"(?<!\d)1\d{9}(\d{3})?(?!\d)")
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)([-_.])(\d\d?)\2(19|20)\d\d(?![-_.]\d\d[-_.]\d\d$)")


def dates_of(names: set[str]) -> tuple[dict[str, tuple[datetime | None, str]], set[str]]:
    """Each name's date and the name with a mark in its place; and the names whose date is unclear."""
    lower = {name: "".join(c.lower() if c.isascii() else c for c in name) for name in names}
    found = {}
    for name in names:
        with suppress(ReadError):
            found[name] = dates_in([lower[name]], True)[0]
    unclear = names - found.keys()
    # Dates such as 25-03-2024 settle the order of day and month for the others, if they agree on it.
    written = [match for name in found if found[name][0] and (match := _YEAR_LAST.search(name))]
    orders = {int(m[1]) > 12 for m in written if max(int(m[1]), int(m[3])) > 12}
    example = "01-31-2000" if orders == {False} else "31-01-2000"
    for name in unclear:
        found[name] = dates_in([lower[name], example], False)[0]
    marked = {
        name: (date, _marked(name, lower[name], rest) if date else name)
        for name, (date, rest) in found.items()
    }
    return marked, set() if len(orders) == 1 else unclear


def _marked(name: str, lower: str, rest: str) -> str:
    if rest == lower:
        return _UNIX_TIME.sub(DATE_MARK, name)
    start = next(i for i, (one, other) in enumerate(zip(lower, rest, strict=False)) if one != other)
    return name[:start] + DATE_MARK + name[len(name) - (len(rest) - start - 1) :]
