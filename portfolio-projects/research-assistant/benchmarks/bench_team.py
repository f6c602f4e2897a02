"""Two servers and three workers on one PostgreSQL, through 50 kills and a crash of the database."""

import tempfile
from pathlib import Path

from coursekit.bench import Figure
from coursekit.postgres import Postgres, ensure_postgres
from research_assistant_benchmarks.storm import weather

RUNS, WATCHES, KILLS = 200, 500, 50


def measure(data: Path | None) -> list[Figure]:
    ensure_postgres()
    with Postgres(durable=True) as postgres, tempfile.TemporaryDirectory() as scratch:
        seen = weather(Path(scratch), postgres, runs=RUNS, watches=WATCHES, kills=KILLS)
    once = seen.messages_for_a_change[1]
    taken_over = f"{seen.taken_over} ({seen.with_finished_branches} with finished branches)"
    return [
        Figure("kills", "Processes killed with SIGKILL", str(seen.kills), str(KILLS), seen.kills == KILLS),
        Figure("answered", "Runs that ended complete", f"{seen.answered} of {RUNS}", "all", seen.answered == RUNS),
        Figure("taken_over", "Runs that another worker took over", taken_over),
        Figure("repeated", "Finished branches repeated", str(seen.repeated_branches), "0", not seen.repeated_branches),
        Figure("once", "Changes that are in the inbox exactly once", f"{once} of {WATCHES}", "all", once == WATCHES),
        Figure("alerts", "False alerts", str(seen.alerts), "0", not seen.alerts),
        Figure("tracebacks", "Tracebacks in the logs", str(seen.tracebacks), "0", not seen.tracebacks),
    ]
