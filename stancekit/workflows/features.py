"""`features`: what is installed, and what a corpus can feed."""

import threading
from dataclasses import dataclass, field
from typing import Any, Unpack

from stancekit.errors import StancekitError
from stancekit.registry.feature import Feature
from stancekit.registry.find import Catalogue
from stancekit.registry.selection import describe_need
from stancekit.workflows.settings import CorpusLike, Settings, open_corpus, resolve

_PATIENCE = 5


@dataclass(frozen=True)
class FeatureInfo:
    """`lacks` is what the corpus would need to feed the feature; `error` is why it could not be loaded."""

    name: str
    summary: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    lacks: tuple[str, ...] = ()
    error: str | None = None


def features(corpus: CorpusLike = None, **options: Unpack[Settings]) -> list[FeatureInfo]:
    """Every feature with its options. A broken or slow plugin is listed with its error, and harms no other."""
    settings = resolve(options)
    data = None if corpus is None else open_corpus(corpus, settings)
    catalogue = Catalogue(settings["plugin"])

    def describe(name: str) -> None:
        try:
            feature = Feature(catalogue.find(name))
        except StancekitError as error:
            listing[name] = FeatureInfo(name, error=str(error))
        else:
            lacks = tuple(map(describe_need, feature.unmet(data))) if data else ()
            listing[name] = FeatureInfo(name, feature.summary, feature.options.as_dict(), lacks)

    slow = f"It took over {_PATIENCE} s to import. Move its heavy imports into its hooks."
    listing = {name: FeatureInfo(name, error=slow) for name in catalogue.names}
    for name in listing:
        thread = threading.Thread(target=describe, args=[name], daemon=True)
        thread.start()
        thread.join(_PATIENCE)
    return list(listing.values())
