import numpy as np
import pytest

import stancekit as sk
from stancekit import runtime


def padded_reference(model, texts):
    import torch
    from transformers import AutoModel, AutoTokenizer

    batch = AutoTokenizer.from_pretrained(model)(texts, padding=True, return_tensors="pt")
    with torch.no_grad():
        states = AutoModel.from_pretrained(model).eval()(**batch).last_hidden_state
    mask = batch["attention_mask"][..., None]
    return ((states * mask).sum(1) / mask.sum(1)).numpy()


def test_vectors_equal_those_of_a_padded_batch(tiny_model, demo):
    texts = demo.posts["text"].to_pylist()[:60]
    np.testing.assert_allclose(
        sk.encode(texts, tiny_model, precision="float32"), padded_reference(tiny_model, texts), atol=1e-4
    )


def test_a_vector_depends_on_neither_jobs_nor_the_other_texts(tiny_model, demo):
    texts = demo.posts["text"].to_pylist()[:300]
    with runtime.using(cache=False, jobs=1):
        some = sk.encode(texts[::7], tiny_model)
    with runtime.using(cache=False, jobs=2):
        assert (sk.encode(texts, tiny_model)[::7] == some).all()


def test_each_text_is_encoded_once(tiny_model, empty_cache, caplog):
    caplog.set_level("INFO")
    sk.encode(["a vote", "the plan", "a vote"], tiny_model)
    sk.encode(["the plan", "hope " * 100_000], tiny_model)
    sk.encode(["a vote"], tiny_model)
    assert [m.split()[1] for m in caplog.messages if m.startswith("Reading")] == ["2", "1"]


def test_a_folder_that_is_no_model_is_a_clear_error(tmp_path):
    with pytest.raises(sk.StancekitError, match="Could not load the model"):
        sk.encode(["a"], str(tmp_path))


@pytest.mark.hub
def test_roberta_in_the_default_precision_stays_close_to_float32():
    texts, model = (
        ["The night bus should stay.", "No.", "Scrap the new bridge, it costs too much!"],
        "FacebookAI/roberta-base",
    )
    ours, theirs = sk.encode(texts, model), padded_reference(model, texts)
    assert ((ours * theirs).sum(1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1) > 0.999).all()


def test_a_bart_model_gives_entailment_whatever_the_text_holds(tiny_model, tmp_path):
    import torch
    import transformers

    sizes = {
        f"{part}_{name}": size for part in ("encoder", "decoder") for name, size in [("layers", 1), ("ffn_dim", 16)]
    }
    labels = {0: "contradiction", 1: "neutral", 2: "entailment"}
    network = transformers.BartForSequenceClassification(
        transformers.BartConfig(vocab_size=999, d_model=16, id2label=labels, **sizes)
    ).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_model)
    for part in (network, tokenizer):
        part.save_pretrained(tmp_path)
    rows = sk.entail(["a vote", "a </s>", "a b c d"], ["the plan"] * 3, str(tmp_path), precision="float32")
    with torch.no_grad():
        entails = network(input_ids=tokenizer("a vote", "the plan", return_tensors="pt").input_ids).logits.softmax(1)[
            0, 2
        ]
    assert (rows.shape, rows[0, 0]) == ((3, 17), pytest.approx(float(entails.logit()), abs=1e-4))
