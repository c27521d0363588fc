"""Active ties and their circles."""

import numpy as np
import pyarrow as pa

from stancekit.corpus.corpus import Corpus
from stancekit.egonets.span import DAY, log_span
from stancekit.limits import require_memory
from stancekit.store.cache import cached
from stancekit.timing import stage
lazy from stancekit.egonets.meanshift import circles_of

YEAR = 365.25 * 86_400 * 1e6  # In microseconds.
_BYTES_PER_TIE = 40  # An estimate: a row of the result takes 28, and some columns are copied.

_PAIRS = """CREATE TEMP TABLE pairs AS
    SELECT user AS ego, alter, sum(count)::DOUBLE AS count, epoch_us(min(time)) AS first, epoch_us(max(time)) AS last
    FROM contacts GROUP BY ALL"""
_NAMES = """CREATE TEMP TABLE names AS SELECT name, (row_number() OVER (ORDER BY name) - 1)::INT AS code
    FROM (SELECT ego AS name FROM pairs UNION SELECT alter FROM pairs)"""
# The pairs know only their first and last contact, so each of those stands for half of a pair's contacts.
_DAYS = f"""SELECT min(time) AS first, max(time) AS last, sum(count) / 2 AS contacts
    FROM (SELECT unnest([first, last]) AS time, count FROM pairs WHERE first IS NOT NULL)
    GROUP BY time // {DAY} ORDER BY first"""
# A frequency is contacts per year, from a tie's first contact to its ego's last. That time counts as at least half a
# year, or the whole log if it is shorter. Where the log spans no time, the frequency is the count.
_TIES = f"""
    WITH log AS (SELECT $span::BIGINT AS span),
    egos AS (SELECT ego, max(last) AS latest FROM pairs GROUP BY ego),
    rated AS (
        SELECT ego, alter, count, CASE WHEN span = 0 THEN count
            ELSE count / (greatest(coalesce(latest - first, span), least(span, {YEAR / 2}::DOUBLE)) / {YEAR}::DOUBLE)
            END AS frequency
        FROM pairs JOIN egos USING (ego), log)
    SELECT e.code AS ego, a.code AS alter, count, frequency
    FROM rated JOIN names e ON ego = e.name JOIN names a ON alter = a.name
    WHERE frequency >= $least ORDER BY 1, frequency, 2"""


def ties(corpus: Corpus, min_frequency: float = 1.0) -> pa.Table:
    """The active ties, `ego, alter, count, frequency, circle`, by ego and rising frequency. A cached step.

    `ego` and `alter` are dictionary-encoded strings.
    """
    return _ties(corpus.without_posts(), float(min_frequency))


@cached
def _ties(corpus: Corpus, min_frequency: float) -> pa.Table:
    with stage("ties", items=sum(corpus.kinds.values()), unit="rows"), corpus.connect() as db:
        db.execute(_PAIRS).execute(_NAMES)
        [(pairs,)] = db.sql("SELECT count(*) FROM pairs").fetchall()
        require_memory(_BYTES_PER_TIE * pairs, f"Holding up to {pairs:,} ties", "Import fewer dates or communities.")
        span = log_span(*db.sql(_DAYS).fetchnumpy().values())
        table = db.sql(_TIES, params={"least": min_frequency, "span": span}).to_arrow_table()
        names = db.sql("SELECT name FROM names ORDER BY code").to_arrow_table()["name"].combine_chunks()
    columns = {name: np.require(table[name].to_numpy(), requirements="W") for name in table.column_names}
    bounds = np.flatnonzero(np.diff(columns["ego"], prepend=np.int32(-1), append=np.int32(-1)))
    with stage("circles", items=max(len(bounds) - 1, 0), unit="egos"):
        columns["circle"] = circles_of(columns["frequency"], bounds)
    return pa.table(columns | {end: pa.DictionaryArray.from_arrays(columns[end], names) for end in ("ego", "alter")})
