"""HDF5 files. Nothing outside the file is ever opened."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.readers.content import Content, Hints
from bdx_desktop.readers.failures import DAMAGED
from bdx_desktop.readers.formats.variables import Annotated, collect
from bdx_desktop.readers.limits import check_items, check_samples

if TYPE_CHECKING:
    import h5py

_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_TEXT_HEAP = re.compile(rb"GCOL\x01...(.{4})\0{4}", re.DOTALL)
_BLOCK_BYTES = 2**20


def is_hdf5(head: bytes) -> bool:
    return any(head.startswith(_SIGNATURE, offset) for offset in (0, 512, 1024, 2048, 4096))


def read_hdf5(path: Path, hints: Hints, progress: Progress) -> Content:
    variables, outside = load_hdf5(path, progress)
    content = collect(variables, Content("HDF5"))
    if outside and not content.series:
        raise ReadError(
            f"its data ({outside[0]}) is a link to another file, which BDX does not follow. Open that file."
        )
    if outside:
        content.notes.append(f"Links to other files were not followed: {', '.join(outside[:6])}.")
    return content


@contextmanager
def open_hdf5(path: Path) -> Iterator[h5py.File]:
    """Given a stream, libhdf5 takes no lock, and shares nothing with this process's other handles."""
    import h5py

    with path.open("rb") as stream, h5py.File(stream, "r") as file:
        yield file


def load_hdf5(
    path: Path, progress: Progress, value_of: Callable[[h5py.Dataset], Any] = lambda dataset: dataset[()]
) -> tuple[dict[str, Any], list[str]]:
    """The file as nested dictionaries, and the names of the links to other files that were passed over."""
    import h5py

    with open_hdf5(path) as file:
        objects, outside = audit(file, path)
        groups: dict[str, dict[str, Any]] = {"": _attributes(file)}
        for index, (name, item) in enumerate(objects.items()):
            progress.report(index / len(objects), f"Reading {path.name}")
            parent, _, leaf = name.rpartition("/")
            if isinstance(item, h5py.Group):
                groups[parent][leaf] = groups[name] = _attributes(item)
            elif isinstance(item, h5py.Dataset) and item.size:
                groups[parent][leaf] = Annotated(value_of(item), _attributes(item))
    return groups[""], outside


def audit(file: h5py.File, path: Path) -> tuple[dict[str, Any], list[str]]:
    """The file's own objects by name, parents first, and the names that lead outside it. Checks limits."""
    import h5py

    _check_text_heaps(path)
    objects, outside, declared = {}, [], 0
    for name, item in _members(file, "", {file.id}):
        if item is None or (isinstance(item, h5py.Dataset) and (item.is_virtual or item.external)):
            outside.append(name)
            continue
        objects[name] = item
        check_items(len(objects))
        if isinstance(item, h5py.Dataset):
            declared += (item.size or 0) * max(item.dtype.itemsize // 8, 1)
            if item.attrs.get("MATLAB_empty") and item.size <= 32:
                # Such a data set holds a shape, which the MAT loader allocates as it stands.
                check_items(math.prod(item[()].ravel().tolist()))
            check_samples(declared, path.stat().st_size)
    return objects, outside


def _check_text_heaps(path: Path) -> None:
    """libhdf5 loops for ever on a heap of strings in which an entry's size is damaged."""
    with path.open("rb") as file:
        for block_start in range(0, path.stat().st_size, _BLOCK_BYTES):
            file.seek(block_start)
            for match in _TEXT_HEAP.finditer(file.read(_BLOCK_BYTES + 16)):
                file.seek(block_start + match.start())
                heap, offset = file.read(min(int.from_bytes(match[1], "little"), 16 * _BLOCK_BYTES)), 16
                while offset + 16 <= len(heap):
                    index, size = struct.unpack_from("<H6xQ", heap, offset)
                    if (not index and not size) or size >= 2**32:
                        raise ReadError(DAMAGED)
                    offset += 16 + size + -size % 8 if index else size


def _members(group: h5py.Group, prefix: str, seen: set[Any]) -> Iterator[tuple[str, Any]]:
    """Each object once, through hard links alone; None for an external link."""
    import h5py

    for key in group:
        link = group.get(key, getlink=True)
        if isinstance(link, h5py.ExternalLink):
            yield f"{prefix}{key}", None
        elif isinstance(link, h5py.HardLink) and (item := group[key]).id not in seen:
            seen.add(item.id)
            yield f"{prefix}{key}", item
            if isinstance(item, h5py.Group):
                yield from _members(item, f"{prefix}{key}/", seen)


def _attributes(item: h5py.HLObject) -> dict[str, Any]:
    return {
        str(name): item.attrs[name]
        for name in item.attrs
        if name not in ("TITLE", "DIMENSION_LIST", "REFERENCE_LIST")
    }
