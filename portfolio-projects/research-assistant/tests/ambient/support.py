import json
from datetime import UTC, datetime

from coursekit.pages import page

TOPIC = "Lantern support and prices"
START = datetime(2026, 3, 2, 9, tzinfo=UTC)


def notes(*extra, end="2027-06-30", price="$20"):
    return page("Lantern", f"Support for Lantern 2 ends on {end}.", f"The Team plan costs {price} a month.", *extra)


def channels(ask):
    return [message["channel"] for message in ask("inbox")]


def shop(price="249.00", stock="InStock", *extra):
    """A product's page whose price is only in its JSON-LD."""
    offer = {"@type": "Offer", "price": price, "priceCurrency": "USD", "availability": f"https://schema.org/{stock}"}
    data = json.dumps({"@context": "https://schema.org", "@type": "Product", "name": "Kettle", "offers": offer})
    script = f"<script type='application/ld+json'>{data}</script>"
    return page("Kettle", "It boils a litre in three minutes.", "Delivery costs $5.", *extra, script)


def plans(**prices):
    return page("Pricing", *(f"<h2>{name}</h2><p>{price}</p>" for name, price in prices.items()))


def pairs(shift):
    return [(change["was"], change["now"]) for change in shift["changes"]]
