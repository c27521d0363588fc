"""X (Twitter) API v1.1."""

import html
from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct, field

from stancekit.importers.item import Item, Platform, handle


class User(Struct):
    id_str: str
    screen_name: str = ""


class Entities(Struct):
    user_mentions: list[User] = []


class Tweet(Struct):
    id_str: str | None = None
    user: User | None = None
    created_at: str | None = None
    text: str | None = None
    full_text: str | None = None
    lang: str | None = None
    entities: Entities = field(default_factory=Entities)
    in_reply_to_user_id_str: str | None = None
    is_quote_status: bool = False
    extended_tweet: "Tweet | None" = None
    retweeted_status: "Tweet | None" = None
    quoted_status: "Tweet | None" = None
    statuses: "list[Tweet] | None" = None  # A page of search results.


def _author(tweet: Tweet | None) -> str | None:
    return tweet.user.id_str if tweet and tweet.user else None


def _read(tweet: Tweet) -> Iterator[Item | str]:
    if tweet.statuses is not None:
        yield from (item for status in tweet.statuses for item in _read(status))
        return
    if not (tweet.id_str and tweet.user and tweet.created_at):
        yield "a notice, not a tweet"
        return
    time = datetime.strptime(tweet.created_at, "%a %b %d %H:%M:%S %z %Y").timestamp()
    names = [(handle(tweet.user.screen_name), tweet.user.id_str)]
    item = Item(tweet.id_str, tweet.user.id_str, time, language=tweet.lang, names=names)
    if tweet.retweeted_status:
        item.links = [("retweet", _author(tweet.retweeted_status))]
    else:
        whole = tweet.extended_tweet or tweet
        item.text = html.unescape(whole.full_text or whole.text or "") or None
        item.links = [("reply", tweet.in_reply_to_user_id_str)] if tweet.in_reply_to_user_id_str else []
        item.links += [("quote", _author(tweet.quoted_status))] if tweet.quoted_status or tweet.is_quote_status else []
        item.links += [("mention", user.id_str) for user in whole.entities.user_mentions]
    yield item


X_V1 = Platform(
    "X v1.1", lambda record: {"id_str", "user"} <= record.keys() or "statuses" in record, Tweet, lambda: _read
)
