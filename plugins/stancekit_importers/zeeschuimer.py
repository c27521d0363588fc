"""X as Zeeschuimer saves it: the web app's GraphQL results, which wrap a v1.1 tweet named `legacy`."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

import stancekit as sk
from stancekit_importers import x_v1
from stancekit_importers.x_post import UNKNOWN, Account, Post

title = "X from Zeeschuimer"


class User(Struct):
    rest_id: str | None = None
    core: x_v1.User | None = None  # The handle has moved here from `legacy`.
    legacy: x_v1.User | None = None


class UserResult(Struct):
    result: User | None = None


class Core(Struct):
    user_results: UserResult | None = None


class Note(Struct):
    """The whole text of a long post, or one of the two objects around it."""

    note_tweet_results: Note | None = None
    result: Note | None = None
    text: str | None = None
    entity_set: x_v1.Entities | None = None


class Edits(x_v1.Edits):
    edit_tweet_ids: list[str] | None = None


class Legacy(x_v1.Tweet):
    user_id_str: str | None = None
    retweeted_status_result: Record | None = None


class Record(Struct):
    """A tweet, or an object that wraps one."""

    data: Record | None = None
    result: Record | None = None
    tweet: Record | None = None
    rest_id: str | None = None
    core: Core | None = None
    legacy: Legacy | None = None
    note_tweet: Note | None = None
    edit_control: Edits | None = None
    quoted_status_result: Record | None = None

    def unwrapped(self) -> Record:
        inner = self.data or self.result or self.tweet
        return inner.unwrapped() if inner and not self.legacy else self


@sk.hookimpl
def recognise(record: dict[str, Any]) -> bool:
    saved = record.get("source_platform") in ("twitter.com", "x.com") and "data" in record
    return saved or {"rest_id", "legacy", "core"} <= record.keys()


@sk.hookimpl
def read(record: Record) -> Iterator[sk.Item | str]:
    tweet = record.unwrapped()
    post = _post(tweet)
    yield post.item() if post else "a post that was unavailable"
    retweeted = tweet.legacy.retweeted_status_result if tweet.legacy else None
    for shown in filter(None, (retweeted, tweet.quoted_status_result)):
        if post := _post(shown.unwrapped()):
            yield post.item(context=True)


def _post(tweet: Record) -> Post | None:
    handle, user = _author(tweet)
    if not (tweet.legacy and user and (number := tweet.rest_id or tweet.legacy.id_str)):
        return None
    post = x_v1.post_of(tweet.legacy, number, user)
    post.handle = handle
    if edits := tweet.edit_control:
        post.first_id = edits.initial_tweet_id or next(iter(edits.edit_tweet_ids or ()), None)
    if tweet.note_tweet and tweet.note_tweet.note_tweet_results:
        note = tweet.note_tweet.note_tweet_results.result
        if note and note.text:
            post.text = note.text
            post.mentioned += x_v1.mentioned(note.entity_set)
    if tweet.legacy.retweeted_status_result:
        post.retweeted = _author(tweet.legacy.retweeted_status_result)
    if tweet.quoted_status_result and (quoted := _author(tweet.quoted_status_result)) != UNKNOWN:
        post.quoted = quoted
    return post


def _author(record: Record) -> Account:
    tweet = record.unwrapped()
    user = (tweet.core and tweet.core.user_results and tweet.core.user_results.result) or User()
    handle = next((part.screen_name for part in (user.core, user.legacy) if part and part.screen_name), None)
    return handle, user.rest_id or (tweet.legacy.user_id_str if tweet.legacy else None)
