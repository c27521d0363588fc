"""What is read off a network, as a function from an unpadded batch of tokens to a row for each text."""

from collections.abc import Callable
from typing import Any

import torch

from stancekit.errors import StancekitError
from stancekit.text import bert
from stancekit.text.packing import pack

Reader = Callable[[dict[str, Any]], Any]


def mean_pooling(network: Any, max_length: int, in_int8: bool) -> Reader:
    if bert.is_supported(network):
        encoder = bert.Encoder(network, max_length, in_int8)
        return lambda batch: encoder(batch).mean(1)
    pack(network, in_int8)
    return lambda batch: network(**batch).last_hidden_state.float().mean(1)


def entailment(network: Any, max_length: int, in_int8: bool) -> Reader:
    """The log odds of entailment, then the state that the model decides from."""
    entails = torch.tensor([name.lower().startswith("entail") for _, name in sorted(network.config.id2label.items())])
    if entails.sum() != 1:
        raise StancekitError("The model has no class 'entailment'. Name an NLI model.")
    classify = (_bert_classifier if bert.is_supported(network) else _any_classifier)(network, max_length, in_int8)

    def read(batch: dict[str, Any]) -> Any:
        logits, state = (part.float().cpu() for part in classify(batch))
        log_odds = logits[:, entails] - logits[:, ~entails].double().logsumexp(1, keepdim=True)
        return torch.cat([log_odds.float(), state], 1)

    return read


def _bert_classifier(network: Any, max_length: int, in_int8: bool) -> Reader:
    encoder = bert.Encoder(network, max_length, in_int8)
    # DeBERTa's pooler is the classifier's, and BERT's the encoder's. RoBERTa's is part of its last layer.
    pooler = getattr(network, "pooler", None) or network.base_model.pooler or torch.nn.Identity()
    head = torch.nn.Sequential(pooler, network.classifier).float()
    pack(head, in_int8=False)

    def classify(batch: dict[str, Any]) -> tuple[Any, Any]:
        first = encoder(batch, first_only=True)
        return head(first), first[:, 0]

    return classify


def _any_classifier(network: Any, max_length: int, in_int8: bool) -> Reader:
    pack(network, in_int8)

    def classify(batch: dict[str, Any]) -> tuple[Any, Any]:
        output = network(**batch, output_hidden_states=True)
        if network.config.is_encoder_decoder:  # Such a model, BART for one, decides from its last token.
            return output.logits, output.decoder_hidden_states[-1][:, -1]
        return output.logits, output.hidden_states[-1][:, 0]

    return classify
