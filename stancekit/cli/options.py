"""Each option of the command line, described once."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Corpus = Annotated[list[Path], Argument(metavar="CORPUS...", help="A folder, or files, of posts and interactions.")]
CorpusOrDemo = Annotated[
    list[Path] | None, Argument(metavar="[CORPUS]...", help="A folder, or files. Default: the synthetic demo.")
]

# name: (type, placeholder, help)
_SHARED: dict[str, dict[str, tuple[Any, str, str]]] = {
    "Features": {
        "features": (list[str], "A,B+C", "Default: auto, a stack of those that suit. a+b is a voting group."),
        "head": (str, "NAME", "coupled (default), mlp or lightgbm."),
        "vote": (str, "NAME", "majority (default), soft or stack."),
        "set": (list[str], "FEATURE.KEY=VALUE", "An option of a feature. Repeatable."),
        "plugin": (list[Path], "FILE.py", "A feature in a file, named after it. Repeatable."),
        "text_feature": (str, "NAME", "The feature that 'text' and ct-tn use. Default: roberta."),
        "classes": (str, "favor,against", "Classes to use. Default: all that occur."),
        "source_posts": (int, "N", "Labelled posts taken from a source target. Default: 1000."),
        "seeds": (str, "N,N", "Default: 24,524,1024,1524,2024."),
    },
    "Protocol": {
        "pair": (list[str], "SOURCE:DESTINATION", "Repeatable. Default: every ordered pair of targets."),
        "shots": (str, "N,N", "Labelled posts taken from the destination. Default: 100,200,300,400."),
        "split": (str, "author|post", "What the test set shares nothing of. Default: author."),
        "preset": (str, "paper", "The paper's experiment. Other options override it."),
    },
    "Reading": {
        "labels": (list[Path], "FILE", "A sheet of labels, joined by post id or by user. Repeatable."),
        "column": (list[str], "ROLE=NAME", "A column's role, as in text=body. Repeatable."),
        "label": (list[str], "VALUE=CLASS", "A label's meaning, as in 1=favor. Repeatable."),
        "dates": (str, "day-first|month-first", "How to read dates such as 03/04/2020."),
    },
    "Running": {
        "config": (Path, "FILE.toml", "Options from a file. The command line overrides it."),
        "jobs": (int, "N", "Threads. Default: one per core."),
        "scheduler": (str, "ADDRESS", "Run embeddings and heads on this Dask cluster."),
        "device": (str, "NAME", "torch device for text models. Default: a CUDA GPU if there is one."),
    },
}


def shared(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command's `**options` the shared options of these names, or of these panels."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        *own, _ = inspect.signature(command).parameters.values()
        for panel, options in _SHARED.items():
            for name, (kind, placeholder, text) in options.items():
                if panel in names or name in names:
                    option = Option(
                        f"--{name.replace('_', '-')}", metavar=placeholder, help=text, rich_help_panel=panel
                    )
                    annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
                    own.append(
                        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
                    )
        command.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
        return command

    return decorate
