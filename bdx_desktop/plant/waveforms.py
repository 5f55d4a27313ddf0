"""A measurement's channels, stored exactly as they were read."""

import hashlib
import json
import zlib
from datetime import datetime
from sqlite3 import Connection, Row

import numpy as np

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.signal import Array, Origin, Recording, Signal, Source
from bdx_desktop.plant.encoding import settings_text, settings_values
from bdx_desktop.plant.file import insert

MAX_SAMPLES = 100_000_000
_ORIGINS = {
    "file": Origin.FILE,
    "layout": Origin.LAYOUT,
    "user": Origin.USER,
    "simulation": Origin.SIMULATION,
}
_ORIGIN_WORDS = {origin: word for word, origin in _ORIGINS.items()}


class DamagedWaveform(ReadError):
    """Its checksum does not match."""


def check_length(recording: Recording) -> None:
    if (count := sum(len(signal.samples) for signal in recording.signals)) > MAX_SAMPLES:
        raise ReadError(
            f"{recording.name} has {count:,} samples, and a plant takes up to {MAX_SAMPLES:,} a reading. "
            "Export a shorter stretch, or choose one channel."
        )


def fingerprint(recording: Recording) -> str:
    """The same for the same waveforms, whatever file holds them."""
    digest = hashlib.sha256()
    for signal in recording.signals:
        digest.update(np.nan_to_num(signal.samples.astype("<f4"), copy=False).data)
    return digest.hexdigest()


def add_channels(db: Connection, measurement_id: int, recording: Recording) -> None:
    for number, signal in enumerate(recording.signals):
        packed = _packed(signal.samples)
        sources = {name: (_ORIGIN_WORDS[each.origin], each.detail) for name, each in signal.sources.items()}
        values = {
            "measurement_id": measurement_id,
            "number": number,
            "name": signal.name,
            "position": signal.position,
            "settings": settings_text(signal),
            "sources": json.dumps(sources),
            "notes": json.dumps(signal.notes),
            "gap_samples": int(signal.gap_samples),
            "sample_type": packed.dtype.str,
            "crc32": zlib.crc32(packed.data),
            "samples": packed.data,
        }
        insert(db, "channels", values)


def stored_recording(db: Connection, measurement_id: int) -> Recording:
    """With the file's own settings only."""
    row = db.execute("SELECT * FROM measurements WHERE id = ?", (measurement_id,)).fetchone()
    if row is None:
        raise ReadError("That reading is no longer in the plant.")
    channels = db.execute(
        "SELECT * FROM channels WHERE measurement_id = ? ORDER BY number", (measurement_id,)
    ).fetchall()
    if not (channels and all(map(_is_intact, channels))):
        raise DamagedWaveform(
            f"The stored waveform of {row['file_name']} is damaged. Import that file again to mend it."
        )
    return Recording(
        row["file_name"],
        tuple(map(_signal, channels)),
        format=row["file_format"],
        recorded_at=datetime.fromisoformat(row["taken_at"]),
        notes=tuple(json.loads(row["file_notes"])),
        sha256=row["file_sha256"],
        simulated=bool(row["simulated"]),
    )


def is_whole(db: Connection, measurement_id: int) -> bool:
    rows = db.execute("SELECT samples, crc32 FROM channels WHERE measurement_id = ?", (measurement_id,))
    checks = [_is_intact(row) for row in rows]
    return bool(checks) and all(checks)


def stated_settings(db: Connection, measurement_id: int) -> Signal:
    """The first channel as the file described it, without its samples."""
    query = "SELECT name, settings FROM channels WHERE measurement_id = ? AND number = 0"
    name, settings = db.execute(query, (measurement_id,)).fetchone()
    return Signal(name, np.empty(0), **settings_values(settings))


def _packed(samples: Array) -> Array:
    """Single precision where that loses nothing."""
    with np.errstate(over="ignore"):
        single = np.ascontiguousarray(samples, "<f4")
    return single if np.array_equal(single, samples, equal_nan=True) else np.ascontiguousarray(samples, "<f8")


def _is_intact(row: Row) -> bool:
    return isinstance(row["samples"], bytes) and zlib.crc32(row["samples"]) == row["crc32"]


def _signal(row: Row) -> Signal:
    sources = json.loads(row["sources"])
    return Signal(
        row["name"],
        np.frombuffer(row["samples"], row["sample_type"]).copy(),
        position=row["position"],
        sources={name: Source(_ORIGINS[origin], detail) for name, (origin, detail) in sources.items()},
        notes=tuple(json.loads(row["notes"])),
        gap_samples=row["gap_samples"],
        **settings_values(row["settings"]),
    )
