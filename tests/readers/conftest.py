import struct

import h5py
import matio
import nptdms
import numpy as np
import openpyxl
import pandas as pd
import pytest
import pyuff
import scipy.io
import soundfile


def write_csv(path, samples, rate_hz):
    columns = np.column_stack([np.arange(len(samples)) / rate_hz, samples])
    np.savetxt(path, columns, "%.9g", ",", header="time (s),acc (g)", comments="")


def write_transposed(path, samples, rate_hz):
    rows = {"time (s)": np.arange(len(samples)) / rate_hz, "acc (g)": samples}
    pd.DataFrame(rows).T.to_csv(path, sep=";", decimal=",")


def write_hdf5(path, samples, rate_hz):
    with h5py.File(path, "w") as file:
        file.create_dataset("run/acc", data=samples).attrs.update(sample_rate=rate_hz, unit="g")


def mat_writer(**options):
    def write(path, samples, rate_hz):
        with path.open("wb") as file:
            scipy.io.savemat(file, {"acc": samples, "fs": float(rate_hz), "unit": "g"}, **options)

    return write


def write_mat_struct(path, samples, rate_hz):
    with path.open("wb") as file:
        scipy.io.savemat(
            file, {"rec": {"acc": np.array([samples, "x"], object), "info": {"dt": 1 / rate_hz, "unit": "g"}}}
        )


def write_mat73(path, samples, rate_hz):
    matio.save_to_mat(
        path, {"acc": samples[:, None], "fs": np.array([[float(rate_hz)]]), "unit": np.array(["g"])}
    )


def table_writer(version):
    def write(path, samples, rate_hz):
        table = pd.DataFrame({"Time": np.arange(len(samples)) / rate_hz, "acc_g": samples})
        matio.save_to_mat(path, {"data": table}, version=version)

    return write


def write_wav(path, samples, rate_hz):
    """As a Digiducer saves it: the same motion at two gains."""
    counts_per_m_s2 = np.array([33000, 65000])
    soundfile.write(
        path, samples[:, None] * 9.80665 * counts_per_m_s2 / 2**23, rate_hz, "PCM_24", format="WAV"
    )
    calibration = b"333D01  001234    10012343300065000240301   "
    body = path.read_bytes()[8:] + b"CAL1" + struct.pack("<I", len(calibration)) + calibration
    path.write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)


def write_tdms(path, samples, rate_hz):
    properties = {"wf_increment": 1 / rate_hz, "unit_string": "g"}
    with path.open("wb") as file, nptdms.TdmsWriter(file) as writer:
        for half in np.array_split(samples, 2):
            writer.write_segment([nptdms.ChannelObject("pump", "acc", half, properties)])


def uff_writer(binary):
    def write(path, samples, rate_hz):
        function = pyuff.prepare_58(
            binary=binary, func_type=1, rsp_node=1, rsp_dir=3, ref_node=1, ref_dir=3, rsp_ent_name="acc",
            data=samples.astype(float), x=np.arange(len(samples)) / rate_hz,
            abscissa_spacing=1, abscissa_spec_data_type=17,
            ordinate_spec_data_type=12, ordinate_axis_units_lab="g", orddenom_spec_data_type=0,
        )  # fmt: skip
        pyuff.UFF(str(path)).write_sets(function, "add")

    return write


def write_lvm(path, samples, rate_hz):
    text = "LabVIEW Measurement\t\nSeparator\tTab\nX_Columns\tOne\n***End_of_Header***\t\n"
    for rows in np.array_split(np.arange(len(samples)), 2):
        text += (
            f"\t\nChannels\t1\t\nSamples\t{len(rows)}\t\nY_Unit_Label\tg\t\nX_Dimension\tTime\t\n"
            f"X0\t{rows[0] / rate_hz:E}\t\nDelta_X\t{1 / rate_hz:E}\t\n"
            "***End_of_Header***\t\t\nX_Value\tacc\tComment\n"
        ) + "".join(f"{row / rate_hz:.6f}\t{samples[row]:.6f}\n" for row in rows)
    path.write_text(text.replace(".", ","))


def write_xlsx(path, samples, rate_hz):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Sample rate", rate_hz, "Hz"])
    sheet = workbook.create_sheet("Data")
    for row in (["Pump 3"], [], [None, "acc"], [None, "g"], *([None, value] for value in samples.tolist())):
        sheet.append(row)
    workbook.save(path)


WRITERS = {
    "csv": write_csv,
    "transposed csv": write_transposed,
    "hdf5": write_hdf5,
    "mat 4": mat_writer(format="4"),
    "mat 5": mat_writer(oned_as="column"),
    "mat 7": mat_writer(do_compression=True),
    "mat struct": write_mat_struct,
    "mat 7.3": write_mat73,
    "mat table": table_writer("v7"),
    "mat 7.3 table": table_writer("v7.3"),
    "wav": write_wav,
    "tdms": write_tdms,
    "uff": uff_writer(0),
    "uff binary": uff_writer(1),
    "lvm": write_lvm,
    "xlsx": write_xlsx,
}


@pytest.fixture(params=WRITERS)
def save(request, tmp_path):
    """Saves samples in g in each format, under a name that says nothing about it."""

    def save(samples, rate_hz):
        path = tmp_path / "recording.dat"
        WRITERS[request.param](path, samples, rate_hz)
        return path

    return save
