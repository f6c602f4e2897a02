"""Find the stage at which a question was lost. One answer to exercise.py."""


def lost_at(quotes: list[str], stages: dict[str, list[str]]) -> dict[str, int]:
    """Count, for each stage, the quotes that it was the first to lose. Leave out stages that lost none.

    `stages` is in the pipeline's order, such as chunks, candidates, prompt, answer. Each has the texts that
    came out of it. A stage has a quote if one of its texts contains it whole.
    A quote that is lost stays lost: if a later stage has it again, the model made it up or knew it already.
    """
    losses: dict[str, int] = {}
    for quote in quotes:
        for stage, texts in stages.items():
            if not any(quote in text for text in texts):
                losses[stage] = losses.get(stage, 0) + 1
                break
    return losses
