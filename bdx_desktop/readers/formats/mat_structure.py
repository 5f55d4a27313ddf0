"""Checks a MAT file's structure before it is loaded.

The compiled loader trusts the type codes and sizes in the file: a damaged one can crash the process or
make it allocate without limit.
"""

from __future__ import annotations

import io
import math
import struct
import zlib
from pathlib import Path
from typing import BinaryIO

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.readers.failures import CUT_OFF, DAMAGED
from bdx_desktop.readers.limits import check_items, check_samples

_MATRIX, _COMPRESSED = 14, 15
_ITEM_BYTES = {1: 1, 2: 1, 3: 2, 4: 2, 5: 4, 6: 4, 7: 4, 9: 8, 12: 8, 13: 8, 16: 1, 17: 2, 18: 4}
_CELL, _STRUCT, _OBJECT, _CHAR, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
_COMPLEX_FLAG = 0x800
_V4_ITEM_BYTES = (8, 4, 4, 2, 2, 1)
_BLOCK = 2**16


def check_v4(path: Path, order: str) -> None:
    size, offset = path.stat().st_size, 0
    with path.open("rb") as file:
        while offset + 20 <= size:
            file.seek(offset)
            kind, rows, columns, imaginary, name_bytes = struct.unpack(f"{order}5I", file.read(20))
            if kind // 10 % 10 >= len(_V4_ITEM_BYTES):
                raise ReadError(DAMAGED)
            offset += (
                20 + name_bytes + rows * columns * (1 + bool(imaginary)) * _V4_ITEM_BYTES[kind // 10 % 10]
            )
    if offset != size:
        raise ReadError(CUT_OFF)


def check_v5(path: Path) -> bool:
    """Returns whether the file has a store of objects such as tables."""
    size = path.stat().st_size
    with path.open("rb") as file:
        header = file.read(128)
        if len(header) < 128:
            raise ReadError(CUT_OFF)
        walk = _Walk("<" if header[126:] == b"IM" else ">", size)
        (subsystem_offset,) = struct.unpack(f"{walk.order}Q", header[116:124])
        offset, has_objects = 128, False
        while offset < size:
            file.seek(offset)
            has_objects |= offset == subsystem_offset
            kind, length = struct.unpack(f"{walk.order}2I", file.read(8).ljust(8, b"\xff"))
            if offset + 8 + length > size:
                raise ReadError(CUT_OFF)
            if kind != _COMPRESSED:
                file.seek(offset)
            walk.matrix(_Stream(file, kind == _COMPRESSED), holds_objects=offset == subsystem_offset)
            offset += 8 + length
    return has_objects


class _Stream:
    """Reads forward, inflating if need be. Skips wait for the next read, so the last one is free."""

    def __init__(self, file: BinaryIO, compressed: bool) -> None:
        self._file = file
        self._inflater = zlib.decompressobj() if compressed else None
        self._skipped = 0

    def skip(self, count: int) -> None:
        self._skipped += count

    def read(self, count: int) -> bytes:
        if self._inflater is None:
            self._file.seek(self._skipped, io.SEEK_CUR)
            self._skipped = 0
        while self._skipped:
            self._skipped -= len(self._take(min(self._skipped, _BLOCK)))
        return self._take(count)

    def _take(self, count: int) -> bytes:
        taken = bytearray()
        while len(taken) < count:
            if self._inflater is None:
                source = piece = self._file.read(min(count - len(taken), _BLOCK))
            else:
                source = (
                    b"" if self._inflater.eof else self._inflater.unconsumed_tail or self._file.read(_BLOCK)
                )
                piece = self._inflater.decompress(source, count - len(taken))
            if not source and not piece:
                raise ReadError(DAMAGED)
            taken += piece
        return bytes(taken)


class _Walk:
    def __init__(self, order: str, file_bytes: int) -> None:
        self.order = order
        self._file_bytes = file_bytes
        self._values = 0
        self._items = 0

    def matrix(self, stream: _Stream, holds_objects: bool = False) -> None:
        kind, length = struct.unpack(f"{self.order}2I", stream.read(8))
        _require(kind == _MATRIX)
        if not length:
            return
        flags = self._integers(stream)
        _require(len(flags) == 2)
        array_class, parts = flags[0] & 0xFF, 2 if flags[0] & _COMPLEX_FLAG else 1
        if array_class == _OPAQUE:
            for _ in ("name", "type system", "class"):
                self._element(stream)
            self.matrix(stream)
            return
        shape = self._integers(stream)
        _require(0 < len(shape) <= 32 and min(shape) >= 0)
        count = math.prod(shape)
        self._element(stream)
        if array_class in (_CELL, _STRUCT, _OBJECT, _FUNCTION):
            self._children(stream, array_class, count)
        elif array_class == _SPARSE:
            for _ in range(2 + parts):
                self._element(stream)
        else:
            _require(_CHAR <= array_class < _FUNCTION)
            self._values += count
            check_samples(self._values, self._file_bytes)
            for _ in range(parts):
                stored, data = self._element(stream, keep=holds_objects)
                _require(stored == count or array_class == _CHAR)
            if holds_objects:
                # Tables and other objects are stored as a MAT stream within this array.
                self.matrix(_Stream(io.BytesIO(data[8:]), compressed=False))

    def _children(self, stream: _Stream, array_class: int, count: int) -> None:
        if array_class == _OBJECT:
            self._element(stream)
        fields = 1
        if array_class in (_STRUCT, _OBJECT):
            name_bytes = self._integers(stream)
            _require(len(name_bytes) == 1 and name_bytes[0] > 0)
            fields = self._element(stream)[0] // name_bytes[0]
        self._items += count * max(fields, 1)
        check_items(self._items)
        for _ in range(1 if array_class == _FUNCTION else count * fields):
            self.matrix(stream)

    def _integers(self, stream: _Stream) -> tuple[int, ...]:
        count, data = self._element(stream, keep=True)
        _require(len(data) == 4 * count)
        return struct.unpack(f"{self.order}{count}i", data)

    def _element(self, stream: _Stream, keep: bool = False) -> tuple[int, bytes]:
        """How many items the next element has and, if asked for, its bytes."""
        tag = stream.read(8)
        kind, length = struct.unpack(f"{self.order}2I", tag)
        packed_length, kind = kind >> 16, kind & 0xFFFF
        _require(kind in _ITEM_BYTES and packed_length <= 4)
        if packed_length:
            return packed_length // _ITEM_BYTES[kind], tag[4 : 4 + packed_length]
        check_samples(length // _ITEM_BYTES[kind], self._file_bytes)
        data = stream.read(length) if keep else b""
        stream.skip(length - len(data) + -length % 8)
        return length // _ITEM_BYTES[kind], data


def _require(condition: bool) -> None:
    if not condition:
        raise ReadError(DAMAGED)
