"""From selected evidence to a checked answer: quoted by rule, or written by a model."""

from dataclasses import replace

from evidencekit.answering.conflicts import find_conflicts
from evidencekit.answering.lead import lead_sentences
from evidencekit.answering.questions import SubQuestion
from evidencekit.answering.selection import Selection
from evidencekit.citations.check import Claim, check_claim, in_order_of_citation
from evidencekit.citations.prose import check_prose
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Failure
from evidencekit.language.scripts import language_of
from evidencekit.models.chat import Message
from evidencekit.models.client import ModelClient
from evidencekit.models.fence import DATA_RULE, fence_evidence
from kb_qa.records import Answer, Sentence

_CLOSE = 0.85  # of the best passage's score: near enough to be quoted beside it
_NOTHING = "NO_ANSWER"
_TASK = (
    "You answer from a team's documents, briefly, in the question's language. End every sentence with the ids of its "
    f"sources, like [1]. Copy numbers and names exactly. If the sources do not say, reply only {_NOTHING}. {DATA_RULE}"
)


async def compose(question: str, found: list[tuple[SubQuestion, Selection]], client: ModelClient | None) -> Answer:
    unique = {(item.url, item.quote): item for _, selection in found for item in selection.evidence}
    numbers = {key: number for number, key in enumerate(unique, 1)}
    evidence = {numbers[key]: replace(item, id=numbers[key], snapshot="") for key, item in unique.items()}
    understood, chinese = " ".join(part.whole for part, _ in found), language_of(question) == "zh"
    engine, warnings, claims = "extractive", [], list[Claim]()
    if client and evidence:
        written = await _written(understood, evidence, client)
        claims = [] if isinstance(written, Failure) else written
        if isinstance(written, Failure) or (claims and not any(claim.supported for claim in claims)):
            cause = written if isinstance(written, Failure) else "no sentence passed the citation check"
            warnings.append(f"The model failed ({cause}), so the answer is quoted instead.")
        else:
            engine = f"{client.chat.provider}:{client.strong}"
    for part, selection in found:
        if not selection.answered:
            if engine == "extractive" and len(found) > 1:
                warnings.append(f"文档中没有提到：{part.text}" if chinese else f"The documents do not say: {part.text}")
            continue
        conflicts = find_conflicts(part.whole, selection.evidence[:6])
        warnings += _cautions(selection, conflicts, chinese)
        for item in _quotable(selection, conflicts) if engine == "extractive" else []:
            claims.append(check_claim(lead_sentences(part.whole, item), [numbers[item.url, item.quote]], evidence))
    order = in_order_of_citation(claim for claim in claims if claim.supported)
    sentences = [
        Sentence(
            text=c.text,
            supported=c.supported,
            evidence=[order[n] for n in c.evidence if n in order],
            problems=c.problems,
        )
        for c in claims
    ]
    lines = dict.fromkeys(f"{s.text} {''.join(f'[{n}]' for n in s.evidence)}" for s in sentences if s.supported)
    if removed := sum(not claim.supported for claim in claims):
        warnings.append(f"Sentences removed as unsupported: {removed}.")
    return Answer(
        question=question,
        understood_as=understood,
        status="answered" if lines else "no_evidence",
        engine=engine,
        answer="\n".join(lines) or ("文档中没有这个问题的答案。" if chinese else "The documents do not say."),
        claims=sentences,
        evidence=[replace(evidence[old], id=new) for old, new in order.items()],
        warnings=warnings,
    )


def _quotable(selection: Selection, conflicts: list[tuple[Evidence, Evidence]]) -> list[Evidence]:
    close = [item for item in selection.evidence[:3] if item.score >= _CLOSE * selection.evidence[0].score]
    return close + [item for pair in conflicts for item in pair if item not in close]


def _cautions(selection: Selection, conflicts: list[tuple[Evidence, Evidence]], chinese: bool) -> list[str]:
    pairs = [f"{one.title} / {other.title}" for one, other in conflicts]
    cautions = [f"这些文档的说法不一致：{pair}" if chinese else f"These documents disagree: {pair}" for pair in pairs]
    if missing := ", ".join(selection.missing):
        cautions.append(f"文档中没有提到 {missing}。" if chinese else f"No document mentions {missing}.")
    return cautions


async def _written(question: str, evidence: dict[int, Evidence], client: ModelClient) -> list[Claim] | Failure:
    """What fails the check goes back once. An empty list is the model saying that the documents do not say."""
    feedback = ""

    def prompt(room: int) -> list[Message]:
        sources = fence_evidence(evidence.values(), room)
        return [
            {"role": "system", "content": _TASK},
            {"role": "user", "content": f"{sources}\n{feedback}Question: {question}"},
        ]

    for _ in range(2):
        reply = await client.text("answer", prompt, strong=True)
        if isinstance(reply, Failure) or reply.truncated:
            return reply if isinstance(reply, Failure) else Failure("truncated", "its reply was cut off")
        if _NOTHING in reply.text:
            return []
        claims = [claim for section in check_prose(reply.text, evidence) for claim in section.claims]
        if not (problems := [claim.problems[0][:100] for claim in claims if claim.problems]):
            break
        feedback = f"Your last answer failed a check: {'; '.join(problems[:5])}\n"
    return claims or Failure("bad_reply", "it wrote no sentence")
