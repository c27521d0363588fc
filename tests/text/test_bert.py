import numpy as np
import pytest
import torch
import transformers

import stancekit as sk
from stancekit import hardware, runtime
from stancekit.text import attention, gpu_attention
from stancekit.text.bert import is_supported

RELATIVE = {
    "relative_attention": True,
    "pos_att_type": ["p2c", "c2p"],
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
}
KINDS = {
    "bert": ("bert", {}),
    "roberta": ("roberta", {}),
    "xlm-roberta": ("xlm-roberta", {}),
    "deberta": ("deberta-v2", RELATIVE | {"position_buckets": 256}),
    "deberta with few buckets": ("deberta-v2", RELATIVE | {"position_buckets": 8}),
}
OTHER = "electra", {}  # It runs through transformers' own code.
needs_int8 = pytest.mark.skipif(not hardware.has_int8(hardware.device_name()), reason="This device has no fast int8.")


@pytest.fixture
def texts(demo):
    """Of lengths on either side of the kernel's tiles."""
    words = " ".join(demo.posts["text"].to_pylist()[:100]).split()
    return [" ".join(words[count : 2 * count]) for count in (0, 1, 2, 9, 21, 22, 23, 24, 25, 26, 27, 28, 55, 58, 90)]


def saved(folder, tiny_model, kind, more, width, spread):
    """A random classifier, and its tokenizer. Its layer norms have outliers, as trained ones do."""
    shape = {"hidden_size": width, "pooler_hidden_size": width, "intermediate_size": 2 * width}
    shape |= {"vocab_size": 999, "num_attention_heads": 2, "num_hidden_layers": 2, "initializer_range": spread}
    config = transformers.AutoConfig.for_model(kind, id2label={0: "entailment", 1: "other"}, **shape, **more)
    torch.manual_seed(0)
    network = transformers.AutoModelForSequenceClassification.from_config(config).eval()
    for name, parameter in network.named_parameters():
        if name.endswith("bias"):
            parameter.data.normal_(0, 0.1)
        if name.endswith("attention.output.LayerNorm.weight"):
            parameter.data[3] = 8
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_model)
    for part in (network, tokenizer):
        part.save_pretrained(folder)
    return network, tokenizer


@pytest.mark.parametrize("kind", KINDS)
def test_our_encoders_equal_those_of_transformers(kind, tiny_model, texts, tmp_path):
    network, tokenizer = saved(tmp_path, tiny_model, *KINDS[kind], width=24, spread=0.3)
    hypotheses = ["the plan"] * len(texts)
    with torch.no_grad():
        pairs = (tokenizer([text], ["the plan"], return_tensors="pt") for text in texts)
        outputs = [network(**pair, output_hidden_states=True) for pair in pairs]
        entailed = [np.r_[-each.logits[0].diff(), each.hidden_states[-1][0, 0]] for each in outputs]
        means = [network.base_model(**tokenizer(text, return_tensors="pt"))[0][0].mean(0) for text in texts]
    assert is_supported(network)
    np.testing.assert_allclose(sk.entail(texts, hypotheses, str(tmp_path), precision="float32"), entailed, atol=2e-4)
    np.testing.assert_allclose(sk.encode(texts, str(tmp_path), precision="float32"), means, atol=2e-4)


@pytest.mark.parametrize("relative", [False, True])
@pytest.mark.parametrize(("length", "queries"), [(1, 1), (13, 1), (13, 13), (40, 40)])
def test_the_gpus_attention_equals_the_cpus(length, queries, relative):
    rng = np.random.default_rng(0)
    projected = rng.normal(size=(3, length, 3, 2, 8)).astype(np.float32)
    positions = attention.position_tables(*rng.normal(size=(2, 79, 2, 8))) if relative else attention.NO_POSITIONS
    found = gpu_attention.attend(torch.from_numpy(projected), queries, torch.from_numpy(positions))
    np.testing.assert_allclose(found, attention.attend(projected, queries, positions), atol=1e-4)


@pytest.mark.parametrize("precision", ["bfloat16", pytest.param("int8", marks=needs_int8)])
@pytest.mark.parametrize("kind", [KINDS["roberta"], KINDS["deberta"], OTHER], ids=lambda kind: kind[0])
def test_narrow_numbers_stay_close_to_float32(kind, precision, tiny_model, texts, tmp_path):
    saved(tmp_path, tiny_model, *kind, width=128, spread=0.08)
    exact, narrow = (
        sk.entail(texts, ["the plan"] * len(texts), str(tmp_path), precision=name) for name in ("float32", precision)
    )
    assert 0 < np.linalg.norm(narrow - exact) < 0.2 * np.linalg.norm(exact - exact.mean(0))


@pytest.mark.parametrize("precision", ["float32", "auto"])
def test_an_answer_depends_on_no_other_text(precision, tiny_model, demo, tmp_path):
    saved(tmp_path, tiny_model, *KINDS["deberta"], width=128, spread=0.08)
    texts = demo.posts["text"].to_pylist()[:300]

    def read(texts, jobs):
        with runtime.using(cache=False, jobs=jobs):
            sk.encode(["Another model takes its place, so that it is calibrated again."], tiny_model)
            return sk.entail(texts, ["the plan"] * len(texts), str(tmp_path), precision=precision)

    assert (read(texts, 2)[::17] == read(texts[::17], 1)).all()
