"""A webhook receiver on this machine."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from queue import SimpleQueue


class Receiver(HTTPServer):
    """Answers with each of `statuses` in turn, and then with 200."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.statuses = []
        self.requests = SimpleQueue()
        self.before_replying = lambda: None

    def server_bind(self):
        # HTTPServer would look this machine's name up.
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def take(self):
        """The body and the headers of the next request."""
        return self.requests.get(timeout=60)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.before_replying()
        self.server.requests.put((body, {k.lower(): v for k, v in self.headers.items()}))
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.send_header("Location", self.server.url)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@contextmanager
def receiving():
    with Receiver() as receiver:
        threading.Thread(target=receiver.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.shutdown()
