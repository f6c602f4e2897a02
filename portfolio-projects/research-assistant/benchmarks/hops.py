"""A seeded web in which an answer lies three hops from the only page that the question leads to."""

import random
from dataclasses import dataclass

from coursekit.pages import PageServer, page
from evidencekit.language.terms import words
from research_assistant_benchmarks.world import searxng

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
_CHAINS = 8  # one leads to the answer, and the others look just the same
_RESULTS = 5
_SAYS = (
    "The {0} is supplied under contract by {1}.",
    "{0} was wound up, and its records went to {1}.",
    "{0} has lodged those papers with {1}.",
)


@dataclass(frozen=True)
class Case:
    question: str
    answer: str


def build(server: PageServer, seed: int) -> Case:
    """Fill a server with chains of four pages. Each hop is a link, or a name that must be searched for."""
    chance = random.Random(seed)

    def name() -> str:
        return " ".join("".join(chance.sample(_SYLLABLES, 3)).title() for _ in range(2))

    titles: dict[str, str] = {}
    cases = []
    for _ in range(_CHAINS):
        names = [name() for _ in range(len(_SAYS) + 1)]
        paths = [f"/{chance.getrandbits(48):x}" for _ in names]
        answer = str(chance.randrange(10_000, 99_999))
        for hop, says in enumerate(_SAYS):
            onward = names[hop + 1]
            if chance.random() < 0.5:
                onward = f'<a href="{paths[hop + 1]}">{onward}</a>'
            server.routes[paths[hop]] = page(names[hop], f"<p>{says.format(names[hop], onward)}</p>")
        server.routes[paths[-1]] = page(names[-1], f"{names[-1]} files them in vault {answer}.")
        titles |= dict(zip(paths, names, strict=True))
        cases.append(Case(f"In which vault are the contract records of the {names[0]} kept?", answer))

    def results(query: str) -> list[str]:
        return [server.url + path for path, title in titles.items() if words(title) <= words(query)][:_RESULTS]

    server.routes["/search"] = searxng(results)
    return chance.choice(cases)
