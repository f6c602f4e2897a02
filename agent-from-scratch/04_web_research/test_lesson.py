import pytest

from coursekit.checking import case, cases, expect, step
from coursekit.mock import MockModel
from coursekit.pages import PageServer
from scratch_lessons.l02.tools import ToolError
from scratch_lessons.l03.loop import run_agent
from scratch_lessons.l04 import solution
from scratch_lessons.l04.lantern import lantern_site
from scratch_lessons.l04.mock import hasty_researcher
from scratch_lessons.l04.research import Finding, Web, judge, opening, research


@pytest.fixture
def site():
    with lantern_site() as server:
        yield server


def test_the_loop_alone_repeats_a_stale_snippet_and_the_judge_gets_the_page_read(site):
    question = "What is the query timeout?"
    assert "30 seconds" in run_agent(hasty_researcher(), Web(site.url).toolbox(), opening(question)).answer
    assert not site.requests("/timeout.html")
    found = research(hasty_researcher(), Web(site.url), question)
    assert found == Finding("answered", "The query timeout is 45 seconds.", f"{site.url}/timeout.html")
    assert len(site.requests("/timeout.html")) == 1


@pytest.mark.parametrize(
    ("topic", "status"),
    [
        ("maximum row size", "answered"),
        ("price", "no_evidence"),
        ("mascot", "no_evidence"),
        ("licence", "could_not_look"),
        ("release date", "could_not_look"),
    ],
)
def test_the_status_says_what_was_seen(site, topic, status):
    assert research(hasty_researcher(), Web(site.url), f"What is the {topic}?").status == status


def test_a_model_that_uses_no_tool_has_not_looked(site):
    model = MockModel(lambda prompt: '"The default port is 7421."')
    assert research(model, Web(site.url), "What is the default port?") == Finding("could_not_look")


def test_the_mock_reads_on_after_an_objection_in_any_words(site):
    web, messages = Web(site.url), opening("What is the query timeout?")
    run_agent(hasty_researcher(), web.toolbox(), messages)
    messages.append({"role": "user", "content": "Are you sure?"})
    assert "45 seconds" in run_agent(hasty_researcher(), web.toolbox(), messages).answer


def test_the_judge_cannot_tell_whether_a_true_quote_is_relevant(site):
    web = Web(site.url)
    web.fetch_url(f"{site.url}/pricing.html")
    assert judge('It is free: "Join the waiting list"', web).status == "answered"


def test_the_lessons_fetch_stays_on_its_own_site(site):
    with PageServer() as other, pytest.raises(ToolError):
        Web(site.url).fetch_url(f"{other.url}/")
    assert other.connections == 0


TOPICS = ["port", "row", "size", "log", "key", "cache", "index", "v2"]
FILLER = ["see", "also", "our", "new", "guide", "it"]


def random_line(dice, asked, score):
    words = dice.sample(asked, score) + dice.sample(FILLER, dice.randint(1, 3))
    dice.shuffle(words)
    return " ".join(words)


def check_exercise(module):
    """Each line is built from its score, and each budget from the lines that must be taken."""
    pick = module.relevant_lines

    with step("Split the page into lines, and keep those that share a word with the question, in the page's order."):
        for dice in cases(30):
            asked = dice.sample(TOPICS, 3)
            scores = dice.choices([0, 0, 1, 2, 3], k=dice.randint(1, 5))
            lines = [random_line(dice, asked, score) for score in scores]
            kept = [line for line, score in zip(lines, scores, strict=True) if score]
            expect(pick, "\n".join(lines), " ".join(asked), 200, gives="\n".join(kept))

    with step("Lower-case the line and the question, and split both into whole words with a regular expression."):
        for dice in cases(20):
            word, other = dice.sample(TOPICS, 2)
            line = dice.choice([f"{word.upper()}: 5", f"The ({word}).", f"{word.title()}-based"])
            question = dice.choice([f"{word}?", f"{word.title()}, please"])
            expect(pick, f"{other}\n{line}\nre{word}ed", question, 200, gives=line)

    with step("Rank the line numbers by score and take them while they fit. Count the newlines between lines only."):
        for dice in cases(40):
            asked = dice.sample(TOPICS, 4)
            ranked = [random_line(dice, asked, score) for score in (4, 3, 2, 1)]
            lines = dice.sample(ranked, len(ranked))
            count = dice.randint(1, 3)
            answer = "\n".join(line for line in lines if line in ranked[:count])
            too_little_for_another = dice.choice([0, min(map(len, ranked[count:]))])
            expect(pick, "\n".join(lines), " ".join(asked), len(answer) + too_little_for_another, gives=answer)

    with step("Compare sets of words, so that a word counts once however often the line or the question has it."):
        for dice in cases(20):
            one, two, three = dice.sample(TOPICS, 3)
            lines = [f"{one} {one} {one}", f"{two} {three}"]
            question = f"{one} {two} {one} {three} {one}"
            expect(pick, "\n".join(lines), question, max(map(len, lines)), gives=lines[1])

    with step("When a line does not fit, skip it and try the next. Do not stop there, and do not cut it."):
        for dice in cases(20):
            asked = dice.sample(TOPICS, 2)
            short = random_line(dice, asked, 1)
            lines = dice.sample([short, f"{short} {' '.join(asked)}"], 2)
            expect(pick, "\n".join(lines), " ".join(asked), len(short), gives=short)
            expect(pick, "\n".join(lines), " ".join(asked), len(short) - 1, gives="")

    with step(
        "Among equal scores the earlier line wins. Sort by the score alone: Python's sort keeps equals in order."
    ):
        for dice in cases(20):
            asked = dice.sample(TOPICS, 2)
            lines = [random_line(dice, asked, 1), random_line(dice, asked, 1)]
            expect(pick, "\n".join(lines), " ".join(asked), max(map(len, lines)), gives=lines[0])

    with step("Score every line of the page. The budget limits what you return, not how far you read."):
        for dice in cases(3):
            asked = dice.sample(TOPICS, 2)
            answer = random_line(dice, asked, 2)
            with case(
                f"2000 lines of 'see also', then {answer!r}; question {' '.join(asked)!r}; budget 50", answer
            ) as got:
                got(pick("see also\n" * 2000 + answer, " ".join(asked), 50))

    with step("Digits belong to words, and an underscore does not. Return each line exactly as it stands."):
        for dice in cases(10):
            word, number = dice.choice(TOPICS), dice.randint(100, 9999)
            expect(pick, f"see {number + 1}\nsee {number}", f"{number}?", 200, gives=f"see {number}")
            expect(pick, f"also\n  max_{word} ", word, 200, gives=f"  max_{word} ")


def test_the_solution_passes_the_check():
    check_exercise(solution)
