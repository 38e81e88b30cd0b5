#!/usr/bin/env python3
"""Check that server-everything answers the same through each shim as directly, and time what a shim adds.

    npm install -g @modelcontextprotocol/server-everything
    cargo build --release && benches/shims.py

It starts the server on loopback, and gives the shims a throwaway home.
"""

import argparse
import contextlib
import http.client
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import IO, Any, Protocol

SERVER = "mcp-server-everything"
VERSION = "2025-11-25"
HELLO = {"protocolVersion": VERSION, "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
ECHO = {"name": "echo", "arguments": {"message": "cut \ud83d"}}
# The calls whose answers do not depend on the time or the process.
CALLS: list[tuple[str, dict[str, Any]]] = [
    ("tools/list", {}),
    ("prompts/list", {}),
    ("resources/list", {}),
    ("resources/templates/list", {}),
    ("resources/read", {"uri": "demo://resource/static/document/features.md"}),
    ("prompts/get", {"name": "args-prompt", "arguments": {"city": "Köln"}}),
    ("tools/call", ECHO),
    ("tools/call", {"name": "get-sum", "arguments": {"a": 0.7, "b": 1e21}}),
    ("tools/call", {"name": "get-tiny-image", "arguments": {}}),
    ("tools/call", {"name": "get-annotated-message", "arguments": {"messageType": "success", "includeImage": True}}),
    ("tools/call", {"name": "get-structured-content", "arguments": {"location": "Chicago"}}),
    ("tools/call", {"name": "no-such-tool", "arguments": {}}),
    ("no/such-method", {}),
]


class Channel(Protocol):
    def send(self, text: str) -> None: ...
    def receive(self) -> bytes: ...


class Stdio:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self.input: IO[bytes] = process.stdin
        self.output: IO[bytes] = process.stdout

    def send(self, text: str) -> None:
        self.input.write(text.encode() + b"\n")
        self.input.flush()

    def receive(self) -> bytes:
        return self.output.readline().strip()


class Http:
    """Streamable HTTP, or with `sse` the older transport."""

    def __init__(self, port: int, sse: bool) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        self.headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
        self.sse, self.path = sse, "/mcp"
        self.lines: Iterator[bytes] = iter([])
        if sse:
            self.stream = http.client.HTTPConnection("127.0.0.1", port)
            self.stream.request("GET", "/sse")
            self.lines = self.stream.getresponse()
            self.path = self.receive().decode()

    def send(self, text: str) -> None:
        self.connection.request("POST", self.path, text.encode(), self.headers)
        response = self.connection.getresponse()
        body = response.read()
        if session := response.getheader("mcp-session-id"):
            self.headers |= {"mcp-session-id": session, "mcp-protocol-version": VERSION}
        if not self.sse:
            self.lines = iter(body.splitlines())

    def receive(self) -> bytes:
        return next(data for line in self.lines if line.startswith(b"data:") and (data := line[5:].strip()))


def ask(channel: Channel, method: str, params: dict[str, Any]) -> bytes:
    channel.send(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
    while "id" not in json.loads(answer := channel.receive()):
        pass
    return answer


def answers(channel: Channel) -> list[bytes]:
    greeting = ask(channel, "initialize", HELLO)
    channel.send(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}))
    # The server adds some of its tools only after the handshake.
    time.sleep(1)
    return [greeting, *(ask(channel, *call) for call in CALLS)]


def compare(name: str, direct: Channel, shim: Channel, calls: int) -> None:
    expected = answers(direct)
    if answers(shim) != expected:
        sys.exit(f"{name}: the answers differ")
    times: list[list[float]] = [[], []]
    for _ in range(calls):
        for channel, taken in zip([direct, shim], times, strict=True):
            start = time.perf_counter()
            ask(channel, "tools/call", ECHO)
            taken.append((time.perf_counter() - start) * 1000)
    alone, through = map(statistics.median, times)
    print(f"{name}: {len(expected)} equal answers; {alone:.2f} ms directly, {through:.2f} ms through the shim")


def wait_for(port: int) -> None:
    for _ in range(200):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    sys.exit("the server does not listen")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--adapters", default="target/release/adapters")
    parser.add_argument("--calls", type=int, default=2000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, contextlib.ExitStack() as running:

        def start(command: list[str], output: int = subprocess.PIPE, **env: str) -> subprocess.Popen[bytes]:
            variables = {"PATH": os.environ["PATH"], "HOME": home, **env}
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=output, stderr=subprocess.DEVNULL, env=variables
            )
            running.callback(process.terminate)
            return process

        shim = [args.adapters, "shim"]
        filtering = Stdio(start([*shim, "exec", "--deny=none", "--", SERVER]))
        compare("exec with a tool list", Stdio(start([SERVER])), filtering, args.calls)
        for transport, path, flags in [("streamableHttp", "mcp", []), ("sse", "sse", ["--sse"])]:
            with socket.create_server(("127.0.0.1", 0)) as free:
                port = free.getsockname()[1]
            start([SERVER, transport], subprocess.DEVNULL, PORT=str(port))
            wait_for(port)
            bridge = Stdio(start([*shim, "bridge", f"http://127.0.0.1:{port}/{path}", *flags]))
            compare(f"bridge to {transport}", Http(port, sse=bool(flags)), bridge, args.calls)


if __name__ == "__main__":
    main()
