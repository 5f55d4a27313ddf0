"""The bearing table: the bundled rows, and those that the user has added."""

import csv
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.errors import ReadError, SettingError
from bdx_desktop.domain.saving import replacing
from bdx_desktop.locations import user_dir
from bdx_desktop.readers.bearing_list import (
    SAVED_COLUMNS,
    bundled_bearings,
    read_bearing_list,
    read_saved_bearings,
)
from bdx_desktop.readers.numbers import parse_number

# Seals, shields and clearance leave a bearing's inner geometry alone.
_SEAL_SUFFIX = re.compile(
    r"(?<=\d)[-/ ]*(2?RS[HLR1]?|2?RZ|2Z|ZZ?|DDU|LL[BU])?([-/ ]*C[2-5])?$", re.IGNORECASE
)


def search_bearings(text: str = "") -> list[Bearing]:
    """The bearings whose designation, maker or type hold every word of `text`, the user's own first."""
    words = [_key(word) for word in text.split()]
    return [
        bearing
        for bearing in _table()
        if all(word in _key(f"{bearing.designation}{bearing.maker}{bearing.kind}") for word in words)
    ]


def find_bearing(designation: str) -> Bearing:
    """The row for `6205`, `6205-2RS` or `NSK 6205`. With no maker: the user's own, else the first."""
    table = _table()
    plain = _key(_SEAL_SUFFIX.sub("", designation.strip()))
    for wanted in (_key(designation), plain):
        matches = [bearing for bearing in table if wanted and wanted in _spellings(bearing)]
        if matches:
            as_written = [b for b in matches if wanted != plain and _key(b.designation) == wanted]
            return (as_written or matches)[0]
    similar = ", ".join(bearing.name for bearing in search_bearings(designation)[:6])
    raise SettingError(
        f"The bearing table has no “{designation}”. "
        + (
            f"Did you mean: {similar}?"
            if similar
            else "Give its fault orders or geometry, or add it to the table."
        ),
        "bearing",
    )


def import_bearings(csv_path: Path | str) -> list[Bearing]:
    """Add a list's bearings to the user's table. One bad row adds nothing."""
    bearings = read_bearing_list(Path(csv_path))
    _save(bearings)
    return bearings


def save_bearing(bearing: Bearing) -> None:
    """Add a bearing to the user's table, in place of any with the same designation and maker."""
    if not _key(bearing.designation):
        raise SettingError("Give the bearing a designation, so that it can be found again.", "bearing")
    _save([bearing])


def parse_orders(text: str) -> Bearing:
    """BPFO, BPFI, BSF and FTF, as `3.58,5.42,2.36,0.40` or, with decimal commas, `3,58; 5,42; 2,36; 0,40`."""
    for separator in (r"\s*;\s*|,?\s+", r"[\s,;]+"):
        parts = re.split(separator, text.strip(" ,;"))
        if len(parts) == 4:
            try:
                bpfo, bpfi, bsf, ftf = (parse_number(part.replace(",", "."), ".") for part in parts)
            except ValueError:
                continue
            return Bearing(bpfo, bpfi, bsf, ftf)
    raise SettingError(
        f"“{text}” is not four orders. Give BPFO,BPFI,BSF,FTF, such as 3.585,5.415,2.357,0.398.", "bearing"
    )


@lru_cache(maxsize=2**16)
def _key(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def _spellings(bearing: Bearing) -> set[str]:
    written = {bearing.designation, *bearing.designation.split("/")}
    names = {_key(form) for name in written for form in (name, _SEAL_SUFFIX.sub("", name))}
    maker = _key(bearing.maker)
    return {spelling for name in names for spelling in (name, maker + name, name + maker)}


def _user_file() -> Path:
    return user_dir() / "bearings.csv"


def _user_bearings() -> tuple[Bearing, ...]:
    """A damaged table is an error: passing over it could put a bundled row in place of the user's own."""
    try:
        return read_saved_bearings(_user_file())
    except (FileNotFoundError, NotADirectoryError):
        return ()
    except (ReadError, OSError) as error:
        raise ReadError(
            f"Your bearing table cannot be used: mend or remove {_user_file()}. {error}"
        ) from error


def _table() -> list[Bearing]:
    return _distinct([*_user_bearings(), *bundled_bearings()])


def _distinct(bearings: Iterable[Bearing]) -> list[Bearing]:
    first: dict[tuple[str, str], Bearing] = {}
    for bearing in bearings:
        first.setdefault((_key(bearing.designation), _key(bearing.maker)), bearing)
    return list(first.values())


def _save(added: list[Bearing]) -> None:
    bearings = _distinct([*added, *_user_bearings()])
    with replacing(_user_file()) as scratch:
        scratch.parent.mkdir(parents=True, exist_ok=True)
        with scratch.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(SAVED_COLUMNS)
            writer.writerows([b.designation, b.maker, b.kind, *b.orders, b.source] for b in bearings)
