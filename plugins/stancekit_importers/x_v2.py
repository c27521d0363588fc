"""X (Twitter) API v2, as the API gives it and as twarc2 and academictwitteR save it.

X has renamed tweets to posts in its fields, and both names are read.
"""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

import stancekit as sk
from stancekit_importers.x_compliance import Notices, is_notice, read_batch_result, read_notices
from stancekit_importers.x_post import UNKNOWN, Account, Post, linked_author

title = "X v2"

_LIST = re.compile(r"/2/users/(\d+)/(followers|following|liked_tweets|liked_posts)")
_OWN_FIELDS = {"__twarc", "edit_history_tweet_ids", "edit_history_post_ids", "referenced_tweets", "referenced_posts"}


class Nothing(Struct, forbid_unknown_fields=True):
    """`{}`, which R writes for a missing list."""


def _listed[T](value: list[T] | Nothing | None) -> list[T]:
    return value if isinstance(value, list) else []


class Mention(Struct):
    username: str = ""
    id: str | None = None


class Link(Struct):
    expanded_url: str | None = None


class Entities(Struct):
    mentions: list[Mention] | Nothing | None = None
    urls: list[Link] | Nothing | None = None


class Twarc(Struct):
    url: str = ""


class Record(Notices):
    """A page, its `includes`, a tweet, a reference to a tweet, a user or a notice."""

    data: list[Record] | Record | None = None
    includes: Record | None = None
    tweets: list[Record] | Nothing | None = None
    posts: list[Record] | Nothing | None = None
    users: list[Mention] | Nothing | None = None
    twarc: Twarc | None = field(default=None, name="__twarc")
    id: str | None = None
    username: str | None = None
    author_id: str | None = None
    author: Mention | None = None
    created_at: str | None = None
    text: str | None = None
    lang: str | None = None
    type: str | None = None
    entities: Entities | None = None
    note_tweet: Record | None = None
    note_post: Record | None = None
    conversation_id: str | None = None
    in_reply_to_user_id: str | None = None
    referenced_tweets: list[Record] | Nothing | None = None
    referenced_posts: list[Record] | Nothing | None = None
    edit_history_tweet_ids: list[str] | str | Nothing | None = None  # R writes a list of one as its member.
    edit_history_post_ids: list[str] | str | Nothing | None = None
    action: str | None = None
    reason: str | None = None

    @property
    def user(self) -> str | None:
        return self.author_id or (self.author.id if self.author else None)


class Page:
    """Who is who, by what a page includes."""

    def __init__(self, includes: Record, entries: list[Record]) -> None:
        tweets = (*_listed(includes.tweets), *_listed(includes.posts), *entries)
        self.authors = {tweet.id: tweet.user for tweet in tweets if tweet.user}
        for entry in entries:  # A deleted account's posts can be withdrawn only if their author is known.
            for other in _references(entry):
                if other.type == "replied_to" and entry.in_reply_to_user_id:
                    self.authors.setdefault(other.id, entry.in_reply_to_user_id)
        self.handles = {user.id: user.username for user in _listed(includes.users) if user.id and user.username}
        self.ids = {name.lower(): user for user, name in self.handles.items()}

    def author(self, tweet: Record) -> Account:
        user = tweet.user or self.authors.get(tweet.id)
        return (tweet.author and tweet.author.username) or self.handles.get(user or ""), user


@sk.hookimpl
def recognise(record: dict[str, Any]) -> bool:
    entry = _first(record.get("data"))
    return (
        _is_tweet(record)
        or _is_tweet(entry)
        or is_notice(entry)
        or "result_count" in _first(record.get("meta"))
        or ("data" not in record and {"id", "username"} <= _first(record.get("users")).keys())
        or (record.get("action") == "delete" and {"id", "reason"} <= record.keys())
    )


def _first(value: Any) -> dict[str, Any]:
    value = value[0] if isinstance(value, list) and value else value
    return value if isinstance(value, dict) else {}


def _is_tweet(record: dict[str, Any]) -> bool:
    return {"id", "author_id", "text"} <= record.keys() or not _OWN_FIELDS.isdisjoint(record)


@sk.hookimpl
def read(record: Record) -> Iterator[sk.Item | str]:
    entries = [record] if record.data is None else record.data if isinstance(record.data, list) else [record.data]
    page = Page(record.includes or record, entries)  # academictwitteR saves `includes` alone, as users_*.json.
    if page.handles and record.data is None:  # Tweets in other files name these accounts by handle alone.
        yield from (sk.Item(f"name {user}", user, names=[(sk.handle(n), user)]) for user, n in page.handles.items())
        yield from _shown(record, [], page)
        return
    listing = _LIST.search(record.twarc.url) if record.twarc else None
    items = [item for entry in entries for item in _read_entry(entry, listing, page)]
    if first := next((item for item in items if isinstance(item, sk.Item)), None):
        first.names = [*(first.names or ()), *((sk.handle(name), user) for user, name in page.handles.items())]
    yield from items
    yield from _shown(record.includes or Record(), entries, page)


def _shown(includes: Record, entries: list[Record], page: Page) -> Iterator[sk.Item]:
    """The posts that a page shows beside its own."""
    flattened = (other for entry in entries for other in _references(entry))  # twarc2 puts each inside its reference.
    for shown in (*_listed(includes.tweets), *_listed(includes.posts), *flattened):
        if shown.id and shown.text:
            yield _post(shown, shown.id, page.author(shown)[1] or "", page).item(context=True)


def _references(tweet: Record) -> list[Record]:
    return _listed(tweet.referenced_posts) or _listed(tweet.referenced_tweets)


def _read_entry(entry: Record, listing: re.Match[str] | None, page: Page) -> Iterator[sk.Item | str]:
    if not entry.id:
        yield from list(read_notices(entry)) or ["an error, a notice or an empty page"]
    elif entry.action == "delete":
        yield from read_batch_result(entry.id, entry.reason)
    elif listing:
        yield _listed_act(listing[2], listing[1], entry, entry.id)
    elif entry.user:
        yield _post(entry, entry.id, entry.user, page).item()
    else:
        yield "no author: collect with the field author_id"


def _listed_act(listing: str, subject: str, entry: Record, number: str) -> sk.Item:
    if listing.startswith("liked"):
        return sk.Item(f"like {subject} {number}", subject, links=[("like", entry.user)])
    user, alter = (number, subject) if listing == "followers" else (subject, number)
    names = [(sk.handle(entry.username), number)] if entry.username else None
    return sk.Item(f"follow {user} {alter}", user, links=[("follow", alter)], names=names)


def _post(tweet: Record, number: str, user: str, page: Page) -> Post:
    whole = next((note for note in (tweet.note_post, tweet.note_tweet) if note and note.text), tweet)
    post = Post(number, user, page.author(tweet)[0], sk.seconds(tweet.created_at), whole.text, tweet.lang)
    edits = tweet.edit_history_post_ids or tweet.edit_history_tweet_ids
    post.first_id = edits[0] if isinstance(edits, list) and edits else None
    post.thread = tweet.conversation_id
    entities = whole.entities or tweet.entities or Entities()
    post.mentioned = [(m.username, m.id or page.ids.get(m.username.lower())) for m in _listed(entities.mentions)]
    for other in _references(tweet):
        author = page.author(other)
        if other.type in ("retweeted", "reposted"):
            post.retweeted = author
        elif other.type == "replied_to":
            post.replied, post.parent = author, other.id
        elif other.type == "quoted":
            urls = (link.expanded_url for link in _listed((tweet.entities or entities).urls))
            post.quoted = linked_author(other.id, urls) if author == UNKNOWN else author
    if tweet.in_reply_to_user_id:
        post.replied = (page.handles.get(tweet.in_reply_to_user_id), tweet.in_reply_to_user_id)
    return post
