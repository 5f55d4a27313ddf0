"""Writes a recording in each format that BDX reads, and reads it with that format's usual library."""

import struct
import zipfile

import numpy as np

RATE_HZ = 25_600
_ROWS_AT_ONCE = 2**14


def names_of(channels):
    return [f"acc{number}" for number in range(1, len(channels) + 1)]


def with_times(channels):
    return np.vstack([np.arange(channels.shape[1]) / RATE_HZ, channels]).T


def lines(form, rows):
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = rows[start : start + _ROWS_AT_ONCE]
        yield form * len(part) % tuple(part.ravel().tolist())


def write_csv(path, channels, separator=",", decimal="."):
    with path.open("w") as file:
        file.write(separator.join(["time (s)", *names_of(channels)]) + "\n")
        form = separator.join(["%.8f", *["%.6f"] * len(channels)]) + "\n"
        file.writelines(text.replace(".", decimal) for text in lines(form, with_times(channels)))


def read_csv(path, **dialect):
    import pandas as pd

    pd.read_csv(path, **dialect)


def write_european_csv(path, channels):
    write_csv(path, channels, ";", ",")


def read_european_csv(path):
    read_csv(path, sep=";", decimal=",")


def write_dated_csv(path, channels):
    with path.open("w") as file:
        file.write(",".join(["time", *names_of(channels)]) + "\n")
        file.writelines(
            lines("2026-03-01 10:00:%09.6f" + ",%.6f" * len(channels) + "\n", with_times(channels))
        )


def read_dated_csv(path):
    read_csv(path, parse_dates=["time"])


def variables_of(channels):
    return {
        "fs": np.array([[float(RATE_HZ)]]),
        **dict(zip(names_of(channels), channels[..., None], strict=True)),
    }


def write_mat(path, channels):
    import scipy.io

    scipy.io.savemat(path, variables_of(channels), do_compression=True)


def read_mat(path):
    import scipy.io

    scipy.io.loadmat(path)


def write_mat73(path, channels):
    import matio

    matio.save_to_mat(path, variables_of(channels))


def read_mat73(path):
    import matio

    matio.load_from_mat(path)


def write_hdf5(path, channels):
    import h5py

    with h5py.File(path, "w") as file:
        for name, samples in zip(names_of(channels), channels, strict=True):
            file.create_dataset(name, data=samples).attrs["fs"] = RATE_HZ


def read_hdf5(path):
    import h5py

    with h5py.File(path) as file:
        return [dataset[()] for dataset in file.values()]


def write_wav(path, channels):
    import soundfile

    soundfile.write(path, channels.T / np.abs(channels).max(), RATE_HZ, "PCM_24")


def read_wav(path):
    import soundfile

    soundfile.read(path, dtype="float32")


def write_tdms(path, channels):
    import nptdms

    with nptdms.TdmsWriter(path) as writer:
        for second in np.array_split(channels, channels.shape[1] // RATE_HZ, axis=1):
            writer.write_segment(
                [
                    nptdms.ChannelObject("pump", name, samples, {"wf_increment": 1 / RATE_HZ})
                    for name, samples in zip(names_of(channels), second, strict=True)
                ]
            )


def read_tdms(path):
    import nptdms

    nptdms.TdmsFile.read(path)


def write_uff(path, channels, binary=False):
    count = channels.shape[1]
    kind = f"    58b{1:6}{2:6}{11:12}{8 * count:12}{0:6}{0:6}{0:12}{0:12}" if binary else "    58"
    with path.open("wb") as file:
        for name, samples in zip(names_of(channels), channels, strict=True):
            header = [
                *("    -1", kind, name, *["NONE"] * 4),
                f"{1:5}{0:10}{0:5}{0:10} {name:10}{1:10}{3:4} {'NONE':10}{1:10}{3:4}",
                f"{4:10}{count:10}{1:10}{0:13.5e}{1 / RATE_HZ:13.5e}{0:13.5e}",
                *(f"{axis:10}{0:5}{0:5}{0:5} {'NONE':20} {'NONE':20}" for axis in (17, 12, 0, 0)),
            ]
            file.write("".join(f"{line}\n" for line in header).encode())
            if binary:
                file.write(struct.pack(f"<{count}d", *samples))
            else:
                file.writelines(text.encode() for text in lines("%20.11e" * 4 + "\n", samples.reshape(-1, 4)))
            file.write(b"    -1\n")


def write_binary_uff(path, channels):
    write_uff(path, channels, binary=True)


def read_uff(path):
    import pyuff

    pyuff.UFF(str(path)).read_sets()


def write_lvm(path, channels):
    width = len(channels)
    stated = {"Samples": channels.shape[1], "X_Dimension": "Time", "Delta_X": f"{1 / RATE_HZ:E}"}
    with path.open("w") as file:
        file.write("LabVIEW Measurement\t\nSeparator\tTab\nX_Columns\tOne\n***End_of_Header***\t\n\t\n")
        file.write(f"Channels\t{width}" + "\t" * width + "\n")
        file.writelines(key + f"\t{value}" * width + "\t\n" for key, value in stated.items())
        file.write("***End_of_Header***\n" + "\t".join(["X_Value", *names_of(channels), "Comment\n"]))
        file.writelines(lines("%.6f" + "\t%.6f" * width + "\n", with_times(channels)))


def read_lvm(path):
    import lvm_read

    lvm_read.read(str(path), read_from_pickle=False, dump_file=False)


def write_xlsx(path, channels):
    """The parts are written directly, since a spreadsheet library would take minutes."""
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    letters = [f"{'A' * (n // 26)}{chr(65 + n % 26)}" for n in range(len(channels) + 1)]
    heading = "".join(f'<c t="inlineStr"><is><t>{n}</t></is></c>' for n in ["time (s)", *names_of(channels)])
    form = '<row r="%d">' + "".join(f'<c r="{letter}%d"><v>%.8f</v></c>' for letter in letters) + "</row>"
    numbers = np.arange(channels.shape[1]) + 2
    rows = np.insert(with_times(channels), [0, *range(len(letters))], numbers[:, None], axis=1)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, kind, target in (
            ("_rels/.rels", "officeDocument", "xl/workbook.xml"),
            ("xl/_rels/workbook.xml.rels", "worksheet", "worksheets/sheet1.xml"),
        ):
            relation = f'<Relationship Id="r1" Type="{relations}/{kind}" Target="{target}"/>'
            archive.writestr(name, f"<Relationships>{relation}</Relationships>")
        archive.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns="{main}" xmlns:r="{relations}">'
            '<sheets><sheet name="Data" sheetId="1" r:id="r1"/></sheets></workbook>',
        )
        with archive.open("xl/worksheets/sheet1.xml", "w") as sheet:
            sheet.write(f'<worksheet xmlns="{main}"><sheetData><row r="1">{heading}</row>'.encode())
            sheet.writelines(text.encode() for text in lines(form, rows))
            sheet.write(b"</sheetData></worksheet>")


def read_xlsx(path):
    import pandas as pd

    pd.read_excel(path, engine="calamine")


# A format's suffix, its writer, and the peer with its reader.
FORMATS = {
    "CSV": ("csv", write_csv, "pandas", read_csv),
    "European CSV": ("csv", write_european_csv, "pandas", read_european_csv),
    "dated CSV": ("csv", write_dated_csv, "pandas", read_dated_csv),
    "MAT 7": ("mat", write_mat, "SciPy", read_mat),
    "MAT 7.3": ("mat", write_mat73, "mat-io", read_mat73),
    "HDF5": ("h5", write_hdf5, "h5py", read_hdf5),
    "WAV": ("wav", write_wav, "soundfile", read_wav),
    "TDMS": ("tdms", write_tdms, "npTDMS", read_tdms),
    "UFF 58": ("uff", write_uff, "pyuff", read_uff),
    "UFF 58b": ("uff", write_binary_uff, "pyuff", read_uff),
    "LVM": ("lvm", write_lvm, "lvm_read", read_lvm),
    "xlsx": ("xlsx", write_xlsx, "pandas", read_xlsx),
}
