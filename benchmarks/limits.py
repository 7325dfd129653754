"""What input costs a real server, past, below and at the limits, and an import's memory. Linux."""

import gzip
import io
import json
import os
import resource
import socket
import subprocess
import sys
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import click
import httpx2
import openpyxl

from demur.rules.run_size import MOST_CHARACTERS, MOST_ENTRIES, MOST_VALUES, MOST_WIDE_CHARACTERS

MIB = 2**20
# What a server may take for one refusal, beyond what it holds when idle.
HEADROOM = 400 * MIB

_DEMUR = str(Path(sys.executable).with_name("demur"))
_QUIET = subprocess.DEVNULL
_FULL = 32 * MIB - 1000
_RUNS, _ITEMS, _TRACES = "/api/v1/runs", "/api/v1/golden-sets/g/items", "/v1/traces"
_VERIFY, _LINT, _SETTINGS = "/api/v1/verify", "/api/v1/prompts/lint", "/api/v1/settings"
_PROTOBUF = {"content-type": "application/x-protobuf"}
_SENTENCE = "Refunds of up to $1,250 are possible within 30 days, never later. "
_STEP = {"name": "bash", "input": "pytest", "output": "1 failed", "exit_code": 1}
_NUMBERS = count(1)


@dataclass(frozen=True)
class Call:
    path: str
    body: Any = None
    headers: dict[str, str] = field(default_factory=dict)
    method: str = "POST"
    is_upload: bool = False

    def send(self, http: httpx2.Client) -> httpx2.Response:
        if self.is_upload:
            return http.post(self.path, files={"file": ("upload", self.body)})
        body = json.dumps(self.body).encode() if isinstance(self.body, dict | list) else self.body
        headers = {"content-type": "application/json", **self.headers}
        return http.request(self.method, self.path, content=body, headers=headers)


def _get(path: str) -> Call:
    return Call(f"/api/v1{path}", method="GET")


def _upload(path: str, file: bytes) -> Call:
    return Call(path, file, is_upload=True)


def _filled(unit: bytes, start: bytes = b"", end: bytes = b"") -> bytes:
    """A small gzip that unpacks to just under the limit on a body."""
    return gzip.compress(start + unit * (_FULL // len(unit)) + end, 1)


def _gzip_bomb() -> bytes:
    return gzip.compress(b" " * MIB) * 4096


def _zip(members: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zip_:
        for name, content in members.items():
            zip_.writestr(name, content)
    return file.getvalue()


def _workbook(rows: bytes, shared: bytes = b"") -> bytes:
    """With a header, and then these rows as XML. A cell may point to the `shared` text."""
    openpyxl.Workbook().save(file := io.BytesIO())
    with zipfile.ZipFile(file) as empty:
        parts = {name: empty.read(name) for name in empty.namelist()}
    header = b"<row>%s%s</row>" % (_cell("question"), _cell("answer"))
    space = b'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    sheet = b'<worksheet %s><dimension ref="A1"/><sheetData>%s</sheetData></worksheet>'
    parts["xl/worksheets/sheet1.xml"] = sheet % (space, header + rows)
    parts["xl/sharedStrings.xml"] = b"<sst %s><si><t>%s</t></si></sst>" % (space, shared)
    declared = (
        b'<Override PartName="/xl/sharedStrings.xml" ContentType="application/'
        b'vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"/></Types>'
    )
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(b"</Types>", declared)
    return _zip(parts)


def _cell(text: str) -> bytes:
    return b'<c t="inlineStr"><is><t>%s</t></is></c>' % text.encode()


def _in_a_scope(spans: bytes) -> bytes:
    return gzip.compress(_message(1, _message(2, spans)), 1)


def _message(number: int, content: bytes) -> bytes:
    size = bytes(len(content) >> shift & 0x7F | 0x80 for shift in (0, 7, 14, 21))
    return bytes([number << 3 | 2]) + size + b"\0" + content


def _columns(columns: int) -> bytes:
    return b"question,answer," + b",".join(b"c%d" % n for n in range(columns)) + b"\n"


def _squad(context: str, questions: int) -> dict[str, Any]:
    asked = [{"question": f"{next(_NUMBERS)}?", "is_impossible": True} for _ in range(questions)]
    return {"data": [{"paragraphs": [{"context": context, "qas": asked}]}]}


def _run(**fields: Any) -> dict[str, Any]:
    return {"input": f"Is order {next(_NUMBERS)} refundable?", "output": _SENTENCE, **fields}


def _draft(**fields: Any) -> Call:
    return Call(_VERIFY, {"question": "How long?", "draft": "30 days.", **fields})


def _settings(**fields: Any) -> Call:
    return Call(_SETTINGS, fields, method="PATCH")


def _trace(spans: int, attributes: int = 0) -> Call:
    named = {"openinference.span.kind": "TOOL", "input.value": "Why?", "output.value": _SENTENCE}
    named |= {f"llm.input_messages.{n}.message.content": "Why?" for n in range(attributes)}
    trace, made = f"{next(_NUMBERS):032x}", []
    for n in range(1, spans + 1):
        own = named | ({"openinference.span.kind": "AGENT"} if n == 1 else {})
        pairs = [{"key": key, "value": {"stringValue": value}} for key, value in own.items()]
        ids = {"traceId": trace, "spanId": f"{n:016x}", "parentSpanId": f"{n - 1:016x}"}
        made.append(ids | {"attributes": pairs})
    return Call(_TRACES, {"resourceSpans": [{"scopeSpans": [{"spans": made}]}]})


_DEFLATE = {"content-encoding": "deflate"}
_SPANS = b'{"resourceSpans":[{"scopeSpans":[{"spans":['
_YEARS = "from=2000-01-01T00:00:00Z&to=2026-01-01T00:00:00Z"
_FAR_CELL, _SHARED_CELL = b'<row><c r="XFD1"/></row>', b'<row><c t="s"><v>0</v></c></row>'

# For each: the call, and words that the refusal must have.
PAST: dict[str, tuple[Callable[[], Call], str]] = {
    "a long body": (lambda: Call(_RUNS, b" " * 33 * MIB), "33,554,432 bytes"),
    "a gzip bomb": (lambda: Call(_RUNS, _gzip_bomb()), "33,554,432 bytes"),
    "a gzip bomb to a form": (lambda: _upload("/golden", _gzip_bomb()), "33,554,432 bytes"),
    "a gzip bomb of runs": (lambda: _upload("/import", _gzip_bomb()), "33,554,432 bytes"),
    "a deflate bomb": (lambda: Call(_TRACES, zlib.compress(bytes(40 * MIB), 1), _DEFLATE), "33,"),
    "a zip bomb": (lambda: _upload("/import", _zip({"a": bytes(40 * MIB)})), "33,554,432 bytes"),
    "an xlsx bomb": (lambda: Call(_ITEMS, _workbook(b" " * 40 * MIB)), "33,554,432 bytes"),
    "far cells in xlsx": (lambda: Call(_ITEMS, _workbook(_FAR_CELL * 10**5)), "4,194,304 values"),
    "a shared text in xlsx": (
        lambda: _upload("/import", _workbook(_SHARED_CELL * 10**4, b"a" * MIB)),
        "134,217,728 characters",
    ),
    "a shared text in SQuAD": (lambda: Call(_ITEMS, _squad("a" * MIB, 10**4)), "134,217,728"),
    "65 levels": (lambda: Call(_RUNS, b'{"input":"a","x":%s}' % (b"[" * 64 + b"]" * 64)), "64 l"),
    "a million levels": (lambda: Call(_RUNS, b"[" * 10**6), "64 levels"),
    "a million levels in a draft": (lambda: Call(_VERIFY, b'{"a":' * 10**6), "64 levels"),
    "10,001 runs": (lambda: Call(_RUNS, [{"input": "a"}] * 10_001), "10,000"),
    "501 runs of an import": (lambda: Call("/api/v1/imports", [{"input": "a"}] * 501), "is 500"),
    "millions of runs": (lambda: Call(_RUNS, b"[" + b"0," * 4 * 10**6 + b"0]"), "10,000 runs"),
    "millions of lines": (lambda: Call(_RUNS, b"{}\n" * 4 * 10**6), "10,000 runs"),
    "millions of blank lines": (lambda: Call(_RUNS, _filled(b"\n")), "4,194,304 values"),
    "millions of values": (lambda: Call(_RUNS, _filled(b"[],", b'{"x":[', b"0]}")), "4,194,304"),
    "millions of values in a draft": (lambda: Call(_VERIFY, _filled(b"{},", b"[")), "4,194,304"),
    "a million steps": (lambda: Call(_RUNS, _run(steps=[{}] * 10**6)), "50,000"),
    "millions of invalid tags": (lambda: Call(_RUNS, _run(tags=[None] * 3 * 10**6)), "50,000"),
    "a million objects in a run": (lambda: Call(_RUNS, _run(x=[{}] * 10**6)), "500,000 values"),
    "millions of values in a string": (
        lambda: Call(_RUNS, _run(steps=[{"output": _listed([], 5 * 10**6)}])),
        "500,000 values",
    ),
    "millions of words in a run": (lambda: Call(_RUNS, _run(input="ab " * 10**7)), "5,000,000"),
    "a long log with an emoji": (lambda: Call(_RUNS, _run(log=_words(2 * 10**7))), "10,000,000"),
    "millions of words in a draft": (lambda: _draft(context="ab " * 10**7), "5,000,000"),
    "millions of lines to restore": (lambda: Call("/api/v1/restore", b"{}\n" * 10**6), "262,144"),
    "millions of items": (lambda: Call(_ITEMS, b"{}\n" * 4 * 10**6), "262,144 rows"),
    "a million rows": (lambda: Call(_ITEMS, _columns(0) + b"a,b\n" * 10**6), "262,144 rows"),
    "a million rows of runs": (lambda: _upload("/import", _columns(0) + b"a\n" * 10**6), "262,144"),
    "millions of cells in a row": (lambda: Call(_ITEMS, _filled(b"ab,")), "4,194,304 values"),
    "millions of cells of runs": (lambda: _upload("/import", _filled(b"ab,")), "4,194,304 values"),
    "millions of values in a file": (lambda: _upload("/import", _filled(b"[],", b"[")), "4,194,"),
    "10,001 files in a zip": (
        lambda: _upload("/import", _zip(dict.fromkeys(map(str, range(10_001)), b""))),
        "10,000 files",
    ),
    "a million wrong settings": (lambda: _settings(redact=[0] * 10**6), "100,000 fields"),
    "too many columns": (lambda: Call(_ITEMS, _columns(20_000) + b"a\n"), "16,384 columns"),
    "wide, empty rows": (lambda: Call(_ITEMS, _columns(9000) + b"a\n" * 10**5), "4,194,304"),
    "millions of spans": (lambda: Call(_TRACES, _filled(b"{},", _SPANS)), "4,194,304 values"),
    "millions of spans in protobuf": (
        lambda: Call(_TRACES, _in_a_scope(b"\x12\0" * (_FULL // 2)), _PROTOBUF),
        "100,000 spans",
    ),
    "millions of events in protobuf": (
        lambda: Call(_TRACES, _in_a_scope(_message(2, b"\x5a\0" * (_FULL // 2))), _PROTOBUF),
        "4,194,304 values",
    ),
    "a huge id": (lambda: Call(_RUNS, _run(id="a" * 20 * MIB)), "256 bytes"),
    "a huge prompt": (lambda: Call(_LINT, {"prompt": "a" * 20 * MIB}), "200000 characters"),
    "a long note": (
        lambda: Call(f"{_RUNS}/r/labels", {"verdict": "unsure", "note": "a" * 10_001}),
        "10000 characters",
    ),
    "1,001 runs to label": (
        lambda: Call("/api/v1/bulk-labels", {"verdict": "unsure", "run_ids": ["r"] * 1001}),
        "1000 items",
    ),
    "a long schema": (lambda: _draft(schema={"title": "a" * 100_001}), "100,000"),
    "long guidelines": (lambda: _settings(guidelines="a" * 20_001), "20000 characters"),
    "51 patterns": (lambda: _settings(redact_patterns=["a"] * 51), "50 items"),
    "a long pattern": (lambda: _settings(redact_patterns=["a" * 501]), "500 characters"),
    "201 phrases": (lambda: _settings(refusal_phrases=["no way"] * 201), "200 items"),
    "11 attempts": (lambda: _settings(gate_attempts=11), "equal to 10"),
    "a long search": (lambda: _get("/runs?q=" + "a+" * 20_000), "1000 characters"),
    "101 values of a filter": (lambda: _get("/runs?" + "agent=a&" * 101), "100 items"),
    "a page of 1,001": (lambda: _get("/runs?limit=1001"), "equal to 1000"),
    "26 years by the hour": (lambda: _get(f"/metrics/series?interval=hour&{_YEARS}"), "10,000"),
}


def _listed(unit: object, count: int) -> str:
    return json.dumps([unit] * count)


def _words(characters: int = MOST_CHARACTERS - 1000) -> str:
    """With one emoji, Python takes four bytes for every character."""
    return "😀" + "ab " * (characters // 3)


_REFUSED = {"input": "Is it refundable?", "outcome": "refused"}
_VALUES, _WIDE = MOST_VALUES - 1000, MOST_WIDE_CHARACTERS - 1000

# Runs that are just within the limits, each in its own way.
HEAVY: dict[str, Callable[[], dict[str, Any]]] = {
    "steps": lambda: _run(steps=[_STEP | {"output": "ab " * 190}] * MOST_ENTRIES),
    "invalid steps": lambda: _run(steps=[{"type": 0, "name": [], "exit_code": ""}] * MOST_ENTRIES),
    "invalid tags": lambda: _run(tags=[[]] * MOST_ENTRIES),
    "messages": lambda: _run(messages=[{"role": "tool", "content": "ab " * 200}] * MOST_ENTRIES),
    "passages": lambda: _run(context=[{"text": "ab " * 33}] * MOST_ENTRIES, **_REFUSED),
    "fields": lambda: _run(**{f"field {n:040}": n for n in range(_VALUES)}),
    "numbers": lambda: _run(vector=[0.5] * 4_000_000),
    "JSON in a tool's result": lambda: _run(steps=[{"output": _listed({"a": 1}, _VALUES // 2)}]),
    "commands": lambda: _run(steps=[{"input": "ab;" * 30_000}] * 370),
    "a tool's log and an image": lambda: _run(
        steps=[{"output": _words(_WIDE)}], image="a" * (_FULL - _WIDE - 1000)
    ),
    "a question": lambda: _run(input=_words()),
    "a graded context": lambda: _run(context=_words(), **_REFUSED),
    "figures in a context": lambda: _run(
        context=_words().replace("ab", "12"), steps=[{"output": {"total": 5}}], output="Total: $7."
    ),
}


def _items(rows: int) -> list[dict[str, Any]]:
    return [{"question": f"{next(_NUMBERS)}?", "answers": ["30 days"]} for _ in range(rows)]


def _table(rows: int) -> bytes:
    return b"question,answer\n" + b"".join(b"%d?,Yes\n" % next(_NUMBERS) for _ in range(rows))


def _sheet(rows: int) -> bytes:
    cells = (_cell(f"{next(_NUMBERS)}?") + _cell("Yes") for _ in range(rows))
    return _workbook(b"".join(b"<row>%s</row>" % each for each in cells))


def _retries(runs: int) -> Call:
    name = next(_NUMBERS)
    return Call(_RUNS, [_run(id=f"{name}-{n}", retry_of=f"{name}-{n - 1}") for n in range(runs)])


def _text(characters: int) -> str:
    """Never the same twice, so that no cache answers."""
    return f"{next(_NUMBERS)}. " + _SENTENCE * (characters // len(_SENTENCE) - 1)


# For each: a size on the large side of usual, and the call of a given size.
BELOW: dict[str, tuple[int, Callable[[int], Call]]] = {
    "runs in a post": (500, lambda n: Call(_RUNS, [_run() for _ in range(n)])),
    "runs in a chain of retries": (200, _retries),
    "characters in an output": (200_000, lambda n: Call(_RUNS, _run(output=_text(n)))),
    "characters in a context": (400_000, lambda n: Call(_RUNS, _run(context=_text(n)))),
    "steps in a run": (500, lambda n: Call(_RUNS, _run(steps=[_STEP] * n))),
    "tags on a run": (500, lambda n: Call(_RUNS, _run(tags=[*map(str, range(n))]))),
    "fields in a run": (5000, lambda n: Call(_RUNS, _run(**{f"f{k}": k for k in range(n)}))),
    "members of a gzip": (10**4, lambda n: Call(_RUNS, gzip.compress(b" ") * n + _gzipped_run())),
    "spans in a trace": (500, _trace),
    "attributes of a span": (1000, lambda n: _trace(1, n)),
    "golden items as JSON": (1000, lambda n: Call(_ITEMS, _items(n))),
    "golden items as CSV": (1000, lambda n: Call(_ITEMS, _table(n))),
    "golden items as xlsx": (500, lambda n: Call(_ITEMS, _sheet(n))),
    "rows in an upload of runs": (500, lambda n: _upload("/import", _table(n))),
    "columns in an upload": (1000, lambda n: _upload("/import", _columns(n) + b"a,b\n" * 20)),
    "characters in a prompt": (20_000, lambda n: Call(_LINT, {"prompt": _text(n)})),
    "characters in a draft and its context": (
        10_000,
        lambda n: _draft(draft=_text(n).replace("30", "60"), context=_text(n)),
    ),
    "words in a search": (20, lambda n: _get("/runs?q=" + "+".join(map(str, range(n))))),
    "periods in a series": (900, lambda n: _get(f"/metrics/series?interval=hour&{_hours(n)}")),
}


def _gzipped_run() -> bytes:
    return gzip.compress(json.dumps(_run()).encode())


def _hours(hours: int) -> str:
    return f"from={1_700_000_000}&to={1_700_000_000 + hours * 3600}"


def cap_memory(pid: int) -> None:
    most = _status(pid, "VmData") + HEADROOM
    resource.prlimit(pid, resource.RLIMIT_DATA, (most, most))


def _status(pid: int, name: str) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(name))


def _cpu_seconds(pid: int) -> float:
    return time.clock_gettime(~pid << 3 | 2)  # As `clock_getcpuclockid` names a process's clock.


@contextmanager
def _serving() -> Iterator[tuple[httpx2.Client, int]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        command = [_DEMUR, "serve", "--database", f"sqlite:///{folder}/d.db", "--port", str(port)]
        environment = os.environ | {"DEMUR_EMBEDDING_MODEL": "none"}
        with subprocess.Popen(command, env=environment, stdout=_QUIET, stderr=_QUIET) as server:
            try:
                address = f"http://127.0.0.1:{port}"
                with httpx2.Client(base_url=address, timeout=600, trust_env=False) as http:
                    while server.poll() is None and not _is_healthy(http):
                        time.sleep(0.1)
                    yield http, server.pid
            finally:
                server.terminate()


def _is_healthy(http: httpx2.Client) -> bool:
    with suppress(httpx2.TransportError):
        return http.get("/healthz").is_success
    return False


def _cost(call: Call, http: httpx2.Client, pid: int) -> tuple[int, float]:
    """The status, and the server's CPU time, with the checks that the call set off."""
    before = _cpu_seconds(pid)
    status = call.send(http).status_code
    while status < 300 and http.get("/api/v1/checks").json()["waiting"]:
        time.sleep(0.25)
    return status, _cpu_seconds(pid) - before


def _past() -> None:
    with _serving() as (http, pid):
        cap_memory(pid)
        for name, (make, _) in PAST.items():
            status, seconds = _cost(make(), http, pid)
            print(f"{name:40} {status} {seconds * 1000:7.0f} ms", flush=True)
        print(f"Peak memory: {_status(pid, 'VmHWM') / MIB:.0f} MiB")


def _below() -> None:
    with _serving() as (http, pid):
        for name, (size, make) in BELOW.items():
            costs = [_cost(make(n), http, pid) for n in (size, size, size, 10 * size)]
            usual, tenfold = min(seconds for _, seconds in costs[:3]), costs[3][1]
            statuses = "/".join(sorted({str(status) for status, _ in costs}))
            figures = f"{usual * 1000:6.0f} ms, ten times: {tenfold * 1000:6.0f} ms"
            print(f"{size:9,} {name:38} {statuses} {figures} ({tenfold / usual:.1f}x)", flush=True)


def _heavy() -> None:
    item = {"question": _REFUSED["input"], "answerable": True, "answers": ["30 days"]}
    for name, make in HEAVY.items():
        with _serving() as (http, pid):
            Call(_ITEMS, item).send(http).raise_for_status()
            body = json.dumps(make(), ensure_ascii=False).encode()
            status, seconds = _cost(Call(_RUNS, body), http, pid)
            peak = _status(pid, "VmHWM") / MIB
        print(f"{name:40} {status} {seconds:5.1f} s, peak {peak:4.0f} MiB", flush=True)


def _import() -> None:
    for kind in ("jsonl", "csv"):
        for runs in (20_000, 100_000):
            with tempfile.TemporaryDirectory() as folder:
                _write_runs(file := Path(folder, f"runs.{kind}"), runs)
                command = [_DEMUR, "import", str(file), "--database", f"sqlite:///{folder}/d.db"]
                with subprocess.Popen(command, stdout=_QUIET) as process:
                    peak = 0
                    # A child's own `ru_maxrss` would count what this process held before the fork.
                    while process.poll() is None:
                        with suppress(StopIteration):
                            peak = _status(process.pid, "VmHWM")
                        time.sleep(0.1)
            outcome = f"exit {process.returncode}, peak {peak / MIB:.0f} MiB"
            print(f"{runs:9,} runs as {kind}: {outcome}", flush=True)


def _write_runs(path: Path, runs: int) -> None:
    with path.open("w") as file:
        file.write("input,output,outcome\n" if path.suffix == ".csv" else "")
        for _ in range(runs):
            run = {
                "input": _text(260),
                "output": _text(660),
                "outcome": "answered",
            }
            as_csv = ",".join(f'"{value}"' for value in run.values())
            print(as_csv if path.suffix == ".csv" else json.dumps(run), file=file)


_PARTS = {"past": _past, "below": _below, "heavy": _heavy, "import": _import}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(_PARTS)))
def main(parts: tuple[str, ...]) -> None:
    for part in parts or _PARTS:
        _PARTS[part]()


if __name__ == "__main__":
    main()
