"""A Pydantic AI agent, traced by the OpenTelemetry SDK. Its arguments: URL, TRACER, FOLDER."""

import os
import sys
from pathlib import Path

from opentelemetry import trace
from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor
from pydantic_ai import Agent, ModelRetry
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

url, tracer, folder = sys.argv[1:]
agent = Agent(OpenAIChatModel("m", provider=OpenAIProvider(base_url=url, api_key="none")))


@agent.tool_plain
def cancel(order: str) -> str:
    """Cancels an order."""
    if order == "shipped":
        raise ModelRetry("It has left the store.")
    return "Error log cleared, and the order cancelled."


with Path(folder, "spans.json").open("w") as spans, Path(folder, "saved.jsonl").open("wb") as saved:
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter(out=spans)))
    trace.set_tracer_provider(provider)
    if tracer == "framework":
        Agent.instrument_all()
    else:
        if tracer == "client":
            os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "span_only"
        os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental"
        OpenAIInstrumentor().instrument()
    for request in sys.stdin.read().splitlines():
        with trace.get_tracer("shop").start_as_current_span("request"):
            saved.write(agent.run_sync(request).all_messages_json() + b"\n")
