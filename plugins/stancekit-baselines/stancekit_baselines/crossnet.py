"""CrossNet: a BiLSTM over the target starts a BiLSTM over the text, which self-attention then reads."""

import numpy as np

import stancekit as sk
from stancekit_baselines.training import fit_and_predict

needs = ["posts.text"]


class Options(sk.ModelOptions, frozen=True):
    allows_int8 = False
    model: str = "google-bert/bert-base-uncased"
    dimensions: int = 200
    epochs: int = 12


@sk.hookimpl
def predict(tasks: list[sk.Task], options: Options, seed: int) -> list[sk.Prediction]:
    from stancekit_baselines.networks import CrossNet

    tokenizer, encoder = sk.load_model(options.model)
    table = encoder.get_input_embeddings().weight.detach().numpy()
    table = table - table.mean(0)
    words = table @ np.linalg.eigh(table.T @ table)[1][:, -options.dimensions :]
    words *= 0.5 / words.std()  # About the scale of GloVe.
    posts = tasks[0].posts
    texts, targets = (
        tokenizer(posts[name].fill_null("").to_pylist(), truncation=True, max_length=options.max_tokens)["input_ids"]
        for name in ("text", "target")
    )
    usable, classes = posts["text"].is_valid().to_numpy(), len(tasks[0].classes)
    return [
        fit_and_predict(task, usable, lambda _: CrossNet(words, texts, targets, classes), options.epochs, seed)
        for task in tasks
    ]
