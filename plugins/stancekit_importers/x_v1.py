"""X (Twitter) API v1.1."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

import stancekit as sk
from stancekit_importers.x_compliance import Notices, is_notice, read_notices
from stancekit_importers.x_post import Account, Post, linked_author, v1_seconds

title = "X v1.1"


class User(Struct):
    id_str: str | None = None
    screen_name: str | None = None


class Entities(Struct):
    user_mentions: list[User] | None = None


class Edits(Struct):
    initial_tweet_id: str | None = None


class Permalink(Struct):
    expanded: str | None = None


class Tweet(Notices):
    id_str: str | None = None
    user: User | None = None
    created_at: str | None = None
    text: str | None = None
    full_text: str | None = None
    lang: str | None = None
    entities: Entities | None = None
    edit_history: Edits | None = None
    in_reply_to_status_id_str: str | None = None
    conversation_id_str: str | None = None
    in_reply_to_user_id_str: str | None = None
    in_reply_to_screen_name: str | None = None
    is_quote_status: bool | None = None
    quoted_status_id_str: str | None = None
    quoted_status_permalink: Permalink | None = None
    extended_tweet: Tweet | None = None
    retweeted_status: Tweet | None = None
    quoted_status: Tweet | None = None
    statuses: list[Tweet] | None = None  # A page of search results.


Record = Tweet


@sk.hookimpl
def recognise(record: dict[str, Any]) -> bool:
    is_page = isinstance(record.get("statuses"), list) and (
        "search_metadata" in record or any(isinstance(each, dict) and "id_str" in each for each in record["statuses"])
    )
    return {"id_str", "user", "created_at"} <= record.keys() or is_page or is_notice(record)


@sk.hookimpl
def read(record: Tweet) -> Iterator[sk.Item | str]:
    if record.statuses is not None:
        yield from (item for status in record.statuses for item in read(status))
    elif record.id_str and record.user and record.user.id_str:
        yield post_of(record, record.id_str, record.user.id_str).item()
        for shown in filter(None, (record.retweeted_status, record.quoted_status)):
            if shown.id_str and shown.user and shown.user.id_str:
                yield post_of(shown, shown.id_str, shown.user.id_str).item(context=True)
    else:
        yield from list(read_notices(record)) or ["a notice, not a tweet"]


def post_of(tweet: Tweet, number: str, user: str) -> Post:
    whole = tweet.extended_tweet or tweet
    time = v1_seconds(tweet.created_at) if tweet.created_at else None
    post = Post(number, user, _author(tweet)[0], time, whole.full_text or whole.text, tweet.lang)
    post.first_id = tweet.edit_history.initial_tweet_id if tweet.edit_history else None
    post.parent, post.thread = tweet.in_reply_to_status_id_str, tweet.conversation_id_str
    post.mentioned = mentioned(whole.entities)
    if tweet.retweeted_status:
        post.retweeted = _author(tweet.retweeted_status)
    if tweet.in_reply_to_user_id_str:
        post.replied = (tweet.in_reply_to_screen_name, tweet.in_reply_to_user_id_str)
    if tweet.quoted_status:
        post.quoted = _author(tweet.quoted_status)
    elif tweet.is_quote_status:
        post.quoted = linked_author(
            tweet.quoted_status_id_str, [(tweet.quoted_status_permalink or Permalink()).expanded]
        )
    return post


def mentioned(entities: Entities | None) -> list[Account]:
    return [(user.screen_name, user.id_str) for user in (entities and entities.user_mentions) or ()]


def _author(tweet: Tweet) -> Account:
    user = tweet.user or User()
    return user.screen_name, user.id_str
