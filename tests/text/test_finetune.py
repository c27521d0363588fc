"""These run on a GPU where there is one."""

import copy

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given, strategies as st

import stancekit as sk
from stancekit.learning import classifiers
from stancekit.learning.trainer import Trainer

RATE = 1e-2


def classifier(kind, dropout):
    shape = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2, "num_hidden_layers": 2}
    dropouts = dict.fromkeys(("hidden_dropout_prob", "attention_probs_dropout_prob"), dropout)
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=50, num_labels=3, pad_token_id=1, initializer_range=0.2, **shape, **dropouts
    )
    torch.manual_seed(0)
    return transformers.AutoModelForSequenceClassification.from_config(config).to(sk.torch_device())


def batch(size, longest, seed):
    rng = np.random.default_rng(seed)
    lengths = [longest, *rng.integers(1, longest, size - 1)]
    return [{"input_ids": rng.integers(2, 50, length).tolist()} for length in lengths], rng.integers(3, size=size)


@pytest.fixture
def tokenizer(tiny_model):
    return transformers.AutoTokenizer.from_pretrained(tiny_model)


@pytest.mark.parametrize("kind", ["roberta", "xlm-roberta", "electra"])
def test_training_equals_a_plain_loop_over_padded_batches(kind, tokenizer):
    network = classifier(kind, dropout=0)
    plain = copy.deepcopy(network).train()
    # Several parts, a line that is just full, a wider line, a lone text, and a shape that comes again.
    batches = [batch(150, 128, 0), batch(9, 200, 1), batch(1, 5, 2), batch(1, 7, 3)]
    query = batch(40, 130, 4)[0]

    def logits(texts):
        return plain(**tokenizer.pad(texts, return_tensors="pt").to(plain.device)).logits

    before, optimiser = logits(query).softmax(1).detach().cpu(), torch.optim.AdamW(plain.parameters(), RATE)
    for texts, labels in batches:
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(logits(texts), torch.tensor(labels, device=plain.device)).backward()
        optimiser.step()
    after = logits(query).softmax(1).detach().cpu()

    trainer = Trainer(network, tokenizer, "float32")
    np.testing.assert_allclose(trainer.probabilities(query), before, atol=1e-4)
    trainer.fit(batches, RATE)
    np.testing.assert_allclose(trainer.probabilities(query), after, atol=2e-3)
    assert (after - before).abs().mean() > 0.05


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_dropout_follows_the_seed_and_not_what_was_trained_before(precision, tokenizer):
    trainer = Trainer(classifier("roberta", dropout=0.2), tokenizer, precision)
    batches = [batch(size, 60, size) for size in (20, 3, 20)]

    def trained(seed):
        torch.manual_seed(seed)
        trainer.fit(batches, RATE)
        return trainer.probabilities(batches[0][0])

    first, other, again = trained(0), trained(1), trained(0)
    assert (first == again).all()
    assert np.abs(first - other).max() > 0.01


@given(st.lists(st.integers(1, 128), min_size=1, max_size=60))
def test_texts_neither_overlap_nor_cross_the_end_of_a_line(lengths):
    lengths = np.array(lengths)
    starts = classifiers._first_fit(lengths, 128)
    order = starts.argsort()
    assert (starts % 128 + lengths <= 128).all()
    assert ((starts + lengths)[order][:-1] <= starts[order][1:]).all()
