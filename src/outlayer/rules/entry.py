"""The base of everything that a rules file or the settings hold.

pydantic validates what a user writes against an entry's annotations. It takes longer to load than the lint of a file
does, so it is loaded only then: annotations are not evaluated before, and `limits` and `converted` import it late.
"""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Self, dataclass_transform, get_origin, get_type_hints

from outlayer.storage.plain import Record

if TYPE_CHECKING:
    from pydantic import BaseModel


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Entry(Record):
    """Declare fields as in a dataclass. To call the class validates nothing; `validated` does."""

    _config: ClassVar[dict[str, Any]] = {}  # for pydantic

    @classmethod
    def validated(cls, values: object) -> Self:
        """Raises pydantic's ValidationError."""
        from pydantic import TypeAdapter

        return TypeAdapter(cls).validate_python(values)

    @classmethod
    def _prepared(cls, values: Any) -> Any:
        """What is validated in place of the values that the user wrote."""
        return values

    def _check(self) -> None:
        """Raise ValueError if the fields, though each is valid, do not fit together."""

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        return iter(self.given().items())

    @classmethod
    def __get_pydantic_core_schema__(cls, source: object, handler: Any) -> Any:
        from pydantic_core import core_schema

        def build(model: BaseModel) -> Entry:
            entry = cls(**{name: value for name, value in model if name in model.model_fields_set})
            entry._check()
            return entry

        schema = core_schema.no_info_before_validator_function(cls._prepared, handler.generate_schema(model_of(cls)))
        return core_schema.no_info_after_validator_function(build, schema)


def model_of(entry: type[Entry]) -> type[BaseModel]:
    """A pydantic model with the entry's fields."""
    from pydantic import ConfigDict, create_model

    hints = get_type_hints(entry, include_extras=True)
    fields: dict[str, Any] = {
        name: (hint, getattr(entry, name, ...)) for name, hint in hints.items() if get_origin(hint) is not ClassVar
    }
    config: Any = ConfigDict(extra="forbid", defer_build=True) | entry._config
    return create_model(entry.__name__, __config__=config, **fields)


def limits(**constraints: Any) -> Any:
    """For `Annotated`: the constraints of pydantic's `Field`."""
    from pydantic import Field

    return Field(**constraints)


def converted(function: Callable[[Any], Any]) -> Any:
    """For `Annotated`: a function that is applied to the value before it is validated."""
    from pydantic import BeforeValidator

    return BeforeValidator(function)
