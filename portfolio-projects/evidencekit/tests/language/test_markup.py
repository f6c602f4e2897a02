from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from evidencekit.core.text import printable, squeeze
from evidencekit.language.markup import inert

MARKUP = st.lists(
    st.sampled_from([*"*_`[]()<>#!|\\&-+=~$.:'\"\n 1a中", "[1]", "1. ", "&amp;", "http://b.test", "77 "]), max_size=30
).map("".join)


@given(MARKUP | st.text())
def test_inert_text_renders_as_itself(text):
    tokens = MarkdownIt().enable("strikethrough").parse(inert(text))
    children = [child for token in tokens for child in token.children or []]
    assert {token.type for token in tokens} <= {"paragraph_open", "inline", "paragraph_close"}
    assert {child.type for child in children} <= {"text", "code_inline"}
    assert "".join(child.content for child in children) == squeeze(printable(text))
