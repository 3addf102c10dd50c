"""Plain readers that share no code with the libraries that Stresslab reads these formats with."""

import io
import struct
from xml.etree import ElementTree

import av
import numpy as np

_XDF_HEADER, _XDF_SAMPLES = 2, 3
_XDF_TYPES = {"int16": "<i2", "int32": "<i4", "float32": "<f4", "double64": "<f8"}


def xdf_numbers(path):
    """The samples of the file's one numeric stream that has any."""
    file, shapes, rows = io.BytesIO(path.read_bytes()[4:]), {}, []

    def count_in(stream):
        return int.from_bytes(stream.read(int.from_bytes(stream.read(1))), "little")

    while size := count_in(file):
        chunk = io.BytesIO(file.read(size))
        tag, stream = struct.unpack("<HI", chunk.read(6))
        if tag == _XDF_HEADER:
            about = ElementTree.fromstring(chunk.read())
            if kind := _XDF_TYPES.get(about.findtext("channel_format")):
                shapes[stream] = np.dtype(kind), int(about.findtext("channel_count"))
        elif tag == _XDF_SAMPLES and stream in shapes:
            kind, channels = shapes[stream]
            for _ in range(count_in(chunk)):
                chunk.read(chunk.read(1)[0])  # its time, if it has one
                rows.append(np.frombuffer(chunk.read(channels * kind.itemsize), kind))
    return np.array(rows)


def biopac_channels(path):
    """Of an uncompressed AcqKnowledge 5 file."""
    content = path.read_bytes()

    def at(place, form):
        return struct.unpack_from(f">{form}", content, place)[0]

    place, headers = at(6, "l"), []
    while len(headers) < at(10, "h"):
        if (size := at(place, "l")) > 154:  # shorter ones are padding
            headers.append(place)
        place += size
    place += at(place, "l")
    sizes = np.array([at(place + 4 * index, "h") for index in range(len(headers))])
    ticks = [np.arange(at(start + 88, "l")) * at(start + 152, "h") for start in headers]
    owners = np.repeat(np.arange(len(ticks)), list(map(len, ticks)))
    owners = owners[np.argsort(np.concatenate(ticks), kind="stable")]
    owners = np.repeat(owners, sizes[owners])  # of each byte
    data = np.frombuffer(content, np.uint8, len(owners), place + 4 * len(headers))
    for index, start in enumerate(headers):
        own = data[owners == index]
        if sizes[index] == 8:
            yield own.view(">f8")
        else:
            yield own.view(">i2") * at(start + 92, "d") + at(start + 100, "d")


def flac_counts(path):
    """By FFmpeg's own decoder."""
    with av.open(path) as file:
        return np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
