"""What `[tool.outlayer]` may hold, and its reading."""

import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from outlayer.errors import OutlayerError, did_you_mean
from outlayer.linting.declarations import Declaration
from outlayer.records import Severity, display_path


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, alias_generator=lambda name: name.replace("_", "-")
    )

    select: list[str] | None = None
    ignore: list[str] = []
    exclude: list[str] = ["_build/", "dist/"]
    extend_exclude: list[str] = []
    per_file_ignores: dict[str, list[str]] = {}
    severity: dict[str, Severity] = {}
    fail_on: Severity = "error"
    rules: str | None = None
    targets: dict[str, Declaration] = {}


def read_settings(file: str) -> Settings | None:
    """The settings in a pyproject.toml, if it has any."""
    try:
        data = Path(file).read_bytes() if os.path.isfile(file) else b""
    except OSError:
        return None  # another user's file, in a folder above the project
    if b"outlayer" not in data:
        return None
    try:
        tools = tomllib.loads(data.decode("utf-8-sig")).get("tool")
    except (ValueError, RecursionError) as error:
        raise OutlayerError(f"{display_path(file)} is not valid TOML: {error}") from None
    if not isinstance(tools, dict) or "outlayer" not in tools:
        return None
    return validate(Settings, tools["outlayer"], f"{display_path(file)}: tool.outlayer.")


def validate[Model: BaseModel](model: type[Model], values: Any, prefix: str) -> Model:
    """`prefix` turns a key into the place where the user wrote it."""
    try:
        return model.model_validate(values)
    except ValidationError as errors:
        error = errors.errors()[0]
    keys = [key for key in error["loc"] if isinstance(key, str)]
    place = (prefix + ".".join(keys)).removesuffix(".")
    if error["type"] != "extra_forbidden":
        wanted = "Input should be a table" if error["type"] in ("model_type", "dict_type") else error["msg"]
        raise OutlayerError(f"{place}: {wanted.removeprefix('Input ')}, not {error['input']!r}.")
    owner = model if len(keys) == 1 else Declaration
    if keys[-1] in Declaration.model_fields:
        raise OutlayerError(f'{place}: labels are declared by path. Move it under [tool.outlayer.targets."*"].')
    known = [field.alias or name for name, field in owner.model_fields.items()]
    raise OutlayerError(
        f"{place}: there is no such key.{did_you_mean(keys[-1], known)} The keys are {', '.join(known)}."
    )
