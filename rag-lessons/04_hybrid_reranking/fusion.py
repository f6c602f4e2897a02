"""Join the rankings of several searches into one."""

from collections import defaultdict

from rag_lessons.l00.measuring import Chunk, Search

DEPTH = 50  # of each ranking; lower places would add almost nothing
SMOOTHING = 60  # the k of the paper that proposed this: the larger, the less a first place stands out


def fuse(rankings: list[list[Chunk]], smoothing: int = SMOOTHING) -> list[Chunk]:
    """Reciprocal rank fusion. It reads places and not scores, so the searches' scales do not matter."""
    votes: dict[Chunk, float] = defaultdict(float)
    for ranking in rankings:
        for rank, chunk in enumerate(ranking[:DEPTH], start=1):
            votes[chunk] += 1 / (smoothing + rank)
    return sorted(votes, key=lambda chunk: votes[chunk], reverse=True)


def hybrid(*searches: Search, smoothing: int = SMOOTHING) -> Search:
    def search(question: str) -> list[Chunk]:
        return fuse([each(question) for each in searches], smoothing)

    return search
