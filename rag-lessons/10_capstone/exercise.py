"""Find the stage at which a question was lost. Check it with `python run.py check rag/10`."""


def lost_at(quotes: list[str], stages: dict[str, list[str]]) -> dict[str, int]:
    """Count, for each stage, the quotes that it was the first to lose. Leave out stages that lost none.

    `stages` is in the pipeline's order, such as chunks, candidates, prompt, answer. Each has the texts that
    came out of it. A stage has a quote if one of its texts contains it whole.
    A quote that is lost stays lost: if a later stage has it again, the model made it up or knew it already.
    """
    raise NotImplementedError("write lost_at(): follow one quote through the stages")
