"""An HDF5 matrix of snapshots that stays on disk."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.readers.formats.hdf5 import open_hdf5

if TYPE_CHECKING:
    import h5py

_BLOCK_BYTES = 2**23
_LOADING = Lock()


@dataclass(frozen=True)
class StoredRows:
    """Rows are loaded in blocks of whole chunks, so that none is unpacked again for each of its rows."""

    path: Path
    modified_ns: int
    name: str
    shape: tuple[int, int]
    dtype: np.dtype
    block_rows: int

    @classmethod
    def of(cls, path: Path, dataset: h5py.Dataset) -> StoredRows:
        chunk_rows = dataset.chunks[0] if dataset.chunks else 1
        chunks = math.ceil(_BLOCK_BYTES / (chunk_rows * dataset.nbytes / len(dataset)))
        return cls(
            path, path.stat().st_mtime_ns, dataset.name, dataset.shape, dataset.dtype, chunks * chunk_rows
        )

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, row: int) -> np.ndarray:
        block, place = divmod(row, self.block_rows)
        with _LOADING:
            return _block(self, block)[place].copy()


@lru_cache(maxsize=2)
def _block(rows: StoredRows, number: int) -> np.ndarray:
    if rows.path.stat().st_mtime_ns != rows.modified_ns:
        raise ReadError("it has changed since it was opened. Open it again.")
    with open_hdf5(rows.path) as file:
        return file[rows.name][number * rows.block_rows : (number + 1) * rows.block_rows]
