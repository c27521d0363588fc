"""Typed options. A plugin's class `Options` extends one of these."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import msgspec
from msgspec import Meta

from stancekit.errors import StancekitError, unknown
from stancekit.hardware import Precision, chosen_precision, device_name
from stancekit.store.codec import path_stamp
from stancekit.text.models import model_version

Count = Annotated[int, Meta(ge=1)]
Positive = Annotated[float, Meta(gt=0, lt=1e12)]


def _paths(value: Any) -> Iterator[Path]:
    """The files and folders that a value names, alone or within lists and dicts."""
    if isinstance(value, dict | list | tuple):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _paths(item)
    # A mark such as "/" or "." is more likely a separator. `Path.exists` would raise on a long sentence.
    elif isinstance(value, str) and any(map(str.isalnum, value)) and os.path.exists(value):  # noqa: PTH110
        yield Path(value)


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Annotated fields with defaults, which `--set PLUGIN.KEY=VALUE` overrides."""

    def versions(self) -> dict[str, Any]:
        """The versions of outside things that results depend on: by default, of any file that an option names."""
        stamps = {key: [*map(path_stamp, _paths(value))] for key, value in self.as_dict().items()}
        return {key: stamp for key, stamp in stamps.items() if stamp}

    def as_dict(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self, enc_hook=str))

    @property
    def fingerprint(self) -> list[Any]:
        return [self.as_dict(), self.versions()]

    @classmethod
    def parse(cls, plugin: str, values: dict[str, Any]) -> Options:
        """Options from strings or typed values."""
        for key in values.keys() - set(cls.__struct_fields__):
            raise unknown(f"option of {plugin}", key, cls.__struct_fields__)
        try:
            values = msgspec.to_builtins(values, enc_hook=str)
            return msgspec.convert(values, cls, strict=False, dec_hook=lambda kind, value: kind(value))
        except msgspec.ValidationError as error:
            raise StancekitError(f"Bad option for {plugin}: {str(error).replace('$.', f'{plugin}.')}.") from error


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

    allows_int8: ClassVar[bool] = True  # As `encode` and `entail` do.
    model: str = "FacebookAI/roberta-base"
    max_tokens: Annotated[int, Meta(ge=16)] = 128
    precision: Precision = "auto"

    def versions(self) -> dict[str, Any]:
        chosen = {"precision": chosen_precision(self.precision, self.allows_int8), "device": device_name()}
        return super().versions() | {"model": model_version(self.model)} | chosen
