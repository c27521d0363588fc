"""Seeing and clearing the cache."""

import shutil

from stancekit.store.cache import cache_folder

_PARTS = ("steps", "texts", "spills")


def cache_usage() -> dict[str, int]:
    """The bytes in each folder of the cache."""
    folders = [cache_folder() / part for part in _PARTS]
    return {str(folder): sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) for folder in folders}


def clear_cache() -> None:
    """Delete every cached result. Downloaded models belong to the Hugging Face cache, and stay."""
    for part in _PARTS:
        shutil.rmtree(cache_folder() / part, ignore_errors=True)
