from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader

from bdx_desktop.domain.diagnosis import Opinion, Severity, Verdict
from bdx_desktop.domain.errors import Cancelled, ExportError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.signal import Recording, Signal
from bdx_desktop.report.details import Override, PageSize, ReportDetails
from bdx_desktop.report.pdf import write_report
from bdx_desktop.report.text import paragraph
from bdx_desktop.workflows.demo import demo_recordings
from bdx_desktop.workflows.diagnose import first_verdict


@pytest.fixture(scope="module")
def demo():
    return [first_verdict(recording) for recording in demo_recordings()]


@pytest.fixture
def pages(tmp_path):
    def write(inspections, **details):
        write_report(inspections, tmp_path / "report.pdf", ReportDetails(**details))
        return [" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "report.pdf").pages]

    return write


def test_page_one_answers_the_planner_and_the_rest_backs_it(pages, demo):
    diagnosis = demo[0].headline
    first, *rest = pages(demo[:1], machine="Pump 2", point="Drive end", analyst="Zoë")
    deadline = date.today() + timedelta(diagnosis.advice.deadline_days)
    for text in (
        "Pump 2",
        "Inner race fault",
        diagnosis.reason,
        diagnosis.advice.action,
        str(deadline),
        "Zoë",
    ):
        assert text in first
    assert "Signature" in first and "Simulated data" in first and f"Page 1 of {len(rest) + 1}" in first
    for text in (
        "Envelope spectrum",
        "2×BPFI",
        "Velocity spectrum",
        "Waveform",
        "Spectrogram",
        "25600 Hz",
        "5.4152",
    ):
        assert text in " ".join(rest)


def test_days_count_from_the_measurement_when_its_date_is_known(pages, demo):
    old = replace(demo[0], recording=replace(demo[0].recording, recorded_at=datetime(2020, 3, 1)))
    assert f"{date(2020, 3, 1) + timedelta(old.headline.advice.deadline_days)} (overdue)" in pages([old])[0]


def test_text_prints_as_typed_and_no_character_vanishes(pages, demo, tmp_path):
    typed = "<b>Bold</b> &amp; <img src='x'/> Müller Подшипник"
    text = " ".join(pages(demo[:1], machine=typed, notes="轴 cafe\u0301"))
    assert typed in text and "[U+8F74] café" in text and "font lacks" in text
    for page in PdfReader(tmp_path / "report.pdf").pages:
        fonts = [font.get_object() for font in page["/Resources"]["/Font"].values()]
        assert all("/FontFile2" in font["/FontDescriptor"] for font in fonts)


@settings(max_examples=200)
@given(st.text(st.sampled_from("<>&;#/ab1'\"=Жé"), min_size=1))
def test_no_text_is_taken_for_markup(text):
    assert paragraph(text).getPlainText() == text


def test_long_text_wraps_over_pages_without_loss(pages, demo):
    words = " ".join(f"w{number}" for number in range(3000))
    override = Override(Verdict.CAGE, words.replace("w", "r"), Severity.EARLY)
    text = " ".join(pages(demo[:1], machine="Ж" * 200, notes=words, override=override))
    assert text.count("Ж") == 200
    assert {*words.split(), *override.reason.split()} <= set(text.split())


@pytest.mark.parametrize("size", PageSize)
@pytest.mark.parametrize(("channels", "lines"), [(1, 0), (3, 4), (3, 9), (16, 80)])
def test_the_signature_and_the_plots_keep_to_their_pages(pages, demo, size, channels, lines):
    wide = replace(demo[0], diagnoses=(demo[0].headline, *demo[2].diagnoses * (channels - 1)))
    written = pages([wide], notes="A note\n" * lines, page_size=size)
    assert "Signature" in written[0]
    assert "Spectrogram" in next(page for page in written if "Envelope spectrum" in page)


def test_an_override_brings_its_own_advice_and_keeps_the_automatic_finding(pages, demo):
    first = pages(demo[:1], override=Override(Verdict.HEALTHY, "The neighbour's bearing"))[0]
    assert "No bearing fault found" in first and "“Inner race fault”: The neighbour's bearing" in first
    assert demo[0].headline.advice.action not in first


def test_opinions_say_whether_they_counted(pages, demo):
    opinions = (
        Opinion("dann-lstm", "2.1", Verdict.HEALTHY, 0.7, True, "It knows this rig."),
        Opinion("mmdsc-cbam-bilstm", "1.4", Verdict.CAGE, 0.9, False, "The signal is unfamiliar."),
    )
    first, *rest = pages([replace(demo[0], diagnoses=(replace(demo[0].headline, opinions=opinions),))])
    assert "The models disagree: DANN-LSTM says “No bearing fault found”." in first
    for text in ("version 2.1", "Counted. It knows this rig.", "Set aside. The signal is unfamiliar."):
        assert text in " ".join(rest)


def test_several_recordings_make_one_report_worst_first(pages, demo):
    overview = pages(demo[::-1])[0]
    assert overview.index("Feed pump") < overview.index("Conveyor drive")


def test_a_recording_without_settings_still_reports(pages):
    bare = first_verdict(Recording("bare", (Signal("x", np.sin(np.arange(500.0))),)))
    text = " ".join(pages([bare]))
    assert "Inconclusive" in text and "needs the sample rate" in text


def test_letter_paper_and_a_logo(pages, demo, tmp_path):
    Image.new("RGB", (300, 100), "red").save(tmp_path / "logo.png")
    pages(demo[:1], page_size=PageSize.LETTER, logo=tmp_path / "logo.png")
    first = PdfReader(tmp_path / "report.pdf").pages[0]
    assert (first.mediabox.width, first.mediabox.height, len(first.images)) == (612, 792, 1)


def test_a_failed_or_cancelled_export_leaves_the_old_file(demo, tmp_path):
    path = tmp_path / "report.pdf"
    path.write_text("old")
    with pytest.raises(ExportError, match="logo"):
        write_report(demo[:1], path, ReportDetails(logo=path))
    late = Progress(lambda fraction, _: fraction > 0.6 and late.cancel())
    with pytest.raises(Cancelled):
        write_report(demo[:1], path, progress=late)
    with pytest.raises(ExportError, match="one recording"):
        write_report(demo, path, ReportDetails(override=Override(Verdict.HEALTHY, "Inspected")))
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_a_report_never_replaces_another_kind_of_file(demo, tmp_path):
    """As it would after `bdx diagnose --report *.csv`."""
    (tmp_path / "first.csv").write_text("1\n2\n")
    with pytest.raises(ExportError, match="another name"):
        write_report(demo[:1], tmp_path / "first.csv")
    assert (tmp_path / "first.csv").read_text() == "1\n2\n"
