"""JSON logs and OpenTelemetry traces, for the programs that stay running."""

import logging

from evidencekit.core.outcomes import require_extra
from evidencekit.core.settings import ProductSettings
from evidencekit.core.tracing import events
from evidencekit.hosting.terminal import OUR_LOGGERS, err

_FIELDS = ["levelname", "name", "message"]
_NAMES = {"levelname": "level", "name": "logger"}


def start_telemetry(settings: ProductSettings, service: str) -> None:
    """Set up whatever the settings ask for."""
    if settings.log_format == "json":
        _log_json(service)
    if settings.otel_exporter_otlp_endpoint:
        _send_traces(settings.otel_exporter_otlp_endpoint, service)


def announce(text: str) -> None:
    """Tell the operator something, as text or as a line of the JSON log."""
    if events.handlers:
        events.info("%s", text)
    else:
        err(text)


def _log_json(service: str) -> None:
    require_extra("LOG_FORMAT=json", "web", "pythonjsonlogger")
    from pythonjsonlogger.json import JsonFormatter

    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter(_FIELDS, rename_fields=_NAMES, timestamp=True, defaults={"service": service}))
    for name in (*OUR_LOGGERS, "uvicorn", "opentelemetry", events.name):
        logger = logging.getLogger(name)
        logger.handlers = [handler]
        logger.propagate = False
    events.setLevel(logging.INFO)


def _send_traces(endpoint: str, service: str) -> None:
    require_extra("OTEL_EXPORTER_OTLP_ENDPOINT", "tracing", "opentelemetry")
    require_extra("OTEL_EXPORTER_OTLP_ENDPOINT", "tracing", "opentelemetry.sdk", "opentelemetry.exporter")
    from opentelemetry import trace
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider(resource=Resource.create({"service.name": service}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{endpoint}/v1/traces")))
    trace.set_tracer_provider(provider)
