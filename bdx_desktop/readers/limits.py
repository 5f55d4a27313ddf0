"""How much a file may hold. Readers check what a file declares before they allocate it."""

from bdx_desktop.domain.errors import ReadError

MAX_CHANNELS = 512
MAX_SAMPLES = 4_000_000_000
MAX_ITEMS = 100_000
MAX_FILE_BYTES = 64 * 2**30
MAX_TABLE_BYTES = 64 * 2**20
MAX_SHEET_CELLS = 70_000_000

# Measured vibration compresses less than 20-fold, so only a damaged or hollow file expands this much.
_MAX_EXPANSION = 200
_ALWAYS_ALLOWED_SAMPLES = 20_000_000


def check_samples(count: int, file_bytes: int) -> None:
    if count > MAX_SAMPLES:
        raise ReadError(
            f"it declares {count:,} values, and the limit is {MAX_SAMPLES:,}. "
            "Export a shorter stretch or fewer channels."
        )
    if count > max(_ALWAYS_ALLOWED_SAMPLES, _MAX_EXPANSION * file_bytes):
        raise ReadError(
            f"it declares {count:,} values in only {file_bytes:,} bytes, past the limit of {_MAX_EXPANSION} "
            "a byte, so it is damaged or was never filled. Export it again."
        )


def check_channels(count: int) -> None:
    if count > MAX_CHANNELS:
        raise ReadError(
            f"it has {count:,} channels, and the limit is {MAX_CHANNELS}. Export fewer or, if each row is "
            "one snapshot of a bearing's life, open it as a run."
        )


def check_items(count: int) -> None:
    if count > MAX_ITEMS:
        raise ReadError(
            f"it has more than the limit of {MAX_ITEMS:,} variables, fields and cells. "
            "Save the waveforms as plain arrays."
        )


def check_size(file_bytes: int, limit_bytes: int) -> None:
    if file_bytes > limit_bytes:
        raise ReadError(
            f"it takes {file_bytes / 2**20:,.0f} MB, and the limit is {limit_bytes / 2**20:,.0f} MB. "
            "Split it, or check that it is the right file."
        )
