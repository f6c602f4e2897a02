"""What the model is asked in a deep run, and the shapes that it must answer in."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from evidencekit.core.evidence import Evidence
from evidencekit.core.text import clip
from evidencekit.models.client import Prompt
from evidencekit.models.fence import DATA_RULE, fence
from research_assistant.domain.outline import Form, PlannedSection
from research_assistant.domain.places import scheme_of
from research_assistant.domain.request import Request
from research_assistant.research.engines.prompts import LANGUAGES, WRITING_RULES, asked, fitted
from research_assistant.research.state import Task

_LONGEST_REQUEST = 1200  # characters of it, in the prompts that are about one section
_LONGEST_KNOWN = 900
_FORMS = {
    "table": "Make its core a Markdown table whose first column names the rows. A cell is one short, cited statement.",
    "steps": "Make its core a numbered list of steps, each with its code in a fence.",
}

RESEARCHER = (
    "You research one section of a report, with tools. Someone else will write it, from only the sources that your "
    "notes cite, so note each useful fact as soon as you see it: older results drop out of view. Note what matters "
    "most first. Make several calls in one turn: notes can go with a search, or with finish. "
    "Follow leads: where a source names a page, a person or a term that holds the answer, open it or "
    "search for it, and note each step. Look for limits, exceptions and sources that disagree, and prefer original "
    f"and recent ones. Note nothing from memory. When your questions are answered, or cannot be, finish. {DATA_RULE}"
)


class Section(BaseModel):
    """One entry of an outline."""

    heading: str
    questions: list[str] = []
    form: Form = "prose"


class Outline(BaseModel):
    """The reply to `outline`."""

    question_back: str = ""
    sections: list[Section] = Field(min_length=1)


class Gap(BaseModel):
    """Something that a section still needs."""

    section: int
    question: str


class Gaps(BaseModel):
    """The reply to `gaps`."""

    gaps: list[Gap]
    conflicts: list[tuple[int, int]] = []


class Verdict(BaseModel):
    """The reply to `review`."""

    verdict: Literal["pass", "revise"]
    feedback: str = ""
    unanswered: list[int] = []


def outline(request: Request, sample: list[Evidence], earlier: str) -> Prompt:
    """Ask for an outline. `sample` shows what the sources are like, and `earlier` is the report before, if any."""
    revising = (
        "You are revising the earlier report as the request says. List all of its sections that should remain, under "
        'the same headings: with the form "keep" if unchanged, and with questions only if they need new facts. '
    )
    return fitted(
        f"You outline a research report in {LANGUAGES[request.language]}. Give it up to {request.limits.parts} "
        "sections that do not overlap: five or more for a broad request, and one or two for a question of fact. "
        "A summary with a recommendation is added later, so plan none. "
        "Each section has a short heading that claims nothing, "
        "and 1 to 3 questions of fact. Each question is searched for alone, so it names its subject, in the language "
        'of the sources. The form is "table" to compare things, "steps" for a procedure, and otherwise "prose". '
        f"{revising if request.revise else ''}"
        "Only if the request could mean quite different things, also ask the user one question back, and outline "
        'the likeliest meaning. Reply with JSON: {"question_back": "", "sections": [{"heading": "...", '
        '"questions": ["..."], "form": "prose"}]}',
        f"{_about_the_work(request)}\n{asked(request)}",
        sample,
        {"The earlier report": earlier},
    )


def _about_the_work(request: Request) -> str:
    names = [source if scheme_of(source) != "file" else "/".join(Path(source).parts[-2:]) for source in request.sources]
    if request.web or not names:
        names.append("the web")
    lines = [f"The researchers can search: {clip(', '.join(names), 300)}. Any sources above are only a sample."]
    if request.words:
        lines.append(f"The whole report has about {request.words} words, and a section needs 150 or more.")
    return "\n".join(lines)


def assignment(request: Request, task: Task) -> str:
    """Word a researcher's task."""
    lines = [f"The report answers: {clip(request.whole_question, _LONGEST_REQUEST)}", f"Your section: {task.topic}"]
    lines += ["Your questions:", *(f"- {question}" for question in task.questions)]
    if task.others:
        lines.append(f"Others research: {'; '.join(task.others)}")
    if task.known:
        lines += ["Already noted for this section:", fence("notes", clip(task.known, _LONGEST_KNOWN))]
    lines.append(f"You have {task.turns} turns.")
    return "\n".join(lines)


def gaps(request: Request, notes: dict[str, str]) -> Prompt:
    """Ask what the notes still lack. `notes` has each section's, under its number and heading."""
    return fitted(
        "You look for gaps in research notes, before a report is written from them. A gap is a section's question "
        "that its notes do not answer, or a fact that the request needs and no section has. Put each as one "
        "self-contained question, using what the notes have found. List only those that matter. Repeat, in "
        "the same words, one that was searched for in vain: the report will say that it is unknown. "
        "Also list pairs of source ids whose notes cannot both be true, and add a gap that "
        'would settle each. Reply with JSON: {"gaps": [{"section": 1, "question": "..."}], "conflicts": [[4, 9]]}',
        asked(request),
        material=notes,
    )


def section(
    request: Request,
    planned: PlannedSection,
    words: int,
    evidence: list[Evidence],
    material: dict[str, str],
    notes: str,
) -> Prompt:
    """Ask for one section."""
    lines = [asked(request, _LONGEST_REQUEST), f"Your section: {planned.heading}", *_numbered(planned.questions)]
    words = round(words, -1)
    lines.append(f"Write about {words} words, or fewer if the sources hold less. {_FORMS.get(planned.form, '')}")
    return fitted(
        f"You write one section of a research report in {LANGUAGES[request.language]}, in Markdown, without its "
        "heading. Explain in connected paragraphs, the main point first. Repeat nothing that other sections say, and "
        f"leave the overall recommendation to the summary. {WRITING_RULES}",
        "\n".join([*lines, notes]).strip(),
        evidence,
        material,
    )


def review(request: Request, planned: PlannedSection, draft: str, evidence: list[Evidence]) -> Prompt:
    """Ask for a verdict on one section."""
    return fitted(
        'You review one section of a report against its sources. "revise", with precise feedback, if it misreads a '
        "source, drops a condition, leaves out what the sources say on its questions, or reasons badly; otherwise "
        '"pass". List the numbers of its questions that neither it nor the sources answer. '
        'Reply with JSON: {"verdict": "pass", "feedback": "", "unanswered": []}',
        "\n".join([asked(request, _LONGEST_REQUEST), f"The section: {planned.heading}", *_numbered(planned.questions)]),
        evidence,
        {"The draft": draft},
    )


def summary(request: Request, findings: dict[str, str], notes: str) -> Prompt:
    """Ask for the report's opening, from its checked sentences."""
    return fitted(
        f"You sum up a research report in {LANGUAGES[request.language]}, from its checked sentences, with no heading. "
        "Open with the direct answer. If that is a judgement or a recommendation, give it and its main caveat in a "
        'paragraph that starts with ">" and ends with the ids of the facts that it rests on. Then give the three to '
        "five facts that matter most, as a list: one fact a sentence, close to its wording below, with its ids, "
        "like [1]. Add no fact or figure of your own.",
        f"{asked(request)}\n{notes}".strip(),
        material=findings,
    )


def _numbered(questions: list[str]) -> list[str]:
    return [f"{number}. {question}" for number, question in enumerate(questions, 1)]
