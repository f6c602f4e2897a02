"""Turn what the user typed into the queries that are worth searching for."""

import json
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest

from coursekit.mock import Model
from rag_lessons.kit.text import unfenced
from rag_lessons.l00.measuring import Chunk, Search
from rag_lessons.l01.bm25 import BM25
from rag_lessons.l01.terms import terms

INSTRUCTIONS = """You prepare searches. You get the user's earlier question, if any, and their new one.
Reply with a JSON list of queries and nothing else: one query for each thing that the new question asks.
Each query must make sense alone. Use the earlier question only if the new one depends on it.
Keep the user's language, and copy names and codes exactly."""

MOST_QUERIES = 3  # each costs a search, and takes a share of the prompt


def queries_for(model: Model, question: str, earlier: str = "") -> list[str]:
    """If the reply is of no use, the question is searched as it was typed."""
    request = json.dumps({"earlier": earlier, "new": question}, ensure_ascii=False)
    reply = model.chat([{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": request}])
    try:
        listed = json.loads(unfenced(reply["content"]))
    except json.JSONDecodeError:
        return [question]
    if not isinstance(listed, list):
        return [question]
    queries = [query for query in listed if isinstance(query, str) and query.strip()]
    return queries[:MOST_QUERIES] or [question]


def interleave(rankings: list[list[Chunk]]) -> list[Chunk]:
    """Every ranking's first, then every ranking's second, so that no part of a question crowds out another."""
    in_turn = [chunk for place in zip_longest(*rankings) for chunk in place if chunk is not None]
    return list(dict.fromkeys(in_turn))


@dataclass
class Rewriter:
    model: Model
    search_one: Search

    def search(self, question: str, earlier: str = "") -> list[Chunk]:
        queries = queries_for(self.model, question, earlier)
        return interleave([self.search_one(query) for query in queries])


def expanded(index: BM25, question: str, from_best: int = 3, added: int = 10) -> str:
    """Pseudo-relevance feedback: trust the first results, and add their most telling terms to the question's."""
    counts = Counter(term for chunk in index.search(question)[:from_best] for term in terms(chunk.text))
    new = [term for term in counts if term not in terms(question)]
    new.sort(key=lambda term: counts[term] * index.idf(term), reverse=True)
    return " ".join([question, *new[:added]])
