"""From selected evidence to a checked answer: quoted by rule, or written by a model."""

from dataclasses import replace

from evidencekit.answering.conflicts import find_conflicts
from evidencekit.answering.lead import lead_sentences
from evidencekit.answering.questions import SubQuestion
from evidencekit.answering.selection import Selection
from evidencekit.citations.check import Claim, check_claim, in_order_of_citation, renumbered
from evidencekit.citations.prose import check_prose
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Failure
from evidencekit.language.messages import translate
from evidencekit.language.scripts import Language, language_of
from evidencekit.models.chat import Message
from evidencekit.models.client import ModelClient
from evidencekit.models.fence import DATA_RULE, fence_evidence
from kb_qa.records import Answer, Sentence

_CLOSE = 0.85  # of the best passage's score: near enough to be quoted beside it
_QUOTED = 3  # passages for one sub-question, at most
_COMPARED = 6  # passages that are searched for disagreement
_DRAFTS = 2
_NOTHING = "NO_ANSWER"
_TASK = (
    "You answer from a team's documents, briefly, in the question's language. End every sentence with the ids of its "
    f"sources, like [1]. Copy numbers and names exactly. If the sources do not say, reply only {_NOTHING}. {DATA_RULE}"
)


async def compose(question: str, found: list[tuple[SubQuestion, Selection]], client: ModelClient | None) -> Answer:
    """Answer from what was selected for each sub-question. If the model fails, the answer is quoted instead."""
    language = language_of(question)
    understood = " ".join(part.whole for part, _ in found)
    evidence = _numbered([item for _, selection in found for item in selection.evidence])
    warnings = []
    claims: list[Claim] | None = None
    engine = "extractive"
    if client and evidence:
        written = await _written(understood, evidence, client)
        if isinstance(written, list) and _is_usable(written):
            claims = written
            engine = client.name
        else:
            cause = written if isinstance(written, Failure) else "no sentence passed the citation check"
            warnings.append(translate("answer.model_failed", language, reason=cause))
    for part, selection in found:
        if selection.answered:
            warnings += _cautions(part, selection, language)
        elif claims is None and len(found) > 1:
            warnings.append(translate("answer.open_part", language, part=part.text))
    if claims is None:
        claims = _quoted(found, evidence)
    refusal = Answer(
        question=question,
        understood_as=understood,
        status="no_evidence",
        engine=engine,
        answer=translate("answer.no_answer", language),
        warnings=warnings,
    )
    return _finished(refusal, claims, evidence)


def _numbered(items: list[Evidence]) -> dict[int, Evidence]:
    distinct = {(item.url, item.quote): item for item in items}
    return {number: replace(item, id=number, snapshot="") for number, item in enumerate(distinct.values(), 1)}


def _is_usable(claims: list[Claim]) -> bool:
    """No sentence at all is the model's refusal, which stands."""
    return not claims or any(claim.supported for claim in claims)


def _conflicts(part: SubQuestion, selection: Selection) -> list[tuple[Evidence, Evidence]]:
    return find_conflicts(part.whole, selection.evidence[:_COMPARED])


def _cautions(part: SubQuestion, selection: Selection, language: Language) -> list[str]:
    cautions = []
    for one, other in _conflicts(part, selection):
        cautions.append(translate("answer.disagree", language, titles=f"{one.title} / {other.title}"))
    if selection.missing:
        cautions.append(translate("answer.unmentioned", language, names=", ".join(selection.missing)))
    return cautions


def _quoted(found: list[tuple[SubQuestion, Selection]], evidence: dict[int, Evidence]) -> list[Claim]:
    numbers = {(item.url, item.quote): number for number, item in evidence.items()}
    claims = []
    for part, selection in found:
        if not selection.answered:
            continue
        for item in _quotable(selection, _conflicts(part, selection)):
            cited = [numbers[item.url, item.quote]]
            claims.append(check_claim(lead_sentences(part.whole, item), cited, evidence))
    return claims


def _finished(answer: Answer, claims: list[Claim], evidence: dict[int, Evidence]) -> Answer:
    """Fill in a refusal with the claims, and with the sources of those that hold, numbered as they are cited."""
    order = in_order_of_citation(claim for claim in claims if claim.supported)
    answer.evidence = [replace(evidence[old], id=new) for old, new in order.items()]
    lines = []
    for claim in claims:
        cited = renumbered(claim, order).evidence
        sentence = Sentence(text=claim.text, supported=claim.supported, evidence=cited, problems=claim.problems)
        answer.claims.append(sentence)
        if claim.supported:
            markers = "".join(f"[{number}]" for number in cited)
            lines.append(f"{claim.text} {markers}")
    if lines:
        answer.status = "answered"
        answer.answer = "\n".join(dict.fromkeys(lines))
    if removed := len(claims) - len(lines):
        answer.warnings.append(translate("answer.removed", language_of(answer.question), count=removed))
    return answer


def _quotable(selection: Selection, conflicts: list[tuple[Evidence, Evidence]]) -> list[Evidence]:
    best = selection.evidence[:_QUOTED]
    close = [item for item in best if item.score >= _CLOSE * best[0].score]
    disputing = [item for pair in conflicts for item in pair if item not in close]
    return close + disputing


async def _written(question: str, evidence: dict[int, Evidence], client: ModelClient) -> list[Claim] | Failure:
    """What fails the check goes back once. An empty list is the model saying that the documents do not say."""
    feedback = ""

    def prompt(room: int) -> list[Message]:
        sources = fence_evidence(evidence.values(), room)
        return [
            {"role": "system", "content": _TASK},
            {"role": "user", "content": f"{sources}\n{feedback}Question: {question}"},
        ]

    for _ in range(_DRAFTS):
        reply = await client.text("answer", prompt, strong=True)
        if isinstance(reply, Failure):
            return reply
        if reply.truncated:
            return Failure("truncated", "its reply was cut off")
        if _NOTHING in reply.text:
            return []
        claims = [claim for section in check_prose(reply.text, evidence) for claim in section.claims]
        problems = [claim.problems[0][:100] for claim in claims if claim.problems]
        if not problems:
            break
        feedback = f"Your last answer failed a check: {'; '.join(problems[:5])}\n"
    return claims or Failure("bad_reply", "it wrote no sentence")
