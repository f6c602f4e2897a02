"""OpenTelemetry spans and log events. Until a program sets them up, they cost nothing, not even an import."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Attributes = dict[str, str | int]
events = logging.getLogger("evidencekit.events")  # requests, runs and shifts; never the text of any


@contextmanager
def span(name: str, attributes: Attributes) -> Iterator[Callable[[Attributes], None]]:
    """Time what is inside as one span. The function that this gives adds what is only known at the end."""
    if "opentelemetry.sdk.trace" not in sys.modules:
        yield lambda later: None
        return
    from opentelemetry import trace

    tracer = trace.get_tracer("evidencekit")
    # An error's text can quote a document, so only its type is recorded.
    with tracer.start_as_current_span(
        name, attributes=attributes, record_exception=False, set_status_on_exception=False
    ) as current:
        try:
            yield current.set_attributes
        except Exception as error:
            current.set_status(trace.StatusCode.ERROR, type(error).__name__)
            raise
