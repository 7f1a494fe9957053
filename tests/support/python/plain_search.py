"""The expected matches, from Python's own string methods."""


def occurrences(entries, text):
    return sorted(
        (offset, len(entry), index)
        for index, entry in enumerate(entries)
        for offset in range(len(text))
        if text.startswith(entry, offset)
    )


def in_rows(entries, rows):
    return [(row, *match) for row, text in enumerate(rows) for match in occurrences(entries, text or "")]


def tallies(entries, matches):
    return [sum(match[-1] == index for match in matches) for index in range(len(entries))]
