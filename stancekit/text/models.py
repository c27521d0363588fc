"""Finding and loading pretrained models. No model's own code is ever run."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

lazy import torch
lazy import transformers
lazy from huggingface_hub import hf_hub_download, try_to_load_from_cache

from stancekit.errors import StancekitError
from stancekit.hardware import device_name
from stancekit.store.codec import digest, path_stamp

# Models take turns, since torch's count of threads and its random numbers belong to the whole process.
torch_turn = threading.Lock()


def _unavailable(model: str, error: Exception) -> StancekitError:
    reason = str(error).strip().partition("\n")[0]
    return StancekitError(
        f"Could not load the model {model!r}: {reason}\nCheck the name and your connection, or give a "
        "model's folder with --set FEATURE.model=FOLDER."
    )


def _folder(model: str) -> Path:
    """A model's folder: the one named, or the hub's copy on this machine. Only a missing one is asked for."""
    if Path(model).is_dir():
        return Path(model)
    try:
        config = try_to_load_from_cache(model, "config.json")
        return Path(config if isinstance(config, str) else hf_hub_download(model, "config.json")).parent
    except Exception as error:  # The hub's client raises its own, its HTTP library's and the system's errors.
        raise _unavailable(model, error) from error


def model_version(model: str) -> str:
    """The commit of a hub model, or a stamp of a model's folder."""
    return digest(path_stamp(Path(model))) if Path(model).is_dir() else _folder(model).name


def load_model(model: str, kind: str = "AutoModel", **settings: Any) -> tuple[Any, Any]:
    """The tokenizer and the float32 network of a hub name or folder. `kind` names a transformers class."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()

    def load(source: str | Path, **where: Any) -> tuple[Any, Any]:
        where["trust_remote_code"] = False
        # A post that holds "</s>" or "[SEP]" is read as those characters.
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, split_special_tokens=True, **where)
        return tokenizer, getattr(transformers, kind).from_pretrained(source, dtype=torch.float32, **where, **settings)

    folder = _folder(model)
    try:
        if Path(model).is_dir():
            return load(folder)
        with suppress(OSError, ValueError):  # Weights are downloaded last, so a copy that has them is whole.
            if any(folder.glob("*.safetensors")) or any(folder.glob("*.bin")):
                return load(folder)
        return load(model, revision=folder.name)
    except (OSError, ValueError) as error:
        raise _unavailable(model, error) from error


def torch_device() -> Any:
    """The torch device that `--device` asks for; by default a CUDA GPU if there is one."""
    name = device_name()
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise StancekitError(f"The device {name!r} is not usable here. Try --device cpu.") from error
