"""What comes of auditing a report that anyone wrote."""

from typing import Any, get_args

from pydantic import BaseModel

from evidencekit.citations.verdicts import Verdict
from evidencekit.core.outcomes import Unread
from evidencekit.language.scripts import Language


class AuditedClaim(BaseModel):
    """One sentence of the report, and what its source says of it."""

    text: str
    verdict: Verdict
    quote: str = ""  # the words that decided; for an unsupported claim, the nearest
    url: str = ""  # where they stand; or the source that could not be read
    reason: str = ""  # why it is not supported, as "kind: what"
    cited: list[str] = []  # what the report cites for it


class Audit(BaseModel):
    """Every claim of a report, with its verdict."""

    report: str
    language: Language = "en"
    claims: list[AuditedClaim]
    unread: list[Unread] = []  # dead links, and all else that is cited and could not be read
    warnings: list[str] = []

    @property
    def is_sound(self) -> bool:
        """Whether every claim is supported."""
        return all(claim.verdict == "supported" for claim in self.claims)

    @property
    def totals(self) -> dict[str, int]:
        """How many claims there are, how many got each verdict, and how many cite nothing."""
        verdicts = [claim.verdict for claim in self.claims]
        by_verdict = {verdict: verdicts.count(verdict) for verdict in get_args(Verdict)}
        uncited = [claim for claim in self.claims if claim.reason.startswith("uncited")]
        return {"claims": len(self.claims), **by_verdict, "uncited": len(uncited), "unread": len(self.unread)}

    def public(self) -> dict[str, Any]:
        """Return the JSON that `--json`, the HTTP API and MCP give."""
        return {**self.model_dump(mode="json"), "totals": self.totals}
