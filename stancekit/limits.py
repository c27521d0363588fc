"""Limits on input, well above what real collections hold. Past them, stancekit refuses quickly and says why."""

MAX_TEXT = 1_000_000  # Characters in a post or an interaction.
MAX_LINE = 32 * 2**20  # Bytes in a line of a text file.
MAX_DOCUMENT = 512 * 2**20  # Bytes in a JSON export that is not a record per line.
MAX_NESTING = 200  # Levels of JSON.
