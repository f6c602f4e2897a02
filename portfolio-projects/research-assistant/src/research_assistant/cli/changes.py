"""What `rerun` says has changed."""

from evidencekit.core.text import clip
from research_assistant.domain.comparison import Comparison, Fate
from research_assistant.domain.result import Result

_HEADINGS: dict[Fate, str] = {
    "gone": "No longer in its source",
    "written": "New in its source",
    "unseen": "Could not be looked for",
    "found": "Newly cited",
    "dropped": "Still in its source, and no longer cited",
}
_LONGEST_QUOTE = 300


def describe_changes(comparison: Comparison, result: Result) -> str:
    """Word a comparison, with the changes in the sources first."""
    lines = [f"Since run {comparison.earlier_run}: {result.question}", ""]
    if comparison.earlier_status != result.status:
        lines += [f"The status was {comparison.earlier_status}, and is now {result.status}.", ""]
    if comparison.earlier_summary != result.summary:
        lines += [f"The answer was: {comparison.earlier_summary or '(none)'}"]
        lines += [f"It is now:      {result.summary or '(none)'}", ""]
    elif result.summary:
        lines += [f"The answer is the same: {result.summary}", ""]
    for fate, heading in _HEADINGS.items():
        changes = [change for change in comparison.quotes if change.fate == fate]
        if not changes:
            continue
        lines.append(f"{heading}:")
        for change in changes:
            reason = f" ({change.reason})" if change.reason else ""
            lines += [f"  - {clip(change.text, _LONGEST_QUOTE)}", f"    {change.url}{reason}"]
        lines.append("")
    lines.append(f"Quotes that stand as they were: {comparison.unchanged}")
    return "\n".join(lines)
