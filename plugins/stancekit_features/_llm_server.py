"""Requests to a server with OpenAI's chat API, and whose fault it is when one fails."""

import json
import os
import threading
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

import msgspec

import stancekit as sk
from stancekit_features._llm_answers import Choice
from stancekit_features._llm_prompt import control_for

KEY_VARIABLE = "STANCEKIT_LLM_KEY"  # Not OPENAI_API_KEY, which would then go to whatever server is named.
_REJECTIONS = (400, 403, 413, 422)  # Statuses that a post's content or an unsupported parameter may cause.
_TRANSIENT = (408, 409, 429)  # With those from 500 up, the statuses that the client retries.
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_QUOTED_CHARACTERS = 300


class NoAnswerError(Exception):
    """A request failed through all its retries, and may yet succeed later."""


class _RejectedError(Exception):
    """The server will not take this request as it is."""


class _Completion(msgspec.Struct):
    choices: Annotated[list[Choice], msgspec.Meta(min_length=1)]


class Server:
    """A model at an address. Threads may share it."""

    def __init__(self, url: str, model: str, answer_tokens: int, retries: int, timeout: float) -> None:
        self.url, self.model = url.rstrip("/").removesuffix("/chat/completions"), model
        self.fingerprint = [self.url, model, answer_tokens]
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise sk.StancekitError(f"{KEY_VARIABLE} holds characters that no key has. Set it again.")
        self._client = _client(self.url, self._key, retries, timeout)
        greedy = {"temperature": 0, "max_tokens": answer_tokens}
        # From the most useful to the most widely accepted. Reasoning models take only the last.
        self._dialects: list[dict[str, Any]] = [
            greedy | {"logprobs": True, "top_logprobs": 20},
            greedy | {"logprobs": True, "top_logprobs": 5},
            greedy,
            {"max_completion_tokens": answer_tokens},
        ]
        self._checking = threading.Lock()
        self._fault: sk.StancekitError | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def ask(self, prompt: str) -> Choice | None:
        """None if the server rejects this post. A server that fails whatever the post is the user's to mend."""
        if self._fault:
            raise self._fault
        dialect = self._dialects[0]
        try:
            return self._request(prompt, dialect)
        except _RejectedError:
            return None if self._working_dialect(prompt) == dialect else self.ask(prompt)
        except NoAnswerError:
            self._working_dialect(prompt)
            raise

    def _working_dialect(self, prompt: str) -> dict[str, Any]:
        """The first parameters with which the server answers a harmless post. Later requests keep to them."""
        with self._checking:
            while not self._fault:
                try:
                    self._request(control_for(prompt), self._dialects[0])
                    return self._dialects[0]
                except _RejectedError as error:
                    if len(self._dialects) > 1:
                        del self._dialects[0]
                    else:
                        self._give_up(str(error), f"Check llm.model, and the key in {KEY_VARIABLE}")
                except NoAnswerError as error:
                    self._give_up(str(error), "Check that it is running and has quota, or lower llm.concurrency")
            raise self._fault

    def _request(self, prompt: str, dialect: dict[str, Any]) -> Choice:
        """The client retries with backoff, and heeds Retry-After. Its errors may show the key, so none is chained."""
        import openai

        try:
            create = self._client.chat.completions.with_raw_response.create
            response = create(model=self.model, messages=json.loads(prompt), **dialect)
            return msgspec.json.decode(response.content, type=_Completion).choices[0]
        except openai.APIStatusError as error:
            raise self._error_for(error.status_code, error.response.text) from None
        except openai.APITimeoutError:
            raise NoAnswerError("no reply within llm.timeout") from None
        except openai.APIConnectionError:
            raise NoAnswerError("no connection") from None
        except msgspec.DecodeError, UnicodeDecodeError:
            raise NoAnswerError("a reply that is no chat completion") from None

    def _error_for(self, status: int, body: str) -> Exception:
        if status == 401:  # Its body often quotes a part of the key.
            return self._give_up("HTTP 401", f"Put a valid key in the variable {KEY_VARIABLE}")
        body = body.replace(self._key, "[key]") if self._key else body
        cause = f"HTTP {status} {' '.join(body.split())[:_QUOTED_CHARACTERS]}".strip()
        if status in _REJECTIONS:
            return _RejectedError(cause)
        if status in _TRANSIENT or status >= 500:
            return NoAnswerError(cause)
        return self._give_up(cause, "Check llm.model, and llm.url, which usually ends in /v1")

    def _give_up(self, cause: str, mend: str) -> sk.StancekitError:
        self._fault = sk.StancekitError(f"llm cannot use {self.model!r} at {self.url}: {cause}. {mend}.")
        return self._fault


def _client(url: str, key: str, retries: int, timeout: float) -> Any:
    """A client that talks to `url` alone: it follows no redirect, and takes no proxy to reach this machine."""
    try:
        import openai
    except ImportError:
        raise sk.StancekitError("llm needs the package openai. Install it: pip install 'stancekit[llm]'.") from None

    is_local = urlsplit(url).hostname in _LOOPBACK
    return openai.OpenAI(
        base_url=url,
        api_key=key or "none",  # Given none, the client would read OPENAI_API_KEY.
        default_headers={"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit},  # type: ignore[dict-item]
        max_retries=retries,
        timeout=timeout,
        http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not is_local),
    )
