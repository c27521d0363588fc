from .contract.hooks import hookimpl as hookimpl
from .contract.item import Item as Item, handle as handle, seconds as seconds
from .contract.options import GraphOptions as GraphOptions, ModelOptions as ModelOptions, Options as Options
from .contract.problem import Problem as Problem
from .contract.task import Prediction as Prediction, Task as Task
from .contract.vectors import Vectors as Vectors
from .corpus.classes import meaning as meaning
from .corpus.codebook import Target as Target
from .corpus.corpus import Corpus as Corpus
from .corpus.demo import demo as demo
from .corpus.load import load as load
from .egonets.signs import signed_ties as signed_ties
from .egonets.ties import ties as ties
from .errors import PluginError as PluginError, StancekitError as StancekitError
from .graph.graph import Graph as Graph
from .graph.walks import igraph_seeded as igraph_seeded
from .hardware import has_bfloat16 as has_bfloat16
from .ids import batches as batches, number as number
from .learning.calibration import fit_weights as fit_weights
from .learning.finetune import FinetuneOptions as FinetuneOptions, finetune as finetune
from .learning.mlp import fit_mlp as fit_mlp
from .registry.defaults import node2vec as node2vec
from .registry.head import fit_head as fit_head
from .store.cache import cached as cached
from .store.rows import cached_per_text as cached_per_text
from .store.upkeep import cache_usage as cache_usage, clear_cache as clear_cache
from .text.encoder import encode as encode, entail as entail, word_vectors as word_vectors
from .text.models import load_model as load_model, torch_device as torch_device
from .text.ngrams import ngrams as ngrams
from .text.passages import passage as passage
from .text.weighting import (
    inverse_frequencies as inverse_frequencies,
    tfidf as tfidf,
    unit_rows as unit_rows,
    weighted as weighted,
)
from .workflows.bench import bench as bench
from .workflows.check import check_plugin as check_plugin
from .workflows.egonet import EgoNetworks as EgoNetworks, egonet as egonet
from .workflows.features import features as features
from .workflows.importing import import_files as import_files
from .workflows.predict import Predicted as Predicted, predict as predict
from .workflows.run import run as run
from .workflows.runs import Run as Run, open_run as open_run
from .workflows.sample import sample as sample
from .workflows.scaffold import new_plugin as new_plugin
from .workflows.vote import vote as vote
