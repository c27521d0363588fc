import logging
import sys
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

import stancekit as sk
from stancekit.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def shared_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STANCEKIT_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("STANCEKIT_TRACEBACK", raising=False)
        yield


@pytest.fixture
def empty_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("STANCEKIT_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def demo():
    return sk.demo(authors=150)


@pytest.fixture
def files(tmp_path):
    """Write files, as files(posts_csv="..."), into a new folder."""

    def write(**contents):
        folder = tmp_path / f"files{len(list(tmp_path.iterdir()))}"
        folder.mkdir()
        for name, content in contents.items():
            path = folder / ".".join(name.rsplit("_", 1))
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder

    return write


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Run the command line in this process, in a scratch folder."""
    monkeypatch.chdir(tmp_path)
    log = logging.getLogger("stancekit")

    def call(*words):
        monkeypatch.setattr(sys, "argv", ["stancekit", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code, *capsys.readouterr())

    yield call
    log.handlers, log.propagate, log.level = [], True, logging.NOTSET


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, demo):
    """A random two-layer RoBERTa that knows the demo's words, with an entailment head."""
    import tokenizers
    import torch
    import transformers

    words = tokenizers.Tokenizer(tokenizers.models.WordLevel(unk_token="<unk>"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    specials = ["<s>", "<pad>", "</s>", "<unk>"]
    trainer = tokenizers.trainers.WordLevelTrainer(special_tokens=specials)
    words.train_from_iterator(demo.posts["text"].to_pylist(), trainer)
    words.post_processor = tokenizers.processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    config = transformers.RobertaConfig(
        vocab_size=words.get_vocab_size(),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=130,
        id2label={0: "entailment", 1: "not_entailment"},
    )
    folder = tmp_path_factory.mktemp("tiny")
    torch.manual_seed(0)
    transformers.RobertaForSequenceClassification(config).save_pretrained(folder)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, pad_token="<pad>", unk_token="<unk>")
    tokenizer.save_pretrained(folder)
    return str(folder)
