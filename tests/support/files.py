"""Small files of runs, in each format, and a short way to read them."""

import io
import json
import zipfile
from pathlib import Path

import openpyxl

from demur.errors import InvalidInputError
from demur.formats.options import ReadOptions
from demur.importing.readers.run_files import parts

# Written by inspect-ai with its mock model, and by promptfoo with its echo provider.
SAMPLES = Path(__file__).parents[1] / "importing" / "samples"


def as_bytes(content):
    if isinstance(content, dict | list):
        content = json.dumps(content)
    return content if isinstance(content, bytes) else content.encode()


def read(content, **options):
    """The format and the runs. Bad rows are raised together."""
    reading, runs, problems = ReadOptions(**options), [], []
    for _, opened in parts("file", io.BytesIO(as_bytes(content)), reading):
        with opened() as (found, _):
            for record in found.rows():
                try:
                    runs.append(found.read(record, reading.max_nesting))
                except InvalidInputError as error:
                    problems += record.locate(error)
    if problems:
        raise InvalidInputError(*problems)
    return found.format, runs


def runs_in(content, **options):
    return read(content, **options)[1]


def commands(run):
    return [(s["input"], s.get("exit_code")) for s in run["steps"] if s["type"] == "tool"]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), as_bytes(content), method)
    return file.getvalue()


def message(role, content, **more):
    return {"role": role, "content": content, **more}


INSPECT = {
    "version": 2,
    "eval": {"eval_id": "e1", "task": "shop", "model": "small", "created": "2026-03-01T09:00:00Z"},
    "samples": [
        {
            "id": 1,
            "epoch": 1,
            "input": "attachment://k",
            "attachments": {"k": "Do you ship to Mars?"},
            "scores": {"judge": {"value": float("nan")}},
            "output": {
                "choices": [
                    {
                        "message": message(
                            "assistant", [{"type": "text", "text": "No.", "refusal": True}]
                        ),
                        "stop_reason": "stop",
                    }
                ]
            },
        },
        {"id": 1, "epoch": 2, "input": [message("user", "Hi")], "error": {"message": "Timed out"}},
    ],
}
LANGFUSE = {
    "trace": {"id": "t1", "timestamp": "2026-03-01T09:00:00Z", "name": "shop", "sessionId": "s"},
    "observations": [
        {
            "type": "GENERATION",
            "parentObservationId": "root",
            "startTime": "2026-03-01T09:00:02Z",
            "model": "small",
            "input": json.dumps([message("system", "Be brief."), message("user", "Refund?")]),
            "output": {
                "choices": [{"message": message("assistant", "No"), "finish_reason": "stop"}]
            },
        },
        {"type": "RETRIEVER", "parentObservationId": "root", "output": '[{"page_content": "30"}]'},
        {"type": "TOOL", "parentObservationId": "root", "name": "sh", "input": {"cmd": "ls"}},
    ],
}
SWE_AGENT = {
    "history": [message("user", "A demonstration", is_demo=True), message("user", "Mend it")],
    "trajectory": [{"thought": "I give up.", "action": "exit_forfeit\n", "observation": ""}],
    "info": {"exit_status": "exit_forfeit"},
}
MINI_TEXT = [
    message("user", "Mend it"),
    message("assistant", "Two at once.\n```bash\nls\n```\n```bash\npwd\n```"),
    message("user", "One action, please."),
    message("assistant", "Test first.\n```bash\npytest\n```"),
    message("user", "<returncode>127</returncode>\n<output>\npytest: not found\n</output>"),
]
MINI_TOOLS = {
    "trajectory_format": "mini-swe-agent-1.1",
    "info": {"exit_status": "RepeatedFormatError", "config": {"model": {"model_name": "small"}}},
    "messages": [
        message("user", "Mend it"),
        message("assistant", None, extra={"actions": [{"command": "ls"}, {"command": "make"}]}),
        message("tool", "…", extra={"returncode": 0, "raw_output": "a.py"}),
        message("tool", "…", extra={"returncode": 2, "raw_output": "no rule"}),
        message(
            "user",
            "No tool call was found.",
            extra={
                "interrupt_type": "FormatError",
                "response": {
                    "choices": [
                        {"message": message("assistant", "I won't."), "finish_reason": "stop"}
                    ]
                },
            },
        ),
        message("exit", ""),
    ],
}
ATIF = {
    "schema_version": "ATIF-v1.6",
    "agent": {"name": "coder", "model_name": "small"},
    "steps": [
        {"source": "user", "message": [{"type": "text", "text": "Mend it"}]},
        {"source": "agent", "message": "Earlier.", "is_copied_context": True},
        {
            "source": "agent",
            "message": "Done.",
            "tool_calls": [
                {"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "ls"}},
                {"tool_call_id": "b", "function_name": "bash", "arguments": {"command": "make"}},
            ],
            "observation": {
                "results": [
                    {"source_call_id": "b", "content": "no rule", "extra": {"exit_code": 2}},
                    {"source_call_id": "a", "content": "a.py"},
                ]
            },
        },
    ],
}
