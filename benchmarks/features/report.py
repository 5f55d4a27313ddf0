"""The diagnosis report as a PDF."""

from benchmarks.features.verdict import simulated_files, subjects
from benchmarks.harness import API, COMMAND_LINE, WINDOW, Case, Timing, command_timing, home, seconds_of

MOST_SECONDS = 2


def reports(files):
    """A tenth of the batch, which makes 3 or 30 files."""
    batch = files[0][: len(files[0]) // 10]
    return {
        **{name: paths for name, paths in subjects(files).items() if len(paths) == 1},
        f"{len(batch)} files": batch,
    }


def from_window(files):
    from bdx_desktop.gui.reporting import export_report
    from bdx_desktop.report.details import NO_DETAILS
    from benchmarks.heartbeat import started_window, wait_until, window_timing

    window = started_window()
    workspace, pdf = window.workspace, home() / "report.pdf"
    for subject, paths in reports(files).items():
        window.open_paths(paths)
        wait_until(lambda: window.workers.idle)
        yield window_timing(
            f"The PDF of {subject}",
            lambda: export_report(workspace.documents.all, pdf, NO_DETAILS, workspace.context),
            lambda: window.workers.idle,
            most_seconds=MOST_SECONDS * len(paths),
        )
        pdf.unlink()
        workspace.close_all()
    window.close()


def from_api(files):
    import bdx_desktop as bdx

    for subject, paths in reports(files).items():
        inspections = [bdx.diagnose(path, bearing="6205", model="envelope") for path in paths]
        seconds = seconds_of(lambda found=inspections: bdx.write_report(found, home() / "report.pdf"))
        yield Timing(f"The PDF of {subject}", seconds, most_seconds=MOST_SECONDS * len(paths))


def from_command(files):
    for subject, paths in reports(files).items():
        yield command_timing(
            f"bdx diagnose --report on {subject}",
            *("diagnose", *paths, "--bearing", "6205", "--report", home() / "report.pdf"),
        )


CASES = [
    Case(WINDOW, from_window, simulated_files),
    Case(API, from_api, simulated_files),
    Case(COMMAND_LINE, from_command, simulated_files),
]
