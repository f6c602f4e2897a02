"""Read a watch's condition. What can be a rule becomes one; anything else is left to a model."""

import re
from dataclasses import dataclass
from typing import Literal

from evidencekit.core.outcomes import UsageError
from evidencekit.core.text import has_words, squeeze
from evidencekit.language.messages import translate
from evidencekit.language.scripts import Language, language_of
from evidencekit.language.terms import words
from evidencekit.language.wordlists import pattern
from research_assistant.ambient.detect.values import amount_of, numbers_in, stock_in

Measure = Literal["price", "number", "version", "date", "stock", "text", "meaning"]

_MEASURES: tuple[Measure, ...] = ("price", "date", "version")
_COMPARISONS = {"at_most": "<=", "at_least": ">=", "below": "<", "above": ">", "equals": "="}
_MOVEMENTS = ("falls", "rises", "changes")
_NAMES = (*_MEASURES, *_COMPARISONS, *_MOVEMENTS, "new", "major", "sold_out", "in_stock", "opening", "asking")
_PHRASES = {name: pattern(f"conditions.{name}") for name in _NAMES}
_QUOTED = re.compile(r"(?P<test>contains|lacks|包含|不含)\s*[\"“](?P<text>.+)[\"”]", re.I)
_OR = re.compile(r",? or (?!(?:less|lower|below|under|more|higher|above|over)\b)|，?或者?(?![更以])", re.I)
_AND = re.compile(r",? and |，?(?:并且|而且|且)", re.I)
_AMOUNT = re.compile(r"[-$€£¥₹]*\d(?:[\d.,]*\d)?\s?(?:k|万|元|块|dollars?|euros?|USD|EUR|GBP|CNY)?(?![A-Za-z])")
_SIGN = re.compile(r"[<>=≤≥]")


@dataclass(frozen=True)
class Rule:
    """One test, such as that a price with "Pro" in its name falls below 200."""

    measure: Measure
    test: str  # a comparison's sign, or a key of [condition] in the messages
    value: str = ""
    subject: str = ""  # the words left over, which say whose value is meant

    def told(self, language: Language) -> str:
        """Say in words what it tests."""
        what = "" if self.measure == "meaning" else translate(f"condition.{self.measure}", language)
        if self.subject:
            what = translate("condition.of", language, what=what, subject=self.subject)
        return translate(f"condition.{self.test}", language, what=what, value=self.value)


@dataclass(frozen=True)
class Condition:
    """Some rules, of which one must be met, or with `needs_all` every one."""

    text: str
    rules: tuple[Rule, ...]
    needs_all: bool = False

    @property
    def is_exact(self) -> bool:
        """Whether code alone decides it."""
        return all(rule.measure != "meaning" for rule in self.rules)

    def told(self) -> str:
        """Say how it was understood, in its own language."""
        language = language_of(self.text)
        joint = translate("condition.and" if self.needs_all else "condition.or", language)
        return joint.join(rule.told(language) for rule in self.rules)


def read_condition(text: str) -> Condition:
    """Understand a condition, or raise `UsageError` for what is plainly meant as a rule and is none."""
    if _QUOTED.fullmatch(text) and text.count('"') <= 2:
        return Condition(text, (_rule(text),))
    for joint in (_OR, _AND):
        rules = tuple(_rule(part) for part in joint.split(text))
        is_mixed = joint is _OR and _AND.search(text)
        if len(rules) > 1 and not is_mixed and all(rule.measure != "meaning" for rule in rules):
            return Condition(text, rules, needs_all=joint is _AND)
    if _OR.search(text) and _AND.search(text) and _SIGN.search(text):
        raise UsageError('a condition joins its rules by "and" or by "or", not by both')
    rule = _rule(text)
    is_only_half_a_rule = _OR.search(text) and rule.measure != "meaning"
    return Condition(text, tuple(map(_rule, _OR.split(text))) if is_only_half_a_rule else (rule,))


def _rule(text: str) -> Rule:
    text = text.strip()
    if quoted := _QUOTED.fullmatch(text):
        return Rule("text", "lacks" if quoted["test"].lower() in ("lacks", "不含") else "contains", quoted["text"])
    said = [name for name, phrase in _PHRASES.items() if phrase.search(text)]
    if rule := _comparison(text, said) or _movement(text, said):
        return rule
    if _SIGN.search(text) or not has_words(text):
        raise UsageError(f'{text!r} is no rule. Write, for example: price < 200, in stock, contains "sale"')
    return Rule("meaning", "meaning", _PHRASES["opening"].sub("", text) or text)


def _comparison(text: str, said: list[str]) -> Rule | None:
    comparison = next((name for name in _COMPARISONS if name in said), None)
    if comparison is None or "date" in said or "version" in said:
        return None
    phrase = _PHRASES[comparison].search(text)
    amounts = list(_AMOUNT.finditer(text))
    if phrase is None or not amounts:
        return None
    nearest = min(amounts, key=lambda amount: (amount.end() <= phrase.start(), abs(amount.start() - phrase.end())))
    numbers = numbers_in(nearest.group())
    if not numbers:
        return None
    subject = _subject(f"{text[: nearest.start()]} {text[nearest.end() :]}")
    is_price = "price" in said or numbers[0].currency or not subject
    scale = 1000 if nearest.group().lower().endswith("k") else 1
    return Rule(
        "price" if is_price else "number", _COMPARISONS[comparison], f"{amount_of(numbers[0]) * scale:.15g}", subject
    )


def _movement(text: str, said: list[str]) -> Rule | None:
    subject = _subject(text)
    movement = next((name for name in _MOVEMENTS if name in said), None)
    if state := stock_in(text):
        is_about_goods = "available" not in text.lower() or not subject  # "the recording is available" is not
        return Rule("stock", state.replace(" ", "_"), subject=subject) if is_about_goods else None
    if "price" in said and movement:
        return Rule("price", movement, subject=subject)
    if "date" in said and movement:
        return Rule("date", "changes", subject=subject)
    # With other words left, as in "a release that fixes the login", the version is not what is meant.
    if "version" in said and len(subject.split()) <= 1 and subject[:1] == subject[:1].upper():
        if "major" in said:
            return Rule("version", "major")
        if "new" in said or movement:
            return Rule("version", "rises")
    return None


def _subject(text: str) -> str:
    for phrase in _PHRASES.values():
        text = phrase.sub(" ", text)
    return squeeze(" ".join(word.strip(".,!?，。") for word in text.replace("的", " ").split() if words(word)))
