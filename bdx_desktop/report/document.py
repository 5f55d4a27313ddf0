"""Lays a report's content out on numbered pages, and saves it whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps
from reportlab import rl_config
from reportlab.lib.pagesizes import A4, LETTER
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Flowable, Frame, PageTemplate

from bdx_desktop import __version__
from bdx_desktop.charts.palette import LIGHT
from bdx_desktop.domain.errors import ExportError
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.saving import replacing
from bdx_desktop.report.details import PageSize, ReportDetails
from bdx_desktop.report.text import BOLD, REGULAR, printable

# Binary streams are a fifth smaller, and much quicker to write than their ASCII form.
rl_config.useA85 = False

_MARGIN = 46
_HEADER = 76
_FOOTER = 50
_LOGO_BOX = (150, 30)
_LOGO_PIXELS_PER_POINT = 6


class Bookmark(Flowable):
    """An entry in the PDF's outline."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = printable(title)

    def draw(self) -> None:
        self.canv.bookmarkPage(str(id(self)))
        self.canv.addOutlineEntry(self.title, str(id(self)))


class _NumberedCanvas(Canvas):
    """Each page refers to a form holding its number, which is filled in once the total is known."""

    def showPage(self) -> None:
        self.doForm(f"number{self.getPageNumber()}")
        super().showPage()

    def save(self) -> None:
        total = self.getPageNumber() - 1
        for page in range(1, total + 1):
            self.beginForm(f"number{page}")
            self.setFont(REGULAR, 7.5)
            self.setFillColor(LIGHT.muted)
            self.drawRightString(self._pagesize[0] - _MARGIN, 28, f"Page {page} of {total}")
            self.endForm()
        super().save()


def _page(details: ReportDetails) -> tuple[float, float]:
    return A4 if details.page_size == PageSize.A4 else LETTER


def _frame(details: ReportDetails) -> Frame:
    width, height = _page(details)
    return Frame(_MARGIN, _FOOTER, width - 2 * _MARGIN, height - _HEADER - _FOOTER, 0, 0, 0, 0)


def fits_one_page(story: Sequence[Flowable], details: ReportDetails) -> bool:
    frame, canvas = _frame(details), Canvas(BytesIO())
    return all(frame.add(part, canvas) for part in story)


def save_document(
    story: Sequence[Flowable], path: Path, title: str, details: ReportDetails, progress: Progress = SILENT
) -> None:
    if os.path.isfile(path) and path.suffix.casefold() != ".pdf":
        raise ExportError(
            f"{path.name} exists and is no PDF, so a report must not replace it. Choose another name."
        )
    width, height = _page(details)
    logo = _logo(details.logo) if details.logo else None
    remaining = list(story)

    def decorate(canvas: Canvas, _: BaseDocTemplate) -> None:
        progress.report(max(1 - len(remaining) / len(story), 0), "Writing the report")
        canvas.saveState()
        canvas.setFont(BOLD, 14)
        canvas.setFillColor(LIGHT.text)
        canvas.drawString(_MARGIN, height - 53, title)
        if logo:
            corner = width - _MARGIN - _LOGO_BOX[0], height - 57
            canvas.drawImage(logo, *corner, *_LOGO_BOX, mask="auto", preserveAspectRatio=True, anchor="se")
        canvas.setStrokeColor(LIGHT.accent)
        canvas.setLineWidth(1.2)
        canvas.line(_MARGIN, height - 63, width - _MARGIN, height - 63)
        canvas.setFont(REGULAR, 7.5)
        canvas.setFillColor(LIGHT.muted)
        canvas.drawString(_MARGIN, 28, f"BDX {__version__}. This report claims conformity to no standard.")
        canvas.restoreState()

    with replacing(path) as scratch:
        BaseDocTemplate(
            str(scratch),
            pagesize=(width, height),
            pageTemplates=[PageTemplate(frames=[_frame(details)], onPage=decorate)],
            title=title,
            author=printable(details.analyst),
            subject=printable(details.machine),
            creator=f"BDX {__version__}",
            initialFontName=REGULAR,
        ).build(remaining, canvasmaker=_NumberedCanvas)
        progress.report(1, "Writing the report")


def _logo(path: Path) -> ImageReader:
    try:
        with Image.open(path, formats=("PNG", "JPEG")) as file:
            picture = ImageOps.exif_transpose(file).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise ExportError(
            f"The logo {path} is missing or is not a readable PNG or JPEG picture. Choose another, or none."
        ) from error
    picture.thumbnail((_LOGO_BOX[0] * _LOGO_PIXELS_PER_POINT, _LOGO_BOX[1] * _LOGO_PIXELS_PER_POINT))
    return ImageReader(picture)
