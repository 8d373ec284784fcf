"""What `[tool.outlayer]` may hold, and its reading."""

import os
from typing import Any, ClassVar, Literal

from outlayer.errors import OutlayerError, did_you_mean
from outlayer.linting.declarations import Declaration
from outlayer.records import Severity, display_path
from outlayer.rules.entry import Entry, model_of
from outlayer.storage import plain

FailOn = Literal["error", "warning", "unresolved"]


class Settings(Entry):
    _config: ClassVar[dict[str, Any]] = {"alias_generator": lambda name: name.replace("_", "-")}

    select: list[str] | None = None
    ignore: list[str] = []
    exclude: list[str] = ["_build/", "dist/"]
    extend_exclude: list[str] = []
    per_file_ignores: dict[str, list[str]] = {}
    severity: dict[str, Severity] = {}
    fail_on: FailOn = "error"
    baseline: str | None = None
    rules: str | None = None
    targets: dict[str, Declaration] = {}


def read_settings(file: str, *, cache: bool) -> Settings | None:
    """The settings in a pyproject.toml, if it has any. With `cache`, the same content is validated only once."""
    if not os.path.isfile(file):
        return None
    try:
        with open(file, "rb") as opened:
            data = opened.read()
    except OSError:
        return None  # another user's file, in a folder above the project
    if b"outlayer" not in data:
        return None
    if not cache:
        return _parse(data, file)
    from outlayer.storage import folder

    if (stored := folder.read(ascii(data))) is None:
        folder.write(ascii(data), stored := plain.dumps(_parse(data, file)))
    settings: Settings | None = plain.loads(stored)
    return settings


def _parse(data: bytes, file: str) -> Settings | None:
    import tomllib

    try:
        tools = tomllib.loads(data.decode("utf-8-sig")).get("tool")
    except (ValueError, RecursionError) as error:
        raise OutlayerError(f"{display_path(file)} is not valid TOML: {error}") from None
    if not isinstance(tools, dict) or "outlayer" not in tools:
        return None
    return validate(Settings, tools["outlayer"], f"{display_path(file)}: tool.outlayer.")


def validate[Model: Entry](model: type[Model], values: Any, prefix: str) -> Model:
    """`prefix` turns a key into the place where the user wrote it."""
    from pydantic import ValidationError

    try:
        return model.validated(values)
    except ValidationError as errors:
        error = errors.errors()[0]
    keys = [key for key in error["loc"] if isinstance(key, str)]
    place = (prefix + ".".join(keys)).removesuffix(".")
    if error["type"] != "extra_forbidden":
        wanted = "Input should be a table" if error["type"] in ("model_type", "dict_type") else error["msg"]
        raise OutlayerError(f"{place}: {wanted.removeprefix('Input ')}, not {error['input']!r}.")
    owner = model if len(keys) == 1 else Declaration
    if keys[-1] in model_of(Declaration).model_fields:
        raise OutlayerError(f'{place}: labels are declared by path. Move it under [tool.outlayer.targets."*"].')
    known = [field.alias or name for name, field in model_of(owner).model_fields.items()]
    raise OutlayerError(
        f"{place}: there is no such key.{did_you_mean(keys[-1], known)} The keys are {', '.join(known)}."
    )
