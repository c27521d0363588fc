"""The commands. Nothing heavy is imported until one runs."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import stancekit as sk
from stancekit.cli import show
from stancekit.cli.options import CorpusOrDemo, shared

app = Typer(
    help="Who is for and who is against, from what people write and whom they talk to.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_Compare = Annotated[str | None, Option(metavar="A,B", help="Two rows to compare, paired. Default: the best two.")]


@app.command()
@shared("Features", "Protocol", "Reading", "Running")
def run(
    corpus: CorpusOrDemo = None,
    out: Annotated[Path, Option(metavar="DIR", help="The run folder.")] = Path("runs/{id}"),
    compare: _Compare = None,
    **options: Any,
) -> None:
    """Score features in the few-shot protocol."""
    show.run(sk.run(corpus or None, out=out, **options), compare=compare)


@app.command()
def vote(
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder.")],
    features: Annotated[list[str], Option(metavar="A,B", help="The features that vote.")],
    vote: Annotated[str, Option(metavar="NAME", help="majority, soft or stack.")] = "majority",
    compare: _Compare = None,
) -> None:
    """Add the vote of some features to a finished run. No feature is trained again."""
    result = sk.vote(run, features, vote)
    show.run(result, result.info["last_vote"], compare)


@app.command()
@shared("plugin", "Reading")
def features(
    corpus: Annotated[list[Path] | None, Argument(metavar="[CORPUS]...", help="A corpus to check.")] = None,
    **options: Any,
) -> None:
    """List the features and their options, and which a corpus can feed."""
    show.features(sk.features(corpus or None, **options), bool(corpus))


@app.command()
@shared("Features", "Protocol", "Reading", "Running")
def bench(
    corpus: CorpusOrDemo = None,
    json: Annotated[Path | None, Option(metavar="FILE", help="Write the figures here.")] = None,
    **options: Any,
) -> None:
    """Measure the time and memory of each stage of some features, with the cache off."""
    show.bench(sk.bench(corpus or None, out=json, **options))
