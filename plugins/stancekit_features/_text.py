"""What the frozen text encoders share."""

import pyarrow as pa

import stancekit as sk


def encoded(posts: pa.Table, options: sk.ModelOptions) -> sk.Vectors:
    posts = posts.filter(posts["text"].is_valid())
    texts = posts["text"].to_pylist()
    vectors = sk.encode(texts, options.model, max_tokens=options.max_tokens, precision=options.precision)
    return sk.Vectors.of_posts(posts, vectors)
