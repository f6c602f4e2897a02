from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from evidencekit.models.replies import first_json


class Shape(BaseModel):
    value: str


@given(st.text('abc {}[]"`\n'), st.text('abc{}"\n中'), st.text())
def test_json_is_found_whatever_surrounds_it(before, value, after):
    assert first_json(before + Shape(value=value).model_dump_json() + after, Shape) == Shape(value=value)
