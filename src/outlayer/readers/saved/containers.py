"""Take the model's config out of each kind of file that Keras saves."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from outlayer.errors import UnreadableError

MAX_CONFIG_BYTES = 32 * 2**20
# A parsed value takes up to a hundred times the memory of its text, so a small file could otherwise fill a gigabyte.
MAX_CONTAINERS = 300_000
MAX_VALUES = 1_500_000
MAX_DIRECTORY_BYTES = 2 * 2**20  # of an archive's list of members
_HDF5_SIGNATURE = b"\x89HDF"


@dataclass(frozen=True, slots=True)
class SavedModel:
    model: dict[str, Any]
    compiled: dict[str, Any]  # the arguments of `compile`; empty if it was not called
    keras_2: bool


def open_saved_model(file: BinaryIO, path: str) -> SavedModel | None:
    """None for a file that holds no model, such as weights or data."""
    name = path.lower()
    if name.endswith(".json"):
        return _open_json(file)
    if name.endswith(".pb"):
        return _open_saved_model_metadata(file)
    # The content decides: older versions wrote HDF5 under any name, `.keras` included.
    signature = file.read(4)
    file.seek(0)
    if signature.startswith(b"PK") or (name.endswith(".keras") and signature != _HDF5_SIGNATURE):
        return _open_archive(file)
    return _open_hdf5(file)


def _open_json(file: BinaryIO) -> SavedModel | None:
    model = _parse(file.read(MAX_CONFIG_BYTES + 1))
    if not isinstance(model, dict) or not {"class_name", "config"} <= model.keys():
        return None
    return SavedModel(model, model.get("compile_config") or {}, _is_keras_2(model.get("keras_version")))


def _open_archive(file: BinaryIO) -> SavedModel:
    import zipfile

    def member(name: str) -> Any:
        # zipfile puts no bound on what the other methods unpack at once, and Keras never uses them.
        if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableError(f"its {name} is compressed in a way that Keras does not use")
        _check_size(archive.getinfo(name).file_size)
        with archive.open(name) as stream:
            return _parse(stream.read(MAX_CONFIG_BYTES + 1))

    try:
        with zipfile.ZipFile(limited := _LimitedReads(file, MAX_DIRECTORY_BYTES)) as archive:
            limited.limit = MAX_CONFIG_BYTES + 1
            if "config.json" not in archive.namelist():
                raise UnreadableError("the archive has no config.json")
            model = member("config.json")
            metadata = member("metadata.json") if "metadata.json" in archive.namelist() else {}
    except RecursionError:
        raise
    except zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError:
        raise _damaged("zip archive") from None
    return SavedModel(model, model.get("compile_config") or {}, _is_keras_2(metadata.get("keras_version")))


class _LimitedReads:
    """zipfile reads an archive's list of members at one go, and makes an object of each, however many there are."""

    def __init__(self, file: BinaryIO, limit: int) -> None:
        self.limit = limit
        self._file = file
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1, /) -> bytes:
        if size > self.limit:
            raise UnreadableError("the archive lists far more files than Keras writes")
        return self._file.read(size)


def _open_hdf5(file: BinaryIO) -> SavedModel | None:
    from outlayer.readers.saved.hdf5 import read_attributes

    attributes = read_attributes(file, ("model_config", "training_config", "keras_version"))
    if attributes is None:
        raise _damaged("HDF5 file")
    model = _parse(attributes.get("model_config") or "{}")
    if "class_name" not in model:
        return None  # weights, data, or another program's attribute of that name
    compiled = _parse(attributes.get("training_config") or "{}")
    return SavedModel(model, compiled, _is_keras_2(attributes.get("keras_version")))


def _open_saved_model_metadata(file: BinaryIO) -> SavedModel:
    data = file.read(MAX_CONFIG_BYTES + 1)
    _check_size(len(data))
    node_field, path_field, metadata_field = 1, 3, 5
    for number, node in _protobuf_fields(data):
        fields = dict(_protobuf_fields(node)) if number == node_field else {}
        if fields.get(path_field) == b"root":
            model = _parse(fields[metadata_field])
            return SavedModel(model, model.get("training_config") or {}, keras_2=True)
    raise UnreadableError("it describes no model, so it may be truncated or damaged")


def _protobuf_fields(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The strings and messages of a message whose only other fields are whole numbers."""
    at = 0
    while at < len(data):
        tag, at = _varint(data, at)
        value, at = _varint(data, at)
        if tag & 7 == 2 and at + value <= len(data):
            yield tag >> 3, data[at : at + value]
            at += value
        elif tag & 7 or not tag:
            raise _damaged("protocol buffer")


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, at + index + 1
    raise _damaged("protocol buffer")


def _parse(text: str | bytes) -> Any:
    _check_size(len(text))
    data = text.encode(errors="replace") if isinstance(text, str) else text
    if sum(map(data.count, b"[{")) > MAX_CONTAINERS or sum(map(data.count, b",:")) > MAX_VALUES:
        limits = f"{MAX_CONTAINERS:,} lists and objects, or {MAX_VALUES:,} keys and values"
        raise UnreadableError(f"its model config has more than the limit of {limits}")
    try:
        return json.loads(text, object_hook=_untuple)
    except ValueError as error:
        raise UnreadableError(f"its model config is not valid JSON: {error}") from None


def _untuple(value: dict[str, Any]) -> Any:
    """Each version of Keras has its own way to write a tuple or a shape."""
    if value.get("class_name") not in ("__tuple__", "TensorShape"):
        return value
    items = value.get("items", value.get("config"))
    return items.get("value") if isinstance(items, dict) else items


def _damaged(kind: str) -> UnreadableError:
    return UnreadableError(f"it is not a whole {kind}, so it may be truncated or damaged")


def _check_size(size: int) -> None:
    if size > MAX_CONFIG_BYTES:
        raise UnreadableError(f"its model config is larger than the limit of {MAX_CONFIG_BYTES // 2**20} MB")


def _is_keras_2(version: object) -> bool:
    return (version.decode(errors="replace") if isinstance(version, bytes) else str(version)).startswith(("1.", "2."))
