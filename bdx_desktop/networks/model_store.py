"""Keeps fine-tuned models: in a folder, among the user's own, or in one file to pass on."""

import os
import re
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from bdx_desktop.domain.errors import ExportError, ModelError, SettingError
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.domain.saving import replacing
from bdx_desktop.locations import MODELS_DIR
from bdx_desktop.networks.cards import (
    CARD_FILE,
    MAX_BYTES,
    WEIGHTS_FILE,
    bundled_names,
    local_models_dir,
    local_names,
    parse_card,
    read_card,
    read_weights,
    save_model_files,
)

MODEL_SUFFIX = ".bdxmodel"
MAX_NAME_CHARACTERS = 60
_NAME = re.compile(r"\w([\w ()+,.&'-]*[\w)])?")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Packed:
    card: ModelCard
    weights: bytes

    @classmethod
    def read(cls, name_or_dir: str | Path) -> "Packed":
        return cls(read_card(name_or_dir), read_weights(name_or_dir))

    def named(self, name: str) -> "Packed":
        return replace(self, card=replace(self.card, name=name))


def check_destination(folder: Path) -> None:
    """Only a new folder, an empty one, or one that holds a fine-tuned model and nothing else will do."""
    folder, remedy = Path(os.path.realpath(folder)), "Name a new or empty folder."
    if folder.is_relative_to(MODELS_DIR):
        raise ExportError(f"{folder} is among the bundled models, which never change. {remedy}")
    with _writing(folder):
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        if not nearest.is_dir():
            raise ExportError(f"{nearest} is a file. {remedy}")
        if not os.access(nearest, os.W_OK):
            raise ExportError(
                f"{nearest} is read-only. Choose another folder, or get permission to write there."
            )
        held = {path.name for path in folder.iterdir()} if folder == nearest else set()
    if held and not (held == {CARD_FILE, WEIGHTS_FILE} and read_card(folder).tuned_from):
        raise ExportError(f"{folder} holds other files, which BDX will not overwrite. {remedy}")


def save_to_folder(model: Packed, folder: Path) -> None:
    """The folder appears whole or not at all."""
    check_destination(folder)
    folder = folder.resolve()
    staged, earlier = _hidden_beside(folder), _hidden_beside(folder)
    with _writing(folder):
        try:
            if folder.is_dir() and not any(folder.iterdir()):
                # It may be a shell's working folder or a mount. The card, which makes it a model, comes last.
                save_model_files(model.weights, model.card, folder)
                return
            save_model_files(model.weights, model.card, staged)
            if folder.exists():
                folder.rename(earlier)
            staged.rename(folder)
        finally:
            if earlier.exists() and not folder.exists():
                earlier.rename(folder)
            for leftover in (staged, earlier):
                shutil.rmtree(leftover, ignore_errors=True)


def check_name(name: str) -> None:
    """A local model's name is its folder's, so it must suit every file system."""
    if not _NAME.fullmatch(name) or _WINDOWS_DEVICE.fullmatch(name) or len(name) > MAX_NAME_CHARACTERS:
        raise SettingError(
            f"Name the model with up to {MAX_NAME_CHARACTERS} letters, digits, spaces, dashes and brackets."
        )
    if _is_taken(name):
        raise SettingError(f"There is already a model called “{name}”. Choose another name.")


def free_name(wanted: str) -> str:
    stem = re.sub(r"[^\w ()+,&'-]+", " ", wanted)[: MAX_NAME_CHARACTERS - 4].strip(" +,&'-(").lstrip(") ")
    stem = stem if _NAME.fullmatch(stem) and not _WINDOWS_DEVICE.fullmatch(stem) else "Model"
    name, number = stem, 1
    while _is_taken(name):
        number += 1
        name = f"{stem} {number}"
    return name


def save_local(model: Packed, name: str) -> None:
    check_name(name)
    save_to_folder(model.named(name), local_models_dir() / name)


def delete_local(name: str) -> None:
    if name not in local_names():
        raise ModelError(f"“{name}” is not one of your own models. Bundled models cannot be deleted.")
    folder = local_models_dir() / name
    with _writing(folder):
        shutil.rmtree(folder.rename(_hidden_beside(folder)), ignore_errors=True)


def write_archive(folder: Path, path: Path) -> None:
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name in (CARD_FILE, WEIGHTS_FILE):
            archive.writestr(name, (folder / name).read_bytes())


def read_archive(path: Path) -> Packed:
    try:
        with zipfile.ZipFile(path) as archive:
            if any(archive.getinfo(name).file_size > limit for name, limit in MAX_BYTES.items()):
                raise ModelError(f"{path.name} holds far more than any BDX model.")
            return Packed(parse_card(archive.read(CARD_FILE), path.name), archive.read(WEIGHTS_FILE))
    except OSError as error:
        raise ModelError(f"Cannot read {path}: {error.strerror or error}. Check the name.") from error
    except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError, EOFError, ValueError) as error:
        raise ModelError(
            f"{path.name} is damaged, or is not a BDX model. Export it again from the Models page."
        ) from error


def _is_taken(name: str) -> bool:
    return name.casefold() in map(str.casefold, bundled_names() + local_names())


def _hidden_beside(folder: Path) -> Path:
    return folder.parent / f".bdx-{uuid.uuid4().hex}"


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ExportError(f"Could not write {folder}: {error.strerror or error}.") from error
