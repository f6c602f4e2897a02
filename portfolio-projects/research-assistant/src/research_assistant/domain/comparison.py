"""What changed between two runs of one question."""

from typing import Literal

from pydantic import BaseModel

from research_assistant.domain.result import Status

# gone: its source no longer says it             written: its source did not say it before
# unseen: its source could not be read now       found: cited now, and not known to be new
# dropped: still there, and no longer cited
Fate = Literal["gone", "written", "unseen", "found", "dropped"]


class QuoteChange(BaseModel):
    """A quote that one of the two reports cites, and that does not stand in both as it was."""

    fate: Fate
    text: str
    url: str
    reason: str = ""  # why its source could not be read


class Comparison(BaseModel):
    """A rerun beside the run that it repeats."""

    earlier_run: str
    earlier_status: Status
    earlier_summary: str
    quotes: list[QuoteChange]
    unchanged: int  # quotes that both cite, and that their sources still hold
