"""A stand-in for an OpenAI-compatible server, on loopback. Its replies are scripted."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def raw(body=b"", status=200, **headers):
    def send(handler):
        handler.send_response(status)
        for name, value in headers.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(body)

    return send


def completion(content, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return raw(json.dumps({"choices": [choice], "usage": usage}).encode())


def says(verdict, reason="The context settles it."):
    return completion(json.dumps({"reason": reason, "verdict": verdict}))


def silence(handler):
    """Until the caller hangs up."""
    handler.rfile.read(1)


def drip(handler):
    """Never silent for long, and never done."""
    raw()(handler)
    while not handler.server.closing.wait(0.01):
        handler.wfile.write(b" ")


def hang_up(handler):
    pass


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(self)
        script = self.server.script
        with suppress(ConnectionError):
            (script.pop(0) if len(script) > 1 else script[0])(self)

    def log_message(self, *arguments):
        pass


class StandIn(ThreadingHTTPServer):
    """Down until it is given replies: it holds its port, and refuses connections."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self.server_bind()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.script, self.closing = [], [], threading.Event()

    def replies(self, *script):
        """In turn, and the last from then on."""
        if not self.script:
            self.server_activate()
            threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        self.script = list(script)


@contextmanager
def standing_in():
    with StandIn() as server:
        try:
            yield server
        finally:
            server.closing.set()
            if server.script:
                server.shutdown()


def reasoning_model(reply):
    """Rejects what OpenAI's reasoning models reject, one parameter at a time."""

    def send(handler):
        for name in ("max_tokens", "temperature"):
            if name in handler.body:
                error = {"param": name, "code": "unsupported_parameter", "message": "No."}
                return raw(json.dumps({"error": error}).encode(), 400)(handler)
        return reply(handler)

    return send
