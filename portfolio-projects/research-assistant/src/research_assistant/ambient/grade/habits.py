"""Learn how each spot on a page behaves, from one look to the next."""

from research_assistant.ambient.grade.noise import LEARNED_AFTER, has_risen
from research_assistant.domain.watch import Change, Habit

_MOST_HABITS = 500  # of one page


def habits_after(
    habits: dict[str, Habit], changes: list[Change], dull: set[str], *, in_a_row: bool
) -> dict[str, Habit]:
    """Return what is known of each spot after one more look.

    `dull` are the spots whose change was noise or beside the topic. `in_a_row` is whether the look before this one
    also found a change.
    """
    earlier = {spot: habit if in_a_row else _interrupted(habit) for spot, habit in habits.items()}
    edits = [change for change in changes if change.spot][:_MOST_HABITS]
    seen = {each.spot: _next_habit(earlier.get(each.spot), each, counts=each.spot in dull) for each in edits}
    still = {spot: _interrupted(habit) for spot, habit in earlier.items() if spot not in seen}
    return dict(list((seen | still).items())[:_MOST_HABITS])


def _interrupted(habit: Habit) -> Habit:
    """What has been learned is kept when a spot stands still for a while."""
    return habit if habit.streak >= LEARNED_AFTER else Habit(0, habit.rising)


def _next_habit(habit: Habit | None, change: Change, *, counts: bool) -> Habit:
    habit = habit or Habit(0, rising=True)
    rising = habit.rising and has_risen(change)
    has_stopped_being_a_counter = habit.rising and not rising and habit.streak >= LEARNED_AFTER
    return Habit(habit.streak + 1 if counts and not has_stopped_being_a_counter else 0, rising)
