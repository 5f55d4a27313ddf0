"""A plant file that the disk has spoiled."""

import random

import numpy as np
import pytest

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.errors import BdxError, ReadError
from bdx_desktop.domain.plant import PlantError
from bdx_desktop.plant.file import Plant
from bdx_desktop.workflows.plant import editing
from bdx_desktop.workflows.plant.recordings import load_recording
from bdx_desktop.workflows.plant.runs import point_history
from bdx_desktop.workflows.plant.status import plant_status

PUMP = ("--point", "Pump/DE", "--rpm", 1800, "--bearing", 6205)
PAGE = 4096


@pytest.mark.parametrize("garbled", [b"zzzz", b"\xff\xfe"])
@pytest.mark.parametrize(
    ("table", "column"), [("points", "settings"), ("measurements", "taken_at"), ("results", "lines")]
)
def test_a_garbled_value_is_reported_as_damage(plant, measure, table, column, garbled):
    point = measure(0).point
    with plant.writing() as db:
        db.execute(f"UPDATE {table} SET {column} = CAST(? AS TEXT)", (garbled,))
    with pytest.raises(PlantError, match="Go back to a backup"):
        point_history(plant, point.id)


@pytest.mark.parametrize(
    "spoil",
    [
        "UPDATE channels SET samples = zeroblob(length(samples))",
        "UPDATE channels SET samples = 7",
        "DELETE FROM channels",
    ],
)
def test_a_damaged_waveform_is_named_and_importing_its_file_mends_it(bdx, plant, write, waveform, spoil):
    path = write("Pump_DE_2024-03-01.h5", 1, Verdict.OUTER_RACE)
    bdx("import", plant.path, path, *PUMP)
    (before,) = plant_status(plant)
    with plant.writing() as db:
        db.execute(spoil)
    with pytest.raises(ReadError, match="Import that file again"):
        load_recording(plant, before.measurement_id)
    editing.analyse_again(plant, [before.point.id])
    stamp, (damaged,) = plant.stamp(), plant_status(plant)
    assert damaged.verdict is Verdict.OUTER_RACE
    assert "That was with the earlier settings" in damaged.judgement.reason
    assert plant.stamp() == stamp
    assert [row["status"] for row in bdx("import", plant.path, path.parent)] == ["completed"]
    assert plant_status(plant) == [before]
    mended = load_recording(plant, before.measurement_id).signals[0].samples
    np.testing.assert_array_equal(mended, waveform(1, Verdict.OUTER_RACE))


def test_a_damaged_waveform_does_not_keep_a_loggers_next_reading_out(bdx, plant, write):
    bdx("import", plant.path, write("latest.h5", 1), *PUMP)
    with plant.writing() as db:
        db.execute("UPDATE channels SET crc32 = 0")
    assert bdx("import", plant.path, write("latest.h5", 2), *PUMP)[0]["status"] == "imported"


def test_a_damaged_plant_never_replaces_a_sound_backup(plant, measure, tmp_path):
    measure(0)
    plant.back_up(backup := tmp_path / "backup.bdx")
    sound, content = backup.read_bytes(), plant.path.read_bytes()
    plant.path.write_bytes(content[: -3 * PAGE] + bytes(PAGE) + content[-2 * PAGE :])
    with pytest.raises(PlantError, match=f"{plant.path.name}: it is damaged"):
        plant.back_up(backup)
    assert backup.read_bytes() == sound


@pytest.mark.parametrize("kept", [0, 5 * PAGE])
def test_a_plant_cut_short_while_it_is_open_is_not_written(plant, measure, kept):
    point = measure(0).point
    plant.path.write_bytes(content := plant.path.read_bytes()[:kept])
    for use in (plant_status, lambda each: editing.analyse_again(each, [point.id])):
        with pytest.raises(PlantError, match="it is damaged"):
            use(plant)
    assert plant.path.read_bytes() == content


def test_garbage_in_any_page_gives_an_error_in_words_or_the_true_samples(plant, measure, waveform, tmp_path):
    samples = waveform(1)[:2000]
    landed = measure(0, samples=samples)
    plant_status(plant)
    content, chance, refused = plant.path.read_bytes(), random.Random(1), 0
    for page in range(len(content) // PAGE):
        for length in (PAGE, 200, 8, 1):
            # SQLite fills a page from its end.
            start = (page + 1) * PAGE - length - chance.randrange(min(PAGE - length, 300) + 1)
            path = tmp_path / f"{page}-{length}.bdx"
            path.write_bytes(content[:start] + chance.randbytes(length) + content[start + length :])
            try:
                spoiled = Plant.open(path)
                plant_status(spoiled)
                editing.deletions(spoiled)
                back = load_recording(spoiled, landed.measurement.id)
                np.testing.assert_array_equal(back.signals[0].samples, samples)
                editing.save_point(spoiled, landed.point)
            except BdxError:
                refused += 1
    assert refused > len(content) // PAGE / 2
