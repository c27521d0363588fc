"""The words, word pairs and character runs of each post, weighted by rarity."""

import stancekit as sk

needs = ["posts.text"]


@sk.hookimpl
def build(corpus: sk.Corpus) -> sk.Vectors:
    posts = corpus.posts.filter(corpus.posts["text"].is_valid())
    return sk.Vectors.of_posts(posts, sk.tfidf(sk.ngrams(posts["text"], characters=True)))
