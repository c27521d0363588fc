"""RoBERTa fine-tuned on (text, target) by the paper's recipe. It wants a GPU."""

import stancekit as sk

needs = ["posts.text"]
Options = sk.FinetuneOptions


@sk.hookimpl
def predict(tasks: list[sk.Task], options: Options, seed: int) -> list[sk.Prediction]:
    return sk.finetune(tasks, options, seed)
