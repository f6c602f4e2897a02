import tomllib
from importlib.resources import files
from string import Formatter


def blanks_by_key(language):
    catalogue = tomllib.loads((files("evidencekit.language") / "messages" / f"{language}.toml").read_text("utf-8"))
    return {
        f"{group}.{key}": {name for _, name, _, _ in Formatter().parse(text) if name}
        for group, messages in catalogue.items()
        for key, text in messages.items()
    }


def test_both_catalogues_have_the_same_messages_with_the_same_blanks():
    english = blanks_by_key("en")
    assert english["answer.disagree"] == {"titles"}
    # A failure's detail is already English, so only Chinese needs words for its reason.
    chinese = {key: blanks for key, blanks in blanks_by_key("zh").items() if not key.startswith("reason.")}
    assert chinese == english
