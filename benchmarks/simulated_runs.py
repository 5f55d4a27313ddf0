"""Histories of bearings whose vibration grows twelvefold from an onset to their failure."""

RATE_HZ = 25_600


def snapshots(rng, count, samples):
    import numpy as np

    onset = rng.uniform(0.4, 0.6) * count
    age = np.clip((np.arange(count) - onset) / (count - onset), 0, None)
    for level in 12 ** (age**0.7) * rng.lognormal(0, 0.03, count):
        yield np.float32(level) * rng.standard_normal(samples, np.float32)


def write_matrix(path, rng, count, samples):
    import h5py

    with h5py.File(path, "w") as file:
        matrix = file.create_dataset("horizontal", (count, samples), "float32")
        matrix.attrs.update(sample_rate_hz=RATE_HZ, unit="g", interval_s=600)
        for index, snapshot in enumerate(snapshots(rng, count, samples)):
            matrix[index] = snapshot
    return path


def write_folder(folder, rng, count, samples):
    """A CSV file for each snapshot, with a time column."""
    folder.mkdir()
    rows = "".join(f"{sample / RATE_HZ:.7f},%.3f\n" for sample in range(samples))
    for hour, snapshot in enumerate(snapshots(rng, count, samples)):
        (folder / f"{hour}h.csv").write_text("Time (s),Horizontal (g)\n" + rows % tuple(snapshot.tolist()))
    return folder
