from datetime import UTC, datetime

from coursekit.pages import page

TOPIC = "Lantern support and prices"
START = datetime(2026, 3, 2, 9, tzinfo=UTC)


def notes(*extra, end="2027-06-30", price="$20"):
    return page("Lantern", f"Support for Lantern 2 ends on {end}.", f"The Team plan costs {price} a month.", *extra)


def channels(ask):
    return [message["channel"] for message in ask("inbox")]
