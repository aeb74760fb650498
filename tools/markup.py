"""Find markup that a page shows as it was typed."""

import re

# A line is that of the source, within one paragraph, cell or heading. Sphinx has by
# then made dashes of runs of hyphens, and curled the quotation marks.
_KINDS = {
    "maths": r"\$|\\[a-zA-Z]{2}|\\[(\[]|[_^]\{",
    "emphasis": r"\*\*|~~|(?<!\w)(\*|__?)[^\s*_][^*\n]*(?<!\s)\1(?!\w)",
    "code": r"`|^ *~~~",
    "table": r"(?<!\S)\|(?!\S)|[-–—]:?\|:?([-–—]|$)",
    "link": r"\]\(|\]\[|\[\^\w+\]|^\[[^\]]+\]: ",
    "heading": r"^ *#{1,6} ?\w|^ *(={3,}|-{3,}|—[—–-]+) *$",
    "list or quotation": r"^ *[-*+>] ",
    "directive": r":::|\{[a-z][\w:-]+\}|^\([\w-]+\)=|^ *\.\. |(?<!\w):[a-z][\w:-]+:",
    "HTML": r"</?[a-zA-Z][\w.-]*( [^<>]*)?/?>|<!(--|–)|&#?\w+;",
}


def find_raw(text: str) -> list[str]:
    """List the raw markup in a page's text, each piece with what surrounds it."""
    return [
        f"raw {kind}: {text[max(match.start() - 30, 0) : match.end() + 30]!r}"
        for kind, pattern in _KINDS.items()
        for match in re.finditer(pattern, text, re.M)
    ]
