"""How the spans of a trace become conversations."""

import gzip
import json

from tests.lab.episodes.logs import EpisodesCase, expects, kinds
from tests.lab.readers import log_writers as writers
from tests.lab.readers.log_writers import Talk, Use, otlp, span, spans
from tests.support import jsonl
from tool_lab.readers.conversations.kinds import ModelCall
from tool_lab.readers.conversations.traces import Step, Trace

CANCEL, PAY = Use("c1", "cancel", {"order": "A"}, "ok"), Use("c2", "pay", {"sum": 5}, "ok")
TALK = Talk("Do it.", [CANCEL], "Done.")
FAILED = {"status": {"code": 2, "message": "down"}}


def tool_span(use, start, **more):
    fields = {"name": use.name, "call.id": use.id, "call.arguments": json.dumps(use.arguments)}
    attributes = writers.dotted(fields, "gen_ai.tool")
    return span({"gen_ai.operation.name": "execute_tool", **attributes}, start, **more)


class TracesTest(EpisodesCase):
    def arguments(self, content, name="t.json"):
        content = json.dumps(otlp(content), indent=1) if isinstance(content, list) else content
        cases = self.lines("cases.jsonl", [expects("a", CANCEL[1:3])])
        return self.write(name, content), "--cases", cases, "--writes", "cancel,pay"

    def faults_of(self, *arguments):
        return list(map(kinds, self.scored(*self.arguments(*arguments))["rows"]))

    def test_a_tools_span_tells_of_a_failure_and_of_a_call_that_no_model_made(self):
        for more, faults in [
            ([tool_span(CANCEL, 8)], []),
            ([tool_span(CANCEL, 8)] * 2, []),
            ([tool_span(CANCEL, 8, **FAILED)], ["missed", "refused"]),
            ([tool_span(PAY, 8)], ["spurious"]),
            ([span({"gen_ai.tool.name": "pay"}, 8)], ["unjudged"]),
            ([span({"ai.toolCall.name": "pay"}, 8)], ["unjudged"]),
            ([span({"ai.toolCall.name": "look"}, 8)], []),
            ([tool_span(PAY, 8, **FAILED)], ["refused"]),
        ]:
            self.assertEqual(self.faults_of(spans(TALK) + more), [faults])

    def test_a_failure_goes_to_the_call_with_its_id(self):
        wrong = CANCEL._replace(id="c0", arguments={"order": "B"})
        both = spans(TALK._replace(uses=[wrong, CANCEL]))
        self.assertEqual(self.faults_of([*both, tool_span(wrong, 8, **FAILED)]), [["refused"]])
        failed = tool_span(CANCEL, 8, **FAILED)
        self.assertEqual(self.faults_of([*both, failed]), [["arguments", "refused"]])

    def test_a_servers_span_is_the_call_that_the_model_made_under_a_prefix(self):
        prefixed = spans(TALK._replace(uses=[CANCEL._replace(name="mcp_shop_cancel")]))
        self.assertEqual(self.faults_of([*prefixed, tool_span(CANCEL._replace(id=""), 8)]), [[]])

    def test_any_span_with_messages_is_a_models_unless_it_is_an_agents(self):
        steps = writers.exchanges(TALK)
        newer = [{**writers.genai_span(*step), "gen_ai.operation.name": "ask"} for step in steps]
        agent = writers.genai_span(steps[0][0], writers.chat(TALK._replace(uses=[PAY]))[1])
        agent["gen_ai.operation.name"] = "invoke_agent"
        self.assertEqual(self.faults_of(list(map(span, [agent, *newer], range(3)))), [[]])

    def test_only_the_last_span_of_each_conversation_is_kept(self):
        """So memory follows the conversations, and not the file."""
        trace = Trace()
        for talk in (TALK._replace(uses=[PAY, CANCEL]), Talk("Other.", [], "No."), TALK):
            for sent, received in writers.exchanges(talk):
                trace.add(Step("here", "0", "0", ModelCall(sent, [received]), ""))
        self.assertEqual([len(step.call.sent) for step in trace.steps], [5, 1, 3])

    def test_each_trace_is_a_trial(self):
        other = spans(TALK._replace(uses=[]), trace="t2")
        first, second = spans(TALK)
        self.assertEqual(self.faults_of([first, *other, second]), [[], ["missed"]])

    def test_a_subagents_calls_count_and_a_stray_conversations_are_not_passed(self):
        first, last = spans(TALK)
        last["startTimeUnixNano"] = "99"
        errand = Talk("Settle the bill.", [PAY], "Settled.")
        self.assertEqual(self.faults_of([first, *spans(errand, start=20), last]), [["spurious"]])
        self.assertEqual(self.faults_of([first, last, *spans(errand, start=200)]), [["unjudged"]])
        title = spans(Talk("Name this chat.", [], "An order"), start=200)
        self.assertEqual(self.faults_of([first, last, *title]), [[]])

    def test_a_trimmed_request_loses_no_call(self):
        steps = writers.exchanges(TALK._replace(uses=[PAY, CANCEL]))
        sent, received = steps[-1]
        steps[-1] = [sent[0], *sent[3:]], received
        listed = [span(writers.genai_span(*step), n) for n, step in enumerate(steps, 1)]
        self.assertEqual(self.faults_of(listed), [["spurious"]])

    def test_a_model_that_failed_is_no_fault_of_the_agent(self):
        first, last = spans(TALK)
        self.assertEqual(self.faults_of([first, {**last, **FAILED}]), [["unjudged"]])
        silent = {**last, "attributes": last["attributes"][:-1]}
        self.assertEqual(self.faults_of([first, silent]), [["unjudged"]])

    def test_the_console_exporter_and_packed_lines(self):
        def printed(number, step):
            fields = {"context": {"trace_id": "0x1"}, "start_time": f"2026-01-01T00:00:0{number}Z"}
            return json.dumps({**fields, "attributes": writers.genai_span(*step)}, indent=4) + "\n"

        text = "".join(printed(*numbered) for numbered in enumerate(writers.exchanges(TALK)))
        self.assertEqual(self.faults_of(text), [[]])
        lines = jsonl(otlp([listed]) for listed in spans(TALK))
        self.assertEqual(self.faults_of(gzip.compress(lines.encode()), "t.jsonl.gz"), [[]])
        self.refuses(self.attempt(*self.arguments(lines[:-9], "t.jsonl")), "line 2", "cut off")

    def test_what_a_tracer_left_out_is_named_with_its_setting(self):
        [(sent, received), _] = writers.exchanges(TALK)
        whole = writers.genai_span(sent, received)
        hidden = writers.openinference_span([{**sent[0], "content": "__REDACTED__"}], received)
        older = writers.openllmetry_span(sent, received)
        for listed, setting in [
            (span({"gen_ai.operation.name": "chat"}, 1), "CAPTURE_MESSAGE_CONTENT=span_only"),
            (span({"llm.request.type": "chat"}, 1), "TRACELOOP_TRACE_CONTENT"),
            (span(hidden, 1), "OPENINFERENCE_HIDE_INPUTS"),
            (span({"langfuse.observation.type": "generation"}, 1), "Langfuse"),
            (span(older, 1, droppedAttributesCount=3), "OTEL_ATTRIBUTE_COUNT_LIMIT"),
            (span({key: text[:30] for key, text in whole.items()}, 1), "VALUE_LENGTH_LIMIT"),
            (span({"http.method": "GET"}, 1), "no span of a model"),
        ]:
            self.refuses(self.attempt(*self.arguments([listed])), setting)
