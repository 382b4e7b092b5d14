"""Lets plumb audit sumy's LexRank. It needs `pip install sumy`.

    plumb audit val.jsonl.gz -- python examples/audit/lexrank.py

To audit a summarizer of your own, replace pick, or answer with "summary" and its text in place of "picks".
"""

import json
import re
import sys

from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.nlp.stemmers import Stemmer
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.utils import get_stop_words


class Words:
    """Stands in for sumy's tokenizer, which needs a download to find sentences that are found already."""

    def to_words(self, sentence: str) -> list[str]:
        return re.findall(r"[^\W\d_]+", sentence)


SUMMARIZER = LexRankSummarizer(Stemmer("english"))
SUMMARIZER.stop_words = get_stop_words("english")


def pick(texts: list[str]) -> list[int]:
    sentences = [Sentence(text, Words()) for text in texts]
    chosen = {id(sentence) for sentence in SUMMARIZER(ObjectDocumentModel([Paragraph(sentences)]), 3)}
    return [place for place, sentence in enumerate(sentences) if id(sentence) in chosen]


def main() -> None:
    for line in sys.stdin.buffer:  # as bytes, since the input is UTF-8 whatever the locale
        document = json.loads(line)
        print(json.dumps({"id": document["id"], "picks": pick(document["sentences"])}), flush=True)


if __name__ == "__main__":
    main()
