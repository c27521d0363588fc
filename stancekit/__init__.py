"""Few-shot stance detection from what people write and whom they talk to.

This is the whole public API. Each name is imported when first used, so start-up stays quick.
"""

lazy from .contract.hooks import hookimpl as hookimpl
lazy from .contract.item import Item as Item, handle as handle, seconds as seconds
lazy from .contract.options import GraphOptions as GraphOptions, ModelOptions as ModelOptions, Options as Options
lazy from .contract.problem import Problem as Problem
lazy from .contract.task import Prediction as Prediction, Task as Task
lazy from .contract.vectors import Vectors as Vectors
lazy from .corpus.classes import meaning as meaning
lazy from .corpus.codebook import Target as Target
lazy from .corpus.corpus import Corpus as Corpus
lazy from .corpus.demo import demo as demo
lazy from .corpus.load import load as load
lazy from .egonets.signs import signed_ties as signed_ties
lazy from .egonets.ties import ties as ties
lazy from .errors import PluginError as PluginError, StancekitError as StancekitError
lazy from .graph.graph import Graph as Graph
lazy from .graph.walks import igraph_seeded as igraph_seeded
lazy from .hardware import has_bfloat16 as has_bfloat16
lazy from .ids import batches as batches, number as number
lazy from .learning.calibration import fit_weights as fit_weights
lazy from .learning.finetune import FinetuneOptions as FinetuneOptions, finetune as finetune
lazy from .learning.mlp import fit_mlp as fit_mlp
lazy from .registry.defaults import node2vec as node2vec
lazy from .registry.head import fit_head as fit_head
lazy from .store.cache import cached as cached
lazy from .store.rows import cached_per_text as cached_per_text
lazy from .store.upkeep import cache_usage as cache_usage, clear_cache as clear_cache
lazy from .text.encoder import encode as encode, entail as entail, word_vectors as word_vectors
lazy from .text.models import load_model as load_model, torch_device as torch_device
lazy from .text.ngrams import ngrams as ngrams
lazy from .text.passages import passage as passage
lazy from .text.weighting import (
    inverse_frequencies as inverse_frequencies,
    tfidf as tfidf,
    unit_rows as unit_rows,
    weighted as weighted,
)
lazy from .workflows.bench import bench as bench
lazy from .workflows.check import check_plugin as check_plugin
lazy from .workflows.egonet import EgoNetworks as EgoNetworks, egonet as egonet
lazy from .workflows.features import features as features
lazy from .workflows.importing import import_files as import_files
lazy from .workflows.predict import Predicted as Predicted, predict as predict
lazy from .workflows.run import run as run
lazy from .workflows.runs import Run as Run, open_run as open_run
lazy from .workflows.sample import sample as sample
lazy from .workflows.scaffold import new_plugin as new_plugin
lazy from .workflows.vote import vote as vote

__all__ = [name for name in dir() if not name.startswith("_")]
