from hypothesis import given
from hypothesis import strategies as st

from coursekit.checking import case, cases, step
from rag_lessons.kit.library import Document
from rag_lessons.l09 import solution
from rag_lessons.l09.living import LivingIndex, without_links

STATES = st.dictionaries(st.sampled_from("abc"), st.sampled_from(["fuse one", "fuse two", "fuse\n\nlamp"]))


def synced(texts, index=None):
    index = index or LivingIndex()
    index.sync(Document(name, text) for name, text in texts.items())
    return index


def test_what_is_edited_or_deleted_is_gone_and_the_rest_is_not_cut_again():
    index = synced({"a": "old fuse", "b": "spare fuse", "c": "lamp"})
    assert index.sync([Document("a", "new fuse"), Document("c", "lamp")]) == 1
    assert [chunk.text for chunk in index.search("fuse", {"a", "b", "c"})] == ["new fuse"]


@given(st.lists(STATES, min_size=1, max_size=5))
def test_any_history_ends_like_a_fresh_start(states):
    index = LivingIndex()
    for texts in states:
        synced(texts, index)
    assert index.search("fuse lamp", "abc") == synced(states[-1]).search("fuse lamp", "abc")


def test_better_matches_that_are_secret_neither_leak_nor_crowd_out():
    index = synced(
        {"secret": "\n\n".join(f"salary {number}" for number in range(9)), "open": "the salary is paid monthly"}
    )
    assert [chunk.document for chunk in index.search("salary", {"open"})] == ["open"]


def test_links_and_pictures_lose_their_addresses():
    answer = "See HTTPS://a.invalid/x, ![](https://b.invalid/?q=secret) and [this](//c.invalid)."
    assert "invalid" not in without_links(answer)
    assert without_links("见https://a.invalid，限额为300元。") == "见[link removed]，限额为300元。"


def compare_keys(module, first, second, are_equal):
    with case(f"cache_key{first}\ncache_key{second}", "equal keys" if are_equal else "different keys") as compare:
        keys = [module.cache_key(*first), module.cache_key(*second)]
        compare(keys, accepted=(len(set(keys)) == 1) == are_equal)


def check_exercise(module):
    for dice in cases(20):
        digests = {name: f"{dice.getrandbits(16):04x}" for name in dice.sample("abcdefgh", 4)}
        one, other, hidden, spare = digests
        question = f"What is form {dice.randint(1, 99)}?"
        request = (question, [one, other], digests)
        with step("Start with the question: the same request has the same key, and another question has another."):
            compare_keys(module, request, (question, [one, other], dict(digests)), True)
            compare_keys(module, request, (f"Who signs form {dice.randint(1, 99)}?", [one, other], digests), False)
        with step("Add the names of the readable documents, or one user is given another's answer."):
            compare_keys(module, request, (question, [one, hidden], digests), False)
            compare_keys(module, request, (question, [one, hidden], {**digests, hidden: digests[other]}), False)
        with step("Pair each readable document with its digest, or an answer outlives an edit."):
            compare_keys(module, request, (question, [one, other], {**digests, other: "edited"}), False)
            swapped = {**digests, one: digests[other], other: digests[one]}
            compare_keys(module, request, (question, [one, other], swapped), False)
        with step("Leave out what cannot change the answer: order, unreadable documents, and names that are gone."):
            compare_keys(module, request, (question, [other, one], dict(reversed(digests.items()))), True)
            compare_keys(module, request, (question, [one, other], {**digests, spare: "edited"}), True)
            compare_keys(module, request, (question, [one, other, "deleted"], digests), True)


def test_the_solution_passes_the_check():
    check_exercise(solution)
