"""Each post's text through frozen RoBERTa, mean-pooled."""

import pyarrow as pa

import stancekit as sk

needs = ["posts.text"]
Options = sk.ModelOptions


@sk.hookimpl
def embed(posts: pa.Table, options: Options) -> sk.Vectors:
    posts = posts.filter(posts["text"].is_valid())
    vectors = sk.encode(
        posts["text"].to_pylist(), options.model, max_tokens=options.max_tokens, precision=options.precision
    )
    return sk.Vectors.of_posts(posts, vectors)
