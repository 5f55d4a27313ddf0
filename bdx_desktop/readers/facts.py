"""Finds a channel's settings among a file's variables, attributes and preamble."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np

from bdx_desktop.domain.units import RAW_UNITS, STANDARD_GRAVITY, scale_of
from bdx_desktop.readers.content import Fact, Scope, Series
from bdx_desktop.readers.dates import as_datetime, readings
from bdx_desktop.readers.headings import (
    HERTZ_PER,
    RPM_PER,
    SECONDS_PER,
    heading_unit,
    is_unit,
    unit_key,
    vibration_unit,
    words,
)
from bdx_desktop.readers.numbers import is_number, parse_number
from bdx_desktop.readers.timebase import Timebase, rate_from_step

# Each pattern matches neighbouring words of a name, run together. The other words say what it is about.
_RATE = (
    r"(sample|sampling|samp|smp|scan|acquisition|acq|outputdata|data)(rate|frequency|freq)|samplespersec(ond)?"
    r"|sampledat|fs|sr|fsamp(le)?|srate|sfreq|odr|abtast(rate|frequenz)|samplefrequentie"
    r"|frequencedechantillonnage|frecuenciademuestreo|frequenzadicampionamento|частотадискретизации|采样(频)?率"
)
_STEP = (
    r"(sample|sampling|time|t|x)(interval|period|step|increment|incr?|delta)|delta(t|x|time)|dt|δt|wfincrement"
    r"|abtast(intervall|zeit)|zeitschritt"
)
_SPEED = (
    r"rpm|drehzahl|(shaft|rotation(al)?|rotating|running|motor|rotor|spindle)(speed|rate|freq(uency)?)|speed"
    r"|vitesse(derotation)?|velocidad(degiro|derotacion)?|velocita(dirotazione)?|toerental"
    r"|частотавращения|обороты|转速"
)
_UNIT = r"(y|vertical|engineering|physical)?units?(string|label|description)?|einheit|unite|eu"
_AXIS_UNIT = r"(wf)?(x|xaxis|h|horz|horizontal|time|abscissa)(units?(string|label)?|dimension)|wfxname"
_START = r"(wf)?start(time|date|ed)|recorded(at|on)?|(date)?time(stamp)?|date|datum|uhrzeit"
_FILLER = frozenset(
    "header info meta metadata settings config params parameters properties attrs file in of the per ni "  # noqa: SIM905
    "hz khz s ms us sec rpm".split()
)
_NOT_THE_CHANNEL = frozenset(
    "max maximum min minimum original orig limit range tach tacho temperature video gps fft psd spectrum "  # noqa: SIM905
    "wind vehicle belt baud logging snapshot trend ratio".split()
)
# Their formats define these in seconds.
_STEPS_IN_SECONDS = ("wf_increment", "Delta_X", "Tinterval", "increment")
# A header gives a step to about six figures.
_STEP_DOUBT = 1e-5
_QUANTITY = re.compile(r"\s*([-+]?[\d.,'’ \u00a0]*\d(?:[eE][-+]?\d+)?)\s*(\D.*)?")


@dataclass(frozen=True)
class Finding:
    value: Any
    where: str


@dataclass(frozen=True)
class _Claim:
    finding: Finding
    scope: Scope
    other_words: frozenset[str]
    strength: int

    def about(self, shared_scopes: int = 0) -> frozenset[str]:
        return self.other_words | (path_words(self.scope[shared_scopes:]) - _FILLER)


@dataclass(frozen=True)
class _Rule:
    """`alone` rules match only a whole name, since their word is too common to trust in a longer one."""

    setting: str
    pattern: str
    interpret: Callable[[Fact], Any]
    strength: int = 1
    alone: bool = False


def _quantity(fact: Fact, units: Iterable[str]) -> tuple[float, str]:
    """The fact's number (NaN if it has none), and its unit from the value or else the name."""
    value, unit = fact.value, fact.unit
    if isinstance(value, str):
        match = _QUANTITY.fullmatch(value)
        try:
            value, unit = (parse_number(match[1]), match[2] or unit) if match else (math.nan, "")
        except ValueError:
            value = math.nan
    last_word = (words(fact.name) or ("",))[-1]
    return value, unit_key(unit or heading_unit(fact.name) or (last_word if last_word in units else ""))


def _rate_hz(fact: Fact) -> float | None:
    value, unit = _quantity(fact, HERTZ_PER)
    if unit in SECONDS_PER and unit != "s":
        return _step_as_rate_hz(fact)
    rate_hz = value * HERTZ_PER.get("hz" if unit in ("", "s") and not fact.unit else unit, math.nan)
    return float(f"{rate_hz:.10g}") if 1e-6 < rate_hz < 1e10 else None


def _fast_rate_hz(fact: Fact) -> float | None:
    """A bare "rate" below this may as well be the shaft's."""
    rate_hz = _rate_hz(fact)
    return rate_hz if rate_hz and rate_hz >= 500 else None


def _step_as_rate_hz(fact: Fact) -> float | None:
    value, unit = _quantity(fact, SECONDS_PER)
    in_seconds = 1e-10 < value < 1 and (
        fact.name in _STEPS_IN_SECONDS or not Timebase(value, _STEP_DOUBT).rival_to_seconds()
    )
    step_s = value * SECONDS_PER.get(unit or ("s" if in_seconds else ""), math.nan)
    return rate_from_step(step_s) if 1e-10 < step_s < 1e6 else None


def _shaft_rpm(fact: Fact) -> float | None:
    value, unit = _quantity(fact, RPM_PER)
    name = words(fact.name)
    # With no unit, 30 may be revolutions a second or a minute; 200 or more can only be the latter.
    if not unit and ("rpm" in name or (value >= 200 and not {"freq", "frequency"} & {*name})):
        unit = "rpm"
    rpm = value * RPM_PER.get(unit, math.nan)
    return rpm if 0 <= rpm < 1e6 else None


def _sensitivity(fact: Fact) -> tuple[float, str] | None:
    """So many of a raw unit per g."""
    value, _ = _quantity(fact, ())
    written = f"{fact.name} {fact.value} {fact.unit}".replace("_per_", "/").replace("_", " ")
    match = re.search(
        r"(?<![a-z])(mv|v|counts?|lsb)\s*(?:/|per | )\s*\(?(m?g\b|m/s\S*|ms\S*2)", written, re.I
    )
    scale = scale_of(vibration_unit(match[2])) if match else None
    if not match or not scale or not 1e-9 < value < 1e9:
        return None
    return value * STANDARD_GRAVITY / scale.to_si, vibration_unit(match[1]) or ""


def _text(fact: Fact) -> str | None:
    return (fact.value.strip() or None) if isinstance(fact.value, str) else None


def _unit_text(fact: Fact) -> str | None:
    """`g`, or the `g` of `Acceleration (g)`."""
    text = _text(fact)
    return None if not text or is_number(text) else text if is_unit(text) else heading_unit(text) or text


def _moment(fact: Fact) -> np.generic | None:
    """A date, or a clock time alone."""
    possible = readings([fact.value]) if isinstance(fact.value, str) else []
    return possible[0][0] if len(possible) == 1 and not np.isnat(possible[0][0]) else None


_RULES = (
    _Rule("sample_rate_hz", _RATE, _rate_hz, strength=3),
    _Rule("sample_rate_hz", _STEP, _step_as_rate_hz, strength=2),
    _Rule("sample_rate_hz", "increment|interval|ts|sampletime|samplingtime", _step_as_rate_hz, alone=True),
    _Rule("sample_rate_hz", "rate|sampling", _fast_rate_hz, alone=True),
    _Rule("shaft_rpm", _SPEED, _shaft_rpm),
    _Rule("sensitivity", "sensitivity|sens|empfindlichkeit", _sensitivity),
    _Rule("axis_unit", _AXIS_UNIT, _unit_text),
    _Rule("axis_unit", "domain", _text, alone=True),
    _Rule("unit", _UNIT, _unit_text),
    _Rule("recorded_at", _START, _moment, alone=True),
)


@lru_cache(maxsize=4096)
def _match(name: str) -> tuple[_Rule, frozenset[str]] | None:
    """The rule for a name, and the name's other words."""
    parts = words(name)[-8:]
    spans = sorted(
        ((start, end) for start in range(len(parts)) for end in range(start + 1, len(parts) + 1)),
        key=lambda span: span[0] - span[1],
    )
    for rule in _RULES:
        for start, end in spans:
            if re.fullmatch(rule.pattern, "".join(parts[start:end])):
                others = frozenset(parts[:start] + parts[end:]) - _FILLER
                if not (rule.alone and others):
                    return rule, others
    return None


def setting_named(name: str) -> str | None:
    """The setting that a variable or column of this name would hold."""
    matched = _match(name)
    return matched[0].setting if matched else None


def states_a_setting(fact: Fact) -> bool:
    matched = _match(fact.name)
    return matched is not None and matched[0].interpret(fact) is not None


def path_words(path: Scope) -> frozenset[str]:
    return frozenset(word for name in path for word in words(name))


class Facts:
    """Gives each series the nearest fact that is not about another. Facts that disagree give nothing."""

    def __init__(self, facts: Iterable[Fact], series: Iterable[Series]) -> None:
        self.conflicts: list[str] = []
        self._series_words = {each.path: path_words(each.path) for each in series}
        self._paths_with: defaultdict[str, set[Scope]] = defaultdict(set)
        for path, own_words in self._series_words.items():
            for word in own_words:
                self._paths_with[word].add(path)
        self._claims: defaultdict[tuple[str, Scope], list[_Claim]] = defaultdict(list)
        for fact in facts:
            rule, others = _match(fact.name) or (None, frozenset())
            if rule and not others & _NOT_THE_CHANNEL and (value := rule.interpret(fact)) is not None:
                claim = _Claim(Finding(value, fact.name.strip()), fact.scope, others, rule.strength)
                for path in self._audience(claim):
                    self._claims[rule.setting, path].append(claim)

    def find(self, setting: str, series: Series) -> Finding | None:
        claims = self._claims[setting, series.path]
        ranked = [(rank, claim.finding) for claim in claims if (rank := self._rank(claim, series.path))]
        best = max((rank for rank, _ in ranked), default=None)
        rivals = {finding.value: finding for rank, finding in reversed(ranked) if rank == best}
        if len(rivals) > 1 and setting in ("sample_rate_hz", "shaft_rpm"):
            stated = " and ".join(f"{each.where} gives {each.value:g}" for each in list(rivals.values())[:3])
            self.conflicts.append(f"The file disagrees with itself: {stated}. Enter the right value.")
        return next(iter(rivals.values())) if len(rivals) == 1 else None

    def sensitivity(self, series: Series, unit: str | None) -> Finding | None:
        """In `unit` per g. Samples already in a unit of vibration have had it applied."""
        found = self.find("sensitivity", series) if unit in RAW_UNITS else None
        if found is None:
            return None
        value, raw_unit = found.value
        factor = (
            1.0 if raw_unit == unit else {("mV", "V"): 1e-3, ("V", "mV"): 1e3}.get((raw_unit, unit or ""))
        )
        return Finding(value * factor, found.where) if factor else None

    def recorded_at(self, series: Series) -> datetime | None:
        """The date and the time of day may be stated apart."""
        claims = self._claims["recorded_at", series.path]
        moments = [claim.finding.value for claim in claims if self._rank(claim, series.path)]
        date, clock = (next((each for each in moments if each.dtype.kind == kind), None) for kind in "Mm")
        if date is not None and clock is not None and date == date.astype("datetime64[D]"):
            date += clock
        return None if date is None else as_datetime(date)

    def _named_by(self, about: frozenset[str]) -> set[Scope]:
        paths = sorted((self._paths_with[word] for word in about), key=len)
        return set.intersection(*paths) if paths else set(self._series_words)

    def _audience(self, claim: _Claim) -> Collection[Scope]:
        """The series that a claim may concern."""
        if claim.scope in self._series_words:
            return (claim.scope,)
        return self._named_by(claim.about()) or self._series_words

    def _rank(self, claim: _Claim, path: Scope) -> tuple[int, ...] | None:
        shared = 0
        while shared < min(len(path), len(claim.scope)) and path[shared] == claim.scope[shared]:
            shared += 1
        about = claim.about(shared)
        if about <= self._series_words[path]:
            return shared, len(about), claim.strength
        if about & _NOT_THE_CHANNEL or self._named_by(about):
            return None
        return shared, -1, claim.strength
