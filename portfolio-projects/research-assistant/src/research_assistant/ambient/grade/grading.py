"""Give each change its verdict: noise first, which needs no model; then meaning, the condition and the user's word."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from evidencekit.core.text import clip
from evidencekit.language.figures import figures_in
from evidencekit.language.messages import translate
from evidencekit.language.scripts import language_of
from evidencekit.language.terms import words
from research_assistant.ambient.detect.excerpts import headline
from research_assistant.ambient.grade.by_words import WordJudge
from research_assistant.ambient.grade.conditions import Condition, Rule, read_condition
from research_assistant.ambient.grade.corrections import at_the_same_spot, for_a_like_change, lowered
from research_assistant.ambient.grade.facts import REWORDED, by_figures, by_meaning, focused, prose
from research_assistant.ambient.grade.judge import Judge
from research_assistant.ambient.grade.noise import LEARNED_AFTER, NoiseFilter, goes_with, is_in_figures_only
from research_assistant.ambient.grade.topic import Topic
from research_assistant.ambient.grade.triggers import Trigger, Values
from research_assistant.domain.watch import Change, Correction, Grade, Habit, Level, News, WatchSpec

JudgeFor = Callable[[str], Judge]  # given a sample of the text that is to be judged

MOST_READ_BY_MODELS = 150  # changes of one shift; the word lists judge the rest
_SAMPLE = 200  # characters of each change, to tell their language
_MINOR_REASONS = {"link": "link", "order": "order"}  # by role
_LEVELS: tuple[Level, ...] = ("none", "minor", "major")
_WEIGHTIEST_LAST: tuple[News, ...] = (
    *("", "figure", "reversal", "withdrawal", "breaking"),
    *("stock", "price", "deadline", "security", "condition"),
)


@dataclass(frozen=True)
class Assessment:
    """A shift's changes with their verdicts, the weightiest first."""

    changes: list[Change]
    dull: set[str]  # the spots whose change was noise, or beside the topic
    touches_topic: bool = False

    @property
    def news(self) -> list[Change]:
        """Those that are not noise."""
        return [change for change in self.changes if change.level != "none"]

    @property
    def grade(self) -> Grade:
        """The grade of the whole, which is that of the first."""
        first = self.changes[0]
        return Grade(first.level, f"{first.reason}: {headline(first)}")


@dataclass
class Grading:
    """Grades the changes between two versions of one watch's source."""

    spec: WatchSpec
    old: Values
    new: Values
    judge_for: JudgeFor
    habits: dict[str, Habit] = field(default_factory=dict)
    corrections: list[Correction] = field(default_factory=list)
    _sample: str = ""
    _nearness: dict[int, float] = field(default_factory=dict)  # by a change's position

    def assess(self, changes: list[Change]) -> Assessment:
        """Return the verdicts. If all is noise, no model has been loaded."""
        judged = self.without_noise(changes)
        open_ones = [at for at, change in enumerate(judged) if change.level != "none"]
        texts = [prose(changes[at].in_full)[:_SAMPLE] for at in open_ones[:MOST_READ_BY_MODELS]]
        self._sample = " ".join([self.spec.topic, self.spec.when, *texts])
        read_closely = self._most_suspect(changes, open_ones)
        nothing_came = not any(changes[at].now for at in open_ones)
        for at in open_ones:
            judged[at] = self._by_meaning(at, changes[at], closely=at in read_closely, nothing_came=nothing_came)
        dull = {change.spot for at, change in enumerate(judged) if self._is_dull(at, change)}
        if self.spec.when:
            judged = self._under_condition(read_condition(self.spec.when), judged, read_closely)
        judged = [self._corrected(change, closely=at in read_closely) for at, change in enumerate(judged)]
        order = sorted(range(len(judged)), key=lambda at: self._weight(at, judged[at]), reverse=True)
        touches_topic = any(nearness >= 1 for nearness in self._nearness.values())
        return Assessment([judged[at] for at in order], dull, touches_topic)

    @cached_property
    def _judge(self) -> Judge:
        return self.judge_for(self._sample)

    @cached_property
    def _topic(self) -> Topic:
        return Topic(self.spec.topic, self.new.view, self._judge)

    def _say(self, key: str, **values: object) -> str:
        return translate(key, language_of(self.spec.topic), **values)

    def without_noise(self, changes: list[Change]) -> list[Change]:
        """Return the changes in the same order, those that are noise with the verdict none."""
        ignore = [re.compile(each) for each in self.spec.ignore]
        noise = NoiseFilter(self.spec.topic, self.new.view.title, ignore, self.habits)
        text = "\n".join(f"{each.was}\n{each.now}" for each in changes if each.role not in ("link", "order"))
        judged = []
        for change in changes:
            why = "with_text" if goes_with(text, change) else noise.why(change)
            judged.append(self._as_noise(change, why) if why else change)
        return judged

    def _as_noise(self, change: Change, why: str) -> Change:
        habit = self.habits.get(change.spot)
        return change.judged("none", self._say(f"noise.{why}", looks=habit.streak + 1 if habit else 1))

    def _most_suspect(self, changes: list[Change], open_ones: list[int]) -> set[int]:
        """Choose what the models read. What the word lists find serious goes first, since they may be wrong."""
        if len(open_ones) > MOST_READ_BY_MODELS:
            floor = WordJudge()
            open_ones = sorted(open_ones, key=lambda at: not floor.news_in(prose(changes[at].now)).news)
        return set(open_ones[:MOST_READ_BY_MODELS])

    def _by_meaning(self, at: int, change: Change, *, closely: bool, nothing_came: bool) -> Change:
        judge = self._judge if closely else WordJudge()
        exact = by_figures(change)
        focus = focused(change, self.new.view.title)
        finding = exact or by_meaning(focus, judge, nothing_came=nothing_came)
        if finding is REWORDED:
            return change.judged("none", self._labelled(self._say("grade.reworded"), judge))
        nearness = self._nearness[at] = self._topic.nearness(focus, judge)
        if finding.news and self._topic.takes_in(focus, finding.news, nearness):
            why = self._say(f"grade.{finding.news}")
            why = why if exact else self._labelled(why, judge)
            return change.judged("major", why, finding.news, doubtful=finding.doubtful)
        if not finding.news and nearness < 1 and (noise := self._beside_the_topic(change)):
            return self._as_noise(change, noise)
        key = "aside" if finding.news else _MINOR_REASONS.get(change.role, "minor")
        is_doubtful = finding.doubtful and (judge.by_words or change.kind != "removed" or nearness >= 1)
        return change.judged("minor", self._say(f"grade.{key}"), finding.news, doubtful=is_doubtful)

    def _labelled(self, why: str, judge: Judge) -> str:
        return self._say("grade.by_words", why=why) if judge.by_words else why

    def _beside_the_topic(self, change: Change) -> str | None:
        """Return why a change of no consequence is noise as well, if it is."""
        habit = self.habits.get(change.spot)
        is_restless = habit is not None and habit.streak >= LEARNED_AFTER
        if is_restless and (change.role == "link" or not is_in_figures_only(change)):
            return "restless"
        return "aside" if change.aside and change.role != "data" else None

    def _is_dull(self, at: int, change: Change) -> bool:
        is_remote = self._nearness.get(at, 0) < 1 and change.news in ("", "figure", "reversal")
        return change.level == "none" or (change.level == "minor" and is_remote)

    def _under_condition(self, condition: Condition, changes: list[Change], read_closely: set[int]) -> list[Change]:
        """A rule decides what notifies, but for a security fix. Plain words only add to it: a model may miss."""
        closely = {id(changes[at]) for at in read_closely}

        def judge(rule: Rule, change: Change) -> bool:
            if change.level == "none" or change.role == "link":
                return False
            if rule.measure == "date":
                return self._moves_a_deadline(rule, change)
            return (self._judge if id(change) in closely else WordJudge()).fulfils(rule.value, change)

        fired = set(map(id, Trigger(condition, self.old, self.new, judge).fired_by(changes)))
        met = self._say("grade.condition", condition=clip(condition.text, _SAMPLE))
        judged = []
        for change in changes:
            if id(change) in fired:
                judged.append(change.judged("major", met, "condition"))
            elif not condition.is_exact or change.news == "security":
                judged.append(change)
            elif change.level == "major":
                judged.append(change.judged("minor", self._say("grade.unmet", why=change.reason), change.news))
            else:
                judged.append(change.judged(change.level, change.reason, change.news))
        return judged

    def _moves_a_deadline(self, rule: Rule, change: Change) -> bool:
        subject = words(rule.subject) & words(self.new.view.text[:100_000])
        brings_a_date = bool(figures_in(prose(change.now)).dates) and not figures_in(prose(change.was)).dates
        is_one = change.news == "deadline" or (brings_a_date and self._judge.is_deadline(Change(change.now, "")))
        return is_one and subject <= words(change.in_full)

    def _corrected(self, change: Change, *, closely: bool) -> Change:
        correction = at_the_same_spot(self.corrections, change)
        if correction is None and closely and self.corrections:
            correction = for_a_like_change(self.corrections, change, self._judge.likeness)
        if correction is None:
            return change
        why = self._say(f"grade.{correction.opinion}", shift=correction.shift)
        if correction.opinion == "should_have_told":
            return change if change.level == "major" else change.judged("major", why, change.news)
        level = lowered(change, correction)
        return change.judged(level, why, change.news) if level else change

    def _weight(self, at: int, change: Change) -> tuple[int, int, bool, bool, float]:
        news = _WEIGHTIEST_LAST.index(change.news) if change.level == "major" else 0
        is_in_the_text = change.role not in ("link", "order") and not change.aside
        return _LEVELS.index(change.level), news, is_in_the_text, change.kind == "edited", self._nearness.get(at, 0)
