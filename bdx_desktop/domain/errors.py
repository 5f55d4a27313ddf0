"""Errors whose message is written for the user: it names the cause and the remedy."""


class BdxError(Exception):
    """Base of every expected failure."""


class ReadError(BdxError):
    """A file could not be read."""


class SettingError(BdxError):
    """A setting is missing or impossible; `setting` is its field name in `Settings`."""

    def __init__(self, message: str, setting: str = "") -> None:
        super().__init__(message)
        self.setting = setting


class ModelError(BdxError):
    """A model is missing, damaged or unfit for the job."""


class ExportError(BdxError):
    """A result could not be saved."""


class Cancelled(BdxError):
    """The user stopped the job."""
