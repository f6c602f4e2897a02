"""The verifier that runs on this machine: exact comparison first, and then entailment."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from evidencekit.citations.denial import reverses
from evidencekit.citations.exact import copied_lines, is_whole_copy, judged, without_heading, wrong_figure
from evidencekit.citations.premises import (
    Line,
    lines_of,
    needed_lines,
)
from evidencekit.citations.trial import Trial
from evidencekit.citations.verdicts import NOT_SAID, OPPOSITE, Case, Judgement
from evidencekit.core.threads import abandonable
from evidencekit.language.negation import is_negated
from evidencekit.models.local.encoder import THREADS
from evidencekit.models.local.models import LocalModels

LONGEST_CLAIM = 2000  # characters: a model could not see the end of a longer one
_BATCH = 16  # claims between two chances to stop


@dataclass
class LocalVerifier:
    """Judges with the local entailment model. Without it, only a quote is supported, and a paraphrase is unchecked."""

    models: LocalModels | None = None

    async def verify(self, cases: list[Case]) -> list[Judgement]:
        """Judge each case."""
        judgements: list[Judgement] = []
        for start in range(0, len(cases), _BATCH):
            judgements += await self._batch(cases[start : start + _BATCH])
        return judgements

    async def _batch(self, cases: list[Case]) -> list[Judgement]:
        def work() -> list[Judgement]:
            with ThreadPoolExecutor(THREADS) as pool:
                return list(pool.map(self.judge, cases))

        return await abandonable(work)

    def judge(self, case: Case) -> Judgement:
        """Judge one case, and wait for it."""
        lines = lines_of(case.sources)
        unlabelled = without_heading(case)
        copied = copied_lines(unlabelled, lines)
        if is_whole_copy(unlabelled, copied):
            return judged("supported", "", copied)
        if not lines:
            return Judgement("unsupported", NOT_SAID)
        if len(case.claim) > LONGEST_CLAIM:
            return Judgement("unchecked", f"unchecked: it is over {LONGEST_CLAIM:,} characters long")
        by_figures = wrong_figure(case, lines)
        if by_figures and by_figures.verdict == "contradicted":
            return by_figures
        if case.cell and by_figures is None:
            return self._of_cell(case, lines)
        entailer = self.models.for_job("entailment") if self.models else None
        if self.models is None or entailer is None:
            return by_figures or _without_a_model(case, lines, copied)
        trial = Trial(case, lines, entailer, self.models)
        if by_figures:
            return trial.across_languages(by_figures)
        return trial.of_part_copied(copied) if copied else trial.of_paraphrase()

    def _of_cell(self, case: Case, lines: list[Line]) -> Judgement:
        """A cell that is a whole sentence speaks for itself. The entailment model often misjudges a fragment."""
        copied = copied_lines(case.cell, lines)
        if is_whole_copy(case.cell, copied):
            return judged("supported", "", copied)
        return replace(self.judge(replace(case, cell="")), doubtful=True)


def _without_a_model(case: Case, lines: list[Line], copied: list[Line]) -> Judgement:
    """The floor. Its word list knows a plain "not", and nothing else."""
    nearest = copied or needed_lines(case.claim, lines)[:1]
    if reverses(case.claim, [source.text for source in case.sources]):
        return judged("contradicted", f"{OPPOSITE} (by a word list)", nearest)
    drops_a_denial = any(is_negated(line.text) for line in copied) and not is_negated(case.claim)
    if copied and not drops_a_denial:
        return judged("supported", "", copied)
    return judged("unchecked", "unchecked: no local model judged its meaning", nearest)
