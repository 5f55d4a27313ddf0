"""The words and units in a heading or variable name."""

import re
import unicodedata
from functools import lru_cache

from bdx_desktop.domain.units import known_unit

_SECONDS = {
    1.0: "s sec secs second seconds sek sekunde sekunden seconde secondes seg segundos с сек 秒",
    1e-3: "ms msec msecs millis milli millisec millisecond milliseconds millisekunden мс",
    1e-6: "us μs usec μsec micros micro microsec microsecond microseconds мкс",
    1e-9: "ns nsec nanos nanosecond nanoseconds",
    60.0: "min mins minute minutes",
    3600.0: "h hr hrs hour hours",
    86400.0: "day days",
}
_HERTZ = {
    1.0: "hz hertz sps s/s sa/s samples/s samples/sec samples/second 1/s гц",
    1e3: "khz ksps ks/s ksa/s k кгц",
    1e6: "mhz msps ms/s msa/s",
    1e9: "ghz gs/s gsa/s",
}
_RPM = {1.0: "rpm r/min 1/min u/min min-1 min^-1 rev/min tr/min cpm об/мин", 60.0: "hz rps rev/s 1/s"}
_OTHER_UNITS = frozenset(
    "pa kpa mpa bar psi n kn newton newtons lbf nm m mm um μm mil mils micron microns a ma db °c degc °f "  # noqa: SIM905
    "deg ° rad rad/s deg/s °/s % eu um/s μm/s cm/s cm/s2 ft/s2 ug μg gal order orders".split()
)
_SUFFIX_UNITS = {
    **dict.fromkeys(("m_s2", "m_s_2", "ms2", "mps2", "mss", "m_per_s2"), "m/s^2"),
    **dict.fromkeys(("mm_s2", "mmps2"), "mm/s^2"),
    **dict.fromkeys(("mm_s", "mms", "mmps", "mm_per_s"), "mm/s"),
    **dict.fromkeys(("in_s", "ips"), "in/s"),
    **dict.fromkeys(("volt", "volts"), "V"),
    "m_s": "m/s",
    "mv": "mV",
    "mg": "mg",
    "counts": "counts",
}
_BRACKETED = re.compile(r"[(\[{<]\s*((?:[^()\[\]{}<>]|\([^()]*\))+?)\s*[)\]}>]")


def _table(spellings: dict[float, str]) -> dict[str, float]:
    return {word: factor for factor, text in spellings.items() for word in text.split()}


SECONDS_PER, HERTZ_PER, RPM_PER = _table(_SECONDS), _table(_HERTZ), _table(_RPM)


def unit_key(text: str) -> str:
    """A unit as the tables above spell it."""
    return unicodedata.normalize("NFKC", text).casefold().replace(" ", "").strip("()[]{}<>.\"'")


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """`SampleRate_Hz2` gives sample, rate, hz, 2. Accents are dropped."""
    name = re.sub(r"(?<![a-z])([kMG])Hz|mV", lambda unit: f" {unit[0].lower()} ", name)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    plain = "".join(c for c in unicodedata.normalize("NFKD", spaced) if not unicodedata.combining(c))
    return tuple(re.findall(r"[^\W\d_]+|\d+", plain.casefold()))


def vibration_unit(text: str) -> str | None:
    """The product's spelling of a unit that may be bracketed or qualified, as `[g pk]` is."""
    plain = unit_key(text).replace("−", "-").replace("·", "").replace("*s", "s")
    plain = plain.replace("мм/с", "mm/s").replace("м/с", "m/s")
    return known_unit(text) or known_unit(re.sub(r"[-_,]?(pk|peak)$|(?<=^g)-s$", "", plain))


def is_unit(text: str) -> bool:
    key = unit_key(text)
    tables = (SECONDS_PER, HERTZ_PER, RPM_PER, _OTHER_UNITS)
    return bool(vibration_unit(text)) or any(key in table for table in tables) or key.endswith("/hz")


@lru_cache(maxsize=4096)
def heading_unit(heading: str) -> str:
    """The unit in `Acc (g)`, `Acc [m/s²]`, `Time / ms`, `Zeit in s` or `acc_mps2`; else ""."""
    for bracketed in reversed(_BRACKETED.findall(heading)):
        if is_unit(bracketed):
            return str(bracketed)
    for mark in re.finditer(r"\s+in\s+|\s*[/,]\s*|[\s_]+", heading):
        tail = heading[mark.end() :]
        if spelled := _SUFFIX_UNITS.get(tail.lower()):
            return spelled
        # After a mere space or underscore, V is as likely "vertical", and A or G a sensor's letter.
        marked = bool(mark[0].strip(" _"))
        if is_unit(tail) and (marked or len(tail) > 1 or tail in "gs"):
            return tail
    return heading if (len(heading) > 1 and vibration_unit(heading)) or heading == "g" else ""
