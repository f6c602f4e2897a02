import pytest
from hypothesis import given
from hypothesis import strategies as st

from coursekit.pages import json_reply, page
from evidencekit.core.outcomes import UsageError
from research_assistant.ambient.grade.conditions import read_condition

from .support import channels, notes, plans, shop


@pytest.mark.parametrize(
    ("condition", "understood"),
    [
        ("the price falls below 200", "a price falls below 200"),
        ("price<199.99", "a price falls below 199.99"),
        ("Tell me when the Pro plan costs less than $1,200", "a price with “Pro plan” falls below 1200"),
        ("the iPhone 15 is $700 or less", "a price with “iPhone 15” falls to 700 or below"),
        ("seats left <= 10", "a figure with “seats left” falls to 10 or below"),
        ("stars > 5k", "a figure with “stars” rises above 5000"),
        ("it gets cheaper", "a price falls"),
        ("it is back in stock", "the stock comes back"),
        ("a new major version", "the version is a new major one"),
        ("the deadline moves", "a deadline changes"),
        ("price < 200 and in stock", "a price falls below 200, and the stock comes back"),
        ('contains "now or never"', "the page comes to say “now or never”"),
        ("a new release fixes the login", "a change means “a new release fixes the login”, as a model judges it"),
        ("it is no longer sold out", "the stock comes back"),
        ("it is no longer in stock", "the stock runs out"),
        ("不再缺货", "库存恢复"),
        ('does not contain "Sold out"', "the page stops saying “Sold out”"),
        ("price is not more than 200", "a price falls to 200 or below"),
        ("the price is no longer above 200", "a change means “the price is no longer above 200”, as a model judges it"),
        ("any change except the price", "a change means “any change except the price”, as a model judges it"),
        ("the price drops by more than 10%", "a price falls by 10% or more at once"),
        ("the price drops by at least $20", "a price falls by 20 or more at once"),
        ("in stock for under $200", "a price falls below 200, and the stock comes back"),
        ("price below 1.5 million", "a price falls below 1500000"),
        ("降价超过10%", "价格一次下降 10% 或更多"),
        ("价格跌破5千", "价格降到 5000 以下"),
        ("价格低于200元", "价格降到 200 以下"),
        ("专业版降价", "与“专业”有关的价格下降"),
        ("到货了通知我", "库存恢复"),
        ("发布新的大版本", "版本是新的大版本"),
    ],
)
def test_a_condition_is_told_back_as_it_was_understood(ask, docs, condition, understood):
    assert ask("watch", "add", docs / "handbook.md", "--name", "w", "--when", condition)["understood"] == understood


PIECES = [
    "price",
    "<",
    ">=",
    "200",
    "1.2.3",
    "$",
    "-",
    "k",
    "or",
    "and",
    "contains",
    '"',
    "in stock",
    "价格",
    "低于",
    "万",
    " ",
]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=7), st.sampled_from(["", " "]))
def test_any_condition_is_understood_or_refused(pieces, joint):
    try:
        assert read_condition(joint.join(pieces)).told()
    except UsageError as error:
        assert "rule" in str(error)


def levels(becomes, *versions):
    return [becomes(version)["level"] for version in versions]


def test_a_threshold_fires_as_it_is_crossed_and_the_price_is_followed(cli, ask, watched, setenv):
    setenv(DAILY_INTERRUPT_QUOTA=0)
    becomes = watched(shop("249"), "--when", "the price falls below 200", topic="Kettle")
    versions = [shop("229"), shop("229", "InStock", "A filter costs $9."), *map(shop, ("189", "179", "210", "199"))]
    assert levels(becomes, *versions) == ["minor", "minor", "major", "minor", "minor", "major"]
    assert channels(ask).count("notify") == 2 and "price: 199 USD" in ask("inbox")[-1]["title"]
    price, stock = ask("watch", "values", "w")
    assert [point["amount"] for point in price["points"]] == [249, 229, 189, 179, 210, 199]
    assert (price["label"], stock["points"][0]["shown"]) == ("Kettle › price", "in stock")
    assert "█▆▂▁▄▃" in cli("watch", "values", "w").out


def test_a_condition_that_holds_at_the_first_look_notifies(ask, serve):
    ask("watch", "add", serve({"/": shop("150")}).url, "--name", "w", "--when", "price < 200")
    assert ask("watch", "check")[0]["channel"] == "notify"


def item(*lines):
    return page("Kettle", *(f"<p>{line}</p>" for line in lines))


def phones(pixel, galaxy):
    cards = {"Pixel 9": pixel, "Galaxy S24": galaxy}.items()
    return page("Phones", *(f"<div class=card><div>{name}</div><div>${price}</div></div>" for name, price in cards))


def releases(*versions):
    return page("Lantern", *(f"<h2>{version}</h2><p>It runs on Python 3.12 now." for version in versions))


@pytest.mark.parametrize(
    ("condition", "first", "not_yet", "met"),
    [
        ("back in stock", shop("9", "OutOfStock"), shop("8", "OutOfStock"), shop("8", "InStock")),
        ("back in stock", notes("Sold out"), notes("Sold out", price="$9"), notes(price="$9")),
        ("到货", notes("暂时缺货"), notes("已售罄"), notes("现货")),
        ("a new major version", releases("1.9.0"), releases("2.0.0rc1", "1.10.0", "1.9.0"), releases("2.0.0", "1.9.0")),
        ("the deadline moves", notes(), notes(price="$99"), notes(price="$99", end="2026-01-31")),
        (
            "the Pro price is under 20",
            plans(Basic="$25", Pro="$30"),
            plans(Basic="$9", Pro="$30"),
            plans(Basic="$9", Pro="$19"),
        ),
        ("price < 200", notes(price="1.299,00 €"), notes(price="1.099,00 €"), notes(price="199,99 €")),
        ("price < 200", plans(Pro="$300"), plans(Pro="<s>$100</s> $250"), plans(Pro="<s>$250</s> $150")),
        ("price < 200 and in stock", shop("300", "OutOfStock"), shop("100", "OutOfStock"), shop("100", "InStock")),
        ("stars >= 1000", notes("12 stars"), notes("987 stars"), notes("1,003 stars")),
        ("the price drops by 10%", shop("300"), shop("280"), shop("250")),
        ("price < 200", item("$300", "Free delivery over $50."), item("$300", "You save $20"), item("$150")),
        ("price < 200", shop("300", "InStock", "Mug $250"), shop("300", "InStock", "Mug $150"), shop("150")),
        ("the price falls", item("Price: $300"), item("Price: $310"), item("Was $310, now $250")),
        ("price < 200", item("299 kr"), item("249 kr"), item("199 kr")),
        ("below 200", *(json_reply({"price": {"amount": amount}}) for amount in (300, 250, 150))),
        ("back in stock", item("Sold out"), item("Sold out", "Email me when back in stock"), item("Only 3 left")),
        ("the Pixel 9 price falls below 500", phones(700, 600), phones(700, 450), phones(450, 700)),
        ("the deadline moves", notes(), notes("A new logo."), notes("The deadline is extended to 15 March 2027.")),
        ("the deadline moves", *(item(f"Deadline: {day}") for day in ("1 May", "1 May!", "<s>1 May</s> 9 May"))),
        ("a new major version", *(item(f"Latest version: {v}", "Requires Python 3.9") for v in ("2.8", "2.9", "3.0"))),
        ('lacks "A1" and lacks "B2"', item("Go", "A1", "B2"), item("Go", "B2"), item("Go")),
        ('lacks "beta"', notes("A beta."), notes("Still a beta."), notes("Done.")),
    ],
)
def test_a_rule_notifies_when_it_is_met_and_not_before(watched, condition, first, not_yet, met):
    becomes = watched(first, "--when", condition)
    assert becomes(not_yet)["level"] != "major"
    shift = becomes(met)
    assert shift["channel"] == "notify" and condition in shift["reason"]


def test_plain_words_are_judged_by_meaning(with_models, watched):
    becomes = watched(notes(), "--when", "There is an app for phones")
    assert levels(becomes, notes("A new logo."), notes("A new logo.", "Lantern now runs on Android and iOS.")) == [
        "minor",
        "major",
    ]
