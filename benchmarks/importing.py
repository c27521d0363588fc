"""Usage: python -m benchmarks.importing FOLDER [GIGABYTES]. It imports a synthetic Reddit dump of that size."""

import json
import sys
from compression import zstd
from pathlib import Path

import numpy as np

from benchmarks.common import timed_command

# As many fields as a real comment has, most of which no importer wants.
FILLER = json.dumps({f"unused_field_{i}": [None, False, "text", 1706745615, []][i % 5] for i in range(48)})[1:-1]
PATTERN = r"\btrams?\b"
BATCH, WORDS = 50_000, 20_000


def write_dump(path: Path, size: float, batch: int) -> int:
    """Whole batches of comments, until `size` bytes are written. Gives their number."""
    rng, written, count = np.random.default_rng(0), 0, 0
    words = np.array(
        ["".join(rng.choice(list("etaoinshrdlucm"), rng.integers(2, 9))) for _ in range(min(batch, WORDS))] + ["tram"]
    )
    sentences = [" ".join(rng.choice(words, rng.integers(3, 30))) for _ in range(batch)]
    sentences[::20] = ["&gt; " + sentence for sentence in sentences[::20]]
    sentences[0] += " tram"  # So that the smallest dump has a match.
    with zstd.open(path, "wt", level=1) as file:
        while written < size:
            draws = zip(
                range(count, count + batch),
                *rng.integers(batch, size=(3, batch)).tolist(),
                rng.random(batch).tolist(),
                strict=True,
            )
            written += file.write(
                "".join(
                    f'{{{FILLER}, "author": "user{int(500_000 * u**3)}", "body": "{sentences[a]}\\n\\n'
                    f'{sentences[b]}", "created_utc": {1706745600 + i // 9}, "id": "{i:x}", "parent_id": '
                    f'"t1_{max(i - c - 1, 0):x}", '
                    f'"subreddit": "sub{c % 900}"}}\n'
                    for i, a, b, c, u in draws
                )
            )
            count += batch
    return count


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True)
    comments = write_dump(folder / "RC.zst", float(sys.argv[2]) * 1e9 if sys.argv[2:] else 5e9, BATCH)
    seconds, peak = timed_command(
        "-m", "stancekit", "import", folder / "RC.zst", "--target", f"tram={PATTERN}", "--out", folder / "corpus"
    )
    print(f"{comments:,} comments in {seconds:.1f} s: {comments / seconds:,.0f} a second, at most {peak / 1e9:.2f} GB.")


if __name__ == "__main__":
    main()
