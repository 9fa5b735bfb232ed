"""An MCP server whose tool `swap` replaces the tool `a.b` with `a/b` and `hidden`.

Usage: dynamic_server.py stdio|http VERSION TIMING. TIMING is when the change is announced: `before`
or `after` the call's result, or `dropped`, which only closes the HTTP stream. `failing` is `before`,
with an error for each later `tools/list`. Over HTTP it prints its loopback address.
"""

import json
import sys
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
Sender = Callable[[Json], None]

TRANSPORT, VERSION, TIMING = sys.argv[1:]
IS_STATELESS = VERSION == "2026-07-28"
CAPABILITIES = {"tools": {"listChanged": True}}


class Server:
    """The protocol's state, for either transport."""

    def __init__(self) -> None:
        self.tool_names = ["swap", "a.b"]
        self.subscriber: Sender = lambda _: None
        self.subscribed = threading.Event()
        self.stream_closed = threading.Event()

    def subscribe(self, send: Sender, request: Json | None = None) -> None:
        meta = {"io.modelcontextprotocol/subscriptionId": request["id"]} if request else {}
        self.subscriber = lambda message: send({"params": {"_meta": meta}, **message})
        if request:
            assert request["params"]["notifications"] == {"toolsListChanged": True}
            params = {"_meta": meta, "notifications": request["params"]["notifications"]}
            send({"method": "notifications/subscriptions/acknowledged", "params": params})
        self.subscribed.set()

    def swap_tools(self, send_result: Callable[[], None]) -> None:
        self.subscribed.wait(10)
        self.tool_names = ["swap", "a/b", "hidden"]
        if TIMING == "after":
            send_result()
        if TIMING == "dropped":
            self.stream_closed.set()
        else:
            self.subscriber({"method": "notifications/tools/list_changed"})
        if TIMING != "after":
            send_result()

    def handle_request(self, request: Json, send: Sender) -> None:
        def send_result(**result: Any) -> None:
            send({"id": request["id"], "result": result})

        method = request["method"]
        if method == "server/discover" and IS_STATELESS:
            send_result(supportedVersions=[VERSION], capabilities=CAPABILITIES)
        elif method == "initialize":
            send_result(protocolVersion=VERSION, capabilities=CAPABILITIES)
        elif method == "subscriptions/listen":
            self.subscribe(send, request)
        elif method == "tools/list" and not (TIMING == "failing" and "a/b" in self.tool_names):
            send_result(tools=[{"name": name} for name in self.tool_names])
        elif method == "tools/call" and request["params"]["name"] == "swap":
            self.swap_tools(lambda: send_result(content=[{"type": "text", "text": "Swapped"}]))
        elif method == "tools/call":
            send_result(content=[{"type": "text", "text": f"Ran {request['params']['name']}"}])
        else:
            send({"id": request["id"], "error": {"code": -32601, "message": "No such method"}})


SERVER = Server()


def encode_message(message: Json) -> str:
    return json.dumps({"jsonrpc": "2.0", **message})


def print_message(message: Json) -> None:
    print(encode_message(message), flush=True)


class Handler(BaseHTTPRequestHandler):
    """Answers with event streams, and keeps no sessions."""

    def send_head(self, status: int) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()

    def send_event(self, message: Json) -> None:
        self.wfile.write(f"data: {encode_message(message)}\n\n".encode())

    def keep_stream_open(self) -> None:
        SERVER.stream_closed.wait()
        SERVER.stream_closed.clear()

    def do_GET(self) -> None:
        self.send_head(200)
        SERVER.subscribe(self.send_event)
        self.keep_stream_open()

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_head(200 if "id" in request else 202)
        if "id" in request:
            SERVER.handle_request(request, self.send_event)
        if self.headers["Mcp-Method"] == "subscriptions/listen":
            self.keep_stream_open()


def main() -> None:
    if TRANSPORT == "http":
        listener = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        print(f"http://127.0.0.1:{listener.server_port}", flush=True)
        listener.serve_forever()
    if not IS_STATELESS:
        SERVER.subscribe(print_message)
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            SERVER.handle_request(request, print_message)


if __name__ == "__main__":
    main()
