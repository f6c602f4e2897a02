# %% [markdown]
# # Evaluating an ambient agent
# Every configuration gets the same pages and the same model. Each cell is computed from a run.

# %%
from collections.abc import Sequence
from dataclasses import replace

from ambient_lessons.l00.story import EVENTS, REVERSAL, UPDATE, WEEK, stamp
from ambient_lessons.l04.mock import colleague
from ambient_lessons.l07.steward import ITSELF, Limits
from ambient_lessons.l08.evaluation import EVERYTHING, LADDER, Config, Score, days_late, first_told, live, score
from coursekit.lesson import Options, heading, run, table

BY_HAND = LADDER[0]


def matrix(options: Options, configs: Sequence[Config]) -> list[Score]:
    scores = [score(config, options.model(colleague())) for config in configs]
    table(
        [
            f"({options.label})",
            "You start",
            "Surfaced",
            "Interrupts",
            "Precision",
            "Silent failures",
            "Tokens",
            "Absence",
        ],
        [
            [
                config.name,
                s.asked,
                f"{s.surfaced}/{len(EVENTS)}" + (f", {s.buried} buried" if s.buried else ""),
                s.interruptions,
                f"{s.worthwhile / s.interruptions:.0%}" if s.interruptions else "-",
                s.silent_failures,
                s.tokens,
                "noticed" if s.absence_noticed else "unnoticed",
            ]
            for config, s in zip(configs, scores, strict=True)
        ],
    )
    return scores


# %% [markdown]
# ## The failure: a score that asks only "was the reversal delivered?"


# %%
def one_measure(options: Options) -> None:
    heading("One measure")
    told = [first_told(live(config, options.model(colleague())), REVERSAL) for config in LADDER]
    when = [stamp(message.at) if message else "never" for message in told]
    table([f"({options.label})", "Reversal delivered"], zip([config.name for config in LADDER], when, strict=True))
    options.claim(len(set(when)) == 1, "by this measure, all the configurations are equally good")


if __name__ == "__main__":
    run(one_measure)


# %% [markdown]
# ## The mechanism: six measures, and one step at a time


# %%
def gains(options: Options) -> None:
    heading("The gains matrix")
    hand, cron, *_, full = matrix(options, LADDER)
    same = replace(cron, asked=hand.asked, silent_failures=hand.silent_failures) == hand
    options.claim(same and cron.asked == 0, f"cron saves you {hand.asked} starts, and not one token or interruption")
    options.claim(cron.silent_failures > hand.silent_failures, "cron hides a failure that a person would have seen")
    options.claim(
        (full.interruptions, full.worthwhile, full.silent_failures) == (1, 1, 0),
        "everything on interrupts once, on the reversal, with no silent failure",
    )
    options.claim(full.tokens < hand.tokens, f"it spends {1 - full.tokens / hand.tokens:.0%} fewer tokens than by hand")


def leave_one_out(options: Options) -> None:
    heading("Leave one out")
    full, whole, loud, eager, unaware, unlimited, *_ = matrix(
        options,
        [
            EVERYTHING,
            replace(EVERYTHING, name="- incremental", incremental=False),
            replace(EVERYTHING, name="- grading", grading=False),
            replace(EVERYTHING, name="- backoff", limits=Limits(max_stride=1)),
            replace(EVERYTHING, name="- heartbeat", limits=Limits(absence=None)),
            replace(EVERYTHING, name="- budget", limits=Limits(daily_tokens=None)),
        ],
    )
    worse = [whole.buried > 0, loud.interruptions > 1, eager.tokens > full.tokens, not unaware.absence_noticed]
    options.claim(all(worse), "without any of the first four, some measure gets worse")
    options.claim(unlimited == full, "the budget changes nothing: this story never reaches its limit")


if __name__ == "__main__":
    run(gains)
    run(leave_one_out)


# %% [markdown]
# ## What the saving depends on
# The same pages, in other orders. Both sides pay for the same first look, so it is also shown set aside.


# %%
def other_stories(options: Options) -> None:
    heading("What the saving depends on")
    stories = {
        "the five days": WEEK,
        "a change every day, 5 days": (1, 3, 4, 3, 4),
        "the two changes in 30 days": (1, *[2] * 9, *[3] * 10, *[4] * 10),
    }
    first = live(BY_HAND, options.model(colleague()), [1]).tokens
    rows, savings, traces = [], [], []
    for name, days in stories.items():
        hand, full = (live(config, options.model(colleague()), days) for config in (BY_HAND, EVERYTHING))
        savings.append(1 - full.tokens / hand.tokens)
        later = 1 - (full.tokens - first) / (hand.tokens - first)
        late = " and ".join(str(days_late(full, event, days)) for event in (UPDATE, REVERSAL))
        rows.append([name, hand.tokens, full.tokens, f"{savings[-1]:.0%}", f"{later:.0%}", late])
        traces.append((hand, full))
    table([f"({options.label})", "By hand", "All on", "Saved", "After day 1", "Days late: update, reversal"], rows)
    ceiling = 1 - first / traces[0][0].tokens
    options.claim(savings[0] < ceiling, f"if all after the first look were free, five days would save {ceiling:.0%}")
    options.claim(savings[1] < savings[0] < savings[2], "the quieter the source, the larger the saving")
    heading("The inbox, with everything on")
    messages = [message for message in traces[0][1].messages if message.watch != ITSELF]
    table(["Posted", "Channel", "Title"], [[stamp(message.at), message.channel, message.title] for message in messages])
    options.claim(len(messages) == 3, "daily reports aside, five days leave three messages")


if __name__ == "__main__":
    run(other_stories)
