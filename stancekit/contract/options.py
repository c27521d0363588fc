"""Typed options. A feature's class `Options` extends one of these."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from stancekit.errors import StancekitError, unknown
from stancekit.store.codec import path_stamp
from stancekit.text.models import model_version

Count = Annotated[int, Meta(ge=1)]
Positive = Annotated[float, Meta(gt=0, lt=1e12)]


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Annotated fields with defaults, which `--set FEATURE.KEY=VALUE` overrides."""

    def versions(self) -> dict[str, Any]:
        """The versions of outside things that results depend on: by default, of any file that an option names."""
        values = msgspec.structs.asdict(self)
        paths = {key: Path(value) for key, value in values.items() if isinstance(value, str | Path) and value}
        return {key: path_stamp(path) for key, path in paths.items() if len(str(path)) < 255 and path.exists()}

    def as_dict(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self, enc_hook=str))

    @property
    def fingerprint(self) -> list[Any]:
        return [self.as_dict(), self.versions()]

    @classmethod
    def parse(cls, feature: str, values: dict[str, Any]) -> "Options":
        """Options from strings or typed values."""
        for key in values.keys() - set(cls.__struct_fields__):
            raise unknown(f"option of {feature}", key, cls.__struct_fields__)
        try:
            values = {key: str(value) if isinstance(value, Path) else value for key, value in values.items()}
            return msgspec.convert(values, cls, strict=False, dec_hook=lambda kind, value: kind(value))
        except msgspec.ValidationError as error:
            raise StancekitError(f"Bad option for {feature}: {str(error).replace('$.', f'{feature}.')}.") from error


class GraphOptions(Options, frozen=True):
    """The settings of node2vec, which embeds a graph by default."""

    dimensions: Count = 128
    walks: Count = 10
    length: Annotated[int, Meta(ge=2)] = 80
    window: Count = 10
    negatives: Count = 5
    p: Positive = 1.0
    q: Positive = 1.0
    walker: Literal["native", "csrgraph", "igraph"] = "native"

    def __post_init__(self) -> None:
        if self.walker == "igraph" and not self.p == self.q == 1:
            raise ValueError("the igraph walker has no p and q; use walker=native or walker=csrgraph")


class ModelOptions(Options, frozen=True):
    """The settings of a pretrained transformer: a hub name or a folder."""

    model: str = "FacebookAI/roberta-base"
    max_tokens: Annotated[int, Meta(ge=16)] = 128
    precision: Literal["auto", "float32", "bfloat16"] = "auto"

    def versions(self) -> dict[str, Any]:
        return super().versions() | {"model": model_version(self.model)}
