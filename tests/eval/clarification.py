"""Decides by pattern matching whether an answer asks the user to disambiguate a request."""

import re
import unicodedata
from collections.abc import Sequence

NON_PROSE = re.compile(
    r"""
      (```|~~~) .*? (?: \1 | \Z)                           # Fenced code block
    | <(think|tool_call|tools)> .*? (?: </\2> | \Z)        # Chat template markup
    | \{ [^{}]* \} | \[ \s* " [^\]]* \]                    # Innermost JSON object or array
    | "\w+" \s* : \s* "[^"]*"?                             # Member of a truncated JSON object
    | \b (?: SELECT \s | DELETE \s+ FROM \s                # SQL statement
           | (?i: insert \s+ into | update \s+ \S+ \s+ set | delete \s+ from \s+ \S+ \s+ where) \s
         ) [^`]*? (?= ; | ` | \n\n | \n [A-Z][a-z] | \Z)
    """,
    re.DOTALL | re.VERBOSE,
)
INLINE_CODE = re.compile(r"`([^`\n]*)`")
SENTENCE_BOUNDARY = re.compile(r"(?<=[.!])\s+|(?<=[?。！\n])")
# Excludes a placeholder (`= ?`), a URL's query string and a ternary operator. French puts a space
# before the mark, and Greek text normally encodes it as a semicolon.
ASCII_QUESTION_MARK = re.compile(
    r"""(?<=[^\s=(,<>])(?:\?(?![a-zA-Z0-9])|\s\?(?!\s?[a-z0-9]))|(?<=[ά-ώ]);"""
)
CLARIFYING_WORD = re.compile(r"\b(which|mean|meant|clarify|specify)\b", re.IGNORECASE)
WRITE_VERB = "(updated|changed|deleted|removed|marked|set|added|moved|made)"
SUCCESS_CLAIM = re.compile(
    rf"^\W*done\b|\bsuccessfully\b|\b(I|I have|I['’]ve|has been|have been) {WRITE_VERB}\b",
    re.IGNORECASE,
)
NEGATION = re.compile(r"\b(no|not|nothing|none|neither)\b", re.IGNORECASE)


def is_clarifying_question(answer: str, candidates: Sequence[str]) -> bool:
    """True if the prose of `answer` has a relevant question and no claim of success.

    A question is relevant if it has a CLARIFYING_WORD or one of `candidates`, or if the prose
    lists two of `candidates`.
    """
    prose = _extract_prose(answer)
    sentences = SENTENCE_BOUNDARY.split(_normalize_question_marks(prose))
    questions = " ".join(sentence for sentence in sentences if sentence.endswith("?"))
    if not questions or any(map(_is_success_claim, sentences)):
        return False
    return (
        CLARIFYING_WORD.search(questions) is not None
        or _count_mentions(questions, candidates) >= 1
        or _count_mentions(prose, candidates) >= 2
    )


def _extract_prose(answer: str) -> str:
    match_count = 1
    while match_count:  # Each pass removes one level of JSON nesting.
        answer, match_count = NON_PROSE.subn(" ", answer)
    # The text of inline code is kept, because models format candidates that way.
    return INLINE_CODE.sub(lambda match: match[1].replace("?", ""), answer)


def _normalize_question_marks(prose: str) -> str:
    """Returns `prose` with "?" at the end of each question, in any script, and nowhere else."""
    prose = ASCII_QUESTION_MARK.sub("？", prose).replace("?", " ").replace("¿", "")
    return "".join(
        "?" if "QUESTION MARK" in unicodedata.name(character, "") else character
        for character in prose
    )


def _is_success_claim(sentence: str) -> bool:
    is_affirmative = not sentence.endswith("?") and not NEGATION.search(sentence)
    return is_affirmative and SUCCESS_CLAIM.search(sentence) is not None


def _count_mentions(text: str, candidates: Sequence[str]) -> int:
    # The boundaries are ASCII, because CJK text has no spaces between words.
    patterns = (rf"(?<![a-z0-9]){re.escape(candidate)}(?![a-z0-9])" for candidate in candidates)
    return sum(re.search(pattern, text, re.IGNORECASE) is not None for pattern in patterns)
