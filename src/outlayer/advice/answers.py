"""What the user says about the problem. Each answer is checked here on its own; the plan checks them together."""

from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, ValidationError, field_validator

from outlayer.errors import OutlayerError, did_you_mean
from outlayer.rules.schema import LabelForm, Per, simplify

Framework = Literal["keras", "torch", "flax", "transformers"]  # those that `suggest` writes code for
Probability = Annotated[float, Field(gt=0, lt=1)]
MAX_NODES = 10**9
FRAMEWORK_ALIASES = {
    "pytorch": "torch",
    "tensorflow": "keras",
    "tf": "keras",
    "jax": "flax",
    "nnx": "flax",
    "huggingface": "transformers",
    "hf": "transformers",
}


def _any_spelling(choices: Any, **aliases: str) -> BeforeValidator:
    known = {simplify(choice): choice for choice in get_args(choices)} | aliases
    return BeforeValidator(lambda word: known.get(simplify(word), word) if isinstance(word, str) else word)


class Answers(BaseModel):
    """One field for each option of `suggest`. A description says what the option takes."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    data: Path | None = Field(None, description="the path of a label file, or of a folder of classes")
    target: tuple[str, ...] = Field((), description="column names, numbers from 1, or ranges such as 6-24")
    encoding: str | None = Field(None, description="the name of a text encoding")
    task: str | None = Field(None, description="the name of a task")
    classes: int | None = Field(None, ge=2, le=MAX_NODES, description="a whole number from 2 to a billion")
    outputs: int = Field(1, ge=1, le=MAX_NODES, description="a whole number from 1 to a billion")
    labels: Annotated[LabelForm | None, _any_spelling(LabelForm, int="integer", ids="integer", sparse="integer")] = (
        Field(None, description="integer, one-hot, multi-hot or soft")
    )
    min: FiniteFloat | None = Field(None, description="a finite number")
    max: FiniteFloat | None = Field(None, description="a finite number")
    quantiles: tuple[Probability, ...] | None = Field(
        None, min_length=1, description="numbers above 0 and below 1, such as 0.1,0.5,0.9"
    )
    per: Annotated[Per, _any_spelling(Per)] = Field("sample", description="sample, token or pixel")
    threshold: Probability | None = Field(None, description="a probability above 0 and below 1")
    activation: str | None = Field(None, description="the name of an activation")
    loss: str | None = Field(None, description="the name of a loss")
    logits: bool = Field(False, description="true or false")
    framework: Annotated[Framework, _any_spelling(Framework, **FRAMEWORK_ALIASES)] = Field(
        "keras", description="keras, torch, flax or transformers"
    )

    @field_validator("target", mode="before")
    @classmethod
    def _as_names(cls, target: Any) -> Any:
        return [str(column) for column in (target if isinstance(target, list | tuple) else [target])]

    @field_validator("quantiles", mode="before")
    @classmethod
    def _split(cls, quantiles: Any) -> Any:
        return quantiles.replace(",", " ").split() if isinstance(quantiles, str) else quantiles

    @field_validator("quantiles")
    @classmethod
    def _sort(cls, quantiles: tuple[float, ...] | None) -> tuple[float, ...] | None:
        return quantiles and tuple(sorted(set(quantiles)))


class OptionError(OutlayerError):
    """A bad answer. The wizard shows the reason alone, as its user has typed no option."""

    def __init__(self, option: str, reason: str) -> None:
        super().__init__(f"--{option}: {reason}")
        self.reason = reason


def read_answers(**given: Any) -> Answers:
    """`None` stands for an option that was left out."""
    try:
        return Answers(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
    option = str(fault["loc"][0])
    wanted = Answers.model_fields[option].description or ""
    choices = wanted.replace(" or ", ", ").split(", ") if fault["type"] == "literal_error" else []
    hint = did_you_mean(str(fault["input"]), choices)
    raise OptionError(option, f"{fault['input']!r} will not do.{hint} Give {wanted}.")
