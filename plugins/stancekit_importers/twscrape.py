"""X as twscrape and snscrape save it."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

import stancekit as sk
from stancekit_importers.x_post import UNKNOWN, Account, Post

title = "X from twscrape"


class User(Struct):
    id: int | str | None = None
    id_str: str | None = None
    username: str | None = None

    @property
    def account(self) -> Account:
        return self.username, self.id_str or (str(self.id) if self.id else None)


class Record(Struct, rename="camel"):
    id: int | str | None = None
    id_str: str | None = field(default=None, name="id_str")  # Exact, where a tool has rounded `id`.
    user: User | None = None
    date: str | None = None
    lang: str | None = None
    raw_content: str | None = None
    content: str | None = None  # snscrape's earlier name.
    mentioned_users: list[User] | None = None
    in_reply_to_tweet_id: int | str | None = None
    conversation_id: int | str | None = None
    conversation_id_str: str | None = None
    in_reply_to_tweet_id_str: str | None = None
    in_reply_to_user: User | None = None
    retweeted_tweet: Record | None = None
    quoted_tweet: Record | None = None

    @property
    def author(self) -> Account:
        return self.user.account if self.user else UNKNOWN


@sk.hookimpl
def recognise(record: dict[str, Any]) -> bool:
    has_text = "rawContent" in record or {"content", "conversationId"} <= record.keys()
    return has_text and "date" in record and isinstance(record.get("user"), dict)


@sk.hookimpl
def read(record: Record) -> Iterator[sk.Item | str]:
    post = _post(record)
    yield post.item() if post else "no author"
    for shown in filter(None, (record.retweeted_tweet, record.quoted_tweet)):
        if post := _post(shown):
            yield post.item(context=True)


def _post(record: Record) -> Post | None:
    handle, user = record.author
    if not (record.id and user):
        return None
    number, text = record.id_str or str(record.id), record.raw_content or record.content
    post = Post(number, user, handle, sk.seconds(record.date), text, record.lang)
    post.mentioned = [each.account for each in record.mentioned_users or ()]
    post.retweeted = record.retweeted_tweet.author if record.retweeted_tweet else None
    post.quoted = record.quoted_tweet.author if record.quoted_tweet else None
    post.replied = record.in_reply_to_user.account if record.in_reply_to_user else None
    post.parent = record.in_reply_to_tweet_id_str or str(record.in_reply_to_tweet_id or "") or None
    post.thread = record.conversation_id_str or str(record.conversation_id or "") or None
    return post
