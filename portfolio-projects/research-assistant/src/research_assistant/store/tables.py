"""The tables as queries see them. The revisions in versions/ create them."""

from evidencekit.core.ownership import owned_table

LARGEST_ID = 2**31 - 1

runs = owned_table(
    "runs", "id number question status decision cause created_at finished_at ticket", json="request result progress"
)
run_words = owned_table("run_words", "id words")
events = owned_table("events", "id run_id at kind", json="data")
branches = owned_table("branches", "run_id key", json="found")
snapshots = owned_table("snapshots", "sha256 text")
pictures = owned_table("pictures", "name png")
citations = owned_table("citations", "sha256 run_id")
memory = owned_table("memory", "id run_id question terms found_at", json="evidence")
publications = owned_table("publications", "key at")

watches = owned_table(
    "watches",
    "id name created_at due_at checked_at version digest validators quiet failures problem",
    json="spec",
    boolean="paused",
)
baselines = owned_table("baselines", "watch_id body number", json="about conclusions habits")
captures = owned_table("captures", "watch_id number body", json="about")
readings = owned_table("readings", "id watch_id at label measure shown amount")
corrections = owned_table("corrections", "id watch_id shift item opinion at", json="changes")
shifts = owned_table("shifts", "id watch_id at outcome tokens", json="record")
inbox = owned_table(
    "inbox", "id key at channel watch title body state run_id action", json="blocks", boolean="read urgent"
)
outbox = owned_table("outbox", "item_id target due_at attempts problem")
marks = owned_table("marks", "name value")

# Each comes after those that it refers to.
RUN_TABLES = (run_words, runs, events, branches, snapshots, pictures, citations, memory, publications)
WATCH_TABLES = (watches, baselines, captures, readings, corrections, shifts, inbox, outbox, marks)
