#!/usr/bin/env python3
"""Time `adapters sessions` on generated histories, and check its totals against what was written.

Prints a Markdown table. Each history goes to a temporary home and is deleted afterwards.
Needs a Unix system with GNU `time`, and the `zstd` program for the compressed history.
"""

import argparse
import json
import random
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

Json = dict[str, object]

WORKSPACES = [f"/home/dev/project-{number}" for number in range(20)]
LONG_LOG = ".claude/projects/-home-dev-project-0/long.jsonl"
USAGE = "usage --all-workspaces --by day --json"


@dataclass
class Step:
    """One model call, the tool call that it makes, and that tool's output."""

    id: str
    time: int
    input: int
    cached: int
    output: int
    command: str
    result: str

    @property
    def stamp(self) -> str:
        moment = datetime.fromtimestamp(self.time / 1000, UTC)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass
class Author:
    """Invents sessions, and keeps their right totals."""

    home: Path
    dice: random.Random = field(default_factory=lambda: random.Random(1))
    sessions: int = 0
    calls: int = 0
    output: int = 0

    def __post_init__(self) -> None:
        # Real source code has the quotes and escapes that make tool output costly to parse.
        sources = sorted((Path(__file__).parent.parent / "src").rglob("*.rs"))
        self.corpus = "".join(path.read_text() for path in sources)

    def text(self, mean: int) -> str:
        start = self.dice.randrange(len(self.corpus) // 2)
        return self.corpus[start : start + int(self.dice.expovariate(1 / mean))]

    def name(self) -> str:
        return f"{self.dice.getrandbits(128):032x}"

    def session(self, mean_steps: int) -> tuple[str, str, list[Step]]:
        """An id, a workspace and the steps."""
        start = 1_780_000_000_000 + self.dice.randrange(180 * 86_400_000)
        count = 1 + int(self.dice.expovariate(1) * (mean_steps - 1))
        steps = [self.step(start + 5_003 * number) for number in range(count)]
        self.sessions += 1
        self.calls += count
        self.output += sum(step.output for step in steps)
        return self.name(), self.dice.choice(WORKSPACES), steps

    def step(self, moment: int) -> Step:
        fresh, cached, output = (self.dice.randrange(1, most) for most in (4000, 150_000, 2000))
        return Step(self.name(), moment, fresh, cached, output, self.text(250), self.text(3300))

    def save(self, name: str, records: Iterator[Json] | list[Json]) -> int:
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = (json.dumps(record, separators=(",", ":")) + "\n" for record in records)
        return path.write_text("".join(lines))


def claude_code(author: Author, mean_steps: int = 55) -> int:
    session, cwd, steps = author.session(mean_steps)

    def line(kind: str, step: Step, message: Json) -> Json:
        start = {"parentUuid": author.name(), "isSidechain": False, "type": kind}
        end = {"uuid": author.name(), "timestamp": step.stamp, "cwd": cwd}
        return {**start, "message": message, **end, "sessionId": session}

    def records() -> Iterator[Json]:
        yield line("user", steps[0], {"role": "user", "content": author.text(300)})
        for step in steps:
            usage = {
                "input_tokens": step.input,
                "cache_creation_input_tokens": 0,
                "cache_read_input_tokens": step.cached,
                "output_tokens": step.output,
            }
            reply = {"id": step.id, "role": "assistant", "model": "claude-sonnet-4-5"}
            call = {"id": step.id, "name": "Bash", "input": {"command": step.command}}
            said = {"type": "text", "text": author.text(400)}
            for block in (said, {"type": "tool_use", **call}):
                yield line("assistant", step, {**reply, "content": [block], "usage": usage})
            result = {
                "tool_use_id": step.id,
                "type": "tool_result",
                "content": step.result,
            }
            answer = line("user", step, {"role": "user", "content": [result]})
            yield {**answer, "toolUseResult": {"stdout": step.result}}

    folder = cwd.replace("/", "-")
    return author.save(f".claude/projects/{folder}/{session}.jsonl", records())


def codex(author: Author) -> int:
    session, cwd, steps = author.session(55)

    def line(kind: str, step: Step, **payload: object) -> Json:
        return {"timestamp": step.stamp, "type": kind, "payload": payload}

    def records() -> Iterator[Json]:
        yield line("session_meta", steps[0], id=session, cwd=cwd, text=author.text(20_000))
        yield line("turn_context", steps[0], model="gpt-5")
        for step in steps:
            usage = {
                "input_tokens": step.input + step.cached,
                "cached_input_tokens": step.cached,
                "output_tokens": step.output,
            }
            arguments = json.dumps({"cmd": step.command})
            call = {"name": "exec_command", "arguments": arguments, "call_id": step.id}
            ran = {
                "type": "CommandExecution",
                "id": step.id,
                "output": step.result,
                "exit_code": 0,
            }
            answer = {"call_id": step.id, "output": step.result}
            info = {"total_token_usage": usage, "last_token_usage": usage}
            yield line("response_item", step, type="function_call", **call)
            yield line("token_usage_record", step, response_id=step.id, usage=usage)
            yield line("event_msg", step, type="item_completed", item=ran)
            yield line("response_item", step, type="function_call_output", **answer)
            yield line("event_msg", step, type="token_count", info=info)

    day = steps[0].stamp[:10].replace("-", "/")
    return author.save(f".codex/sessions/{day}/rollout-{session}.jsonl", records())


def augment(author: Author) -> int:
    session, cwd, steps = author.session(55)

    def exchange(step: Step) -> Json:
        place = {
            "type": 4,
            "ide_state_node": {"workspace_folders": [{"folder_root": cwd}]},
        }
        result = {"type": 1, "tool_result_node": {"content": step.result}}
        call = {"tool_use_id": step.id, "tool_name": "view", "input_json": step.command}
        usage = {"input_tokens": step.input, "output_tokens": step.output}
        answer = [{"type": 5, "tool_use": call}, {"type": 10, "token_usage": usage}]
        nodes = {"request_nodes": [place, result], "response_nodes": answer}
        return {"finishedAt": step.stamp, "exchange": {"request_id": step.id, **nodes}}

    document: Json = {
        "sessionId": session,
        "chatHistory": [exchange(step) for step in steps],
    }
    return author.save(f".augment/sessions/{session}.json", [document])


def fill(megabytes: int, write: Callable[[], int]) -> None:
    written = 0
    while written < megabytes * 1_000_000:
        written += write()


def json_lines(author: Author, megabytes: int) -> None:
    fill(megabytes, lambda: claude_code(author) + codex(author))


def small_files(author: Author, count: int) -> None:
    for _ in range(count):
        claude_code(author, mean_steps=1)


def one_log(author: Author, megabytes: int) -> None:
    """Joins many sessions' records into one transcript."""
    fill(megabytes, lambda: claude_code(author))
    paths = list(author.home.glob(".claude/projects/*/*.jsonl"))
    with (author.home / LONG_LOG).open("w") as log:
        for path in paths:
            log.write(path.read_text().replace(path.stem, "long"))
            path.unlink()
    author.sessions = 1


def compressed(author: Author, megabytes: int) -> None:
    fill(megabytes, lambda: codex(author))
    subprocess.run(["zstd", "-q", "-r", "--rm", author.home / ".codex"], check=True)


def documents(author: Author, megabytes: int) -> None:
    fill(megabytes, lambda: augment(author))


def database(author: Author, megabytes: int) -> None:
    folder = author.home / ".local/share/opencode"
    folder.mkdir(parents=True)
    db = sqlite3.connect(folder / "opencode.db")
    db.executescript("""
        CREATE TABLE session (id text PRIMARY KEY, directory text, parent_id text, time_created integer);
        CREATE TABLE message (id text PRIMARY KEY, session_id text, time_created integer, data text);
        CREATE TABLE part (id text PRIMARY KEY, message_id text, data text);
        CREATE INDEX message_order ON message (session_id, time_created, id);
        CREATE INDEX part_order ON part (message_id, id);
    """)

    def write() -> int:
        session, cwd, steps = author.session(55)
        db.execute("INSERT INTO session VALUES (?, ?, NULL, ?)", (session, cwd, steps[0].time))
        size = 0
        for step in steps:
            tokens = {"input": step.input, "output": step.output}
            message = json.dumps({"role": "assistant", "modelID": "gpt-5", "tokens": tokens})
            state = {
                "status": "completed",
                "input": step.command,
                "output": step.result,
            }
            part = json.dumps({"type": "tool", "tool": "bash", "callID": step.id, "state": state})
            db.execute(
                "INSERT INTO message VALUES (?, ?, ?, ?)",
                (step.id, session, step.time, message),
            )
            db.execute("INSERT INTO part VALUES (?, ?, ?)", (step.id, step.id, part))
            size += len(message) + len(part)
        return size

    fill(megabytes, write)
    db.commit()
    db.close()


HISTORIES: dict[str, tuple[Callable[[Author, int], None], int]] = {
    "1gb": (json_lines, 1000),
    "10gb": (json_lines, 10_000),
    "small-files": (small_files, 40_000),
    "appended": (one_log, 300),
    "zstd": (compressed, 500),
    "json": (documents, 500),
    "sqlite": (database, 500),
}


@dataclass
class Bench:
    """Runs programs in one home, with an otherwise empty environment."""

    name: str
    home: Path
    program: Path
    runs: int

    def run(self, command: list[str]) -> subprocess.CompletedProcess[bytes]:
        environment = {"HOME": str(self.home), "PATH": "/usr/bin:/bin"}
        return subprocess.run(command, env=environment, cwd=self.home, capture_output=True, check=True)

    def ours(self, line: str) -> list[str]:
        return [str(self.program), "sessions", *line.split()]

    def append(self) -> None:
        """In the history of one long log, every run finds a line more."""
        if self.name == "appended":
            with (self.home / LONG_LOG).open("a") as log:
                log.write(json.dumps({"type": "user", "message": {"content": "Go on"}}) + "\n")

    def measure(self, commands: dict[str, list[str]]) -> None:
        """Takes turns, so that a busy spell of the machine slows all commands alike."""
        seconds: dict[str, list[float]] = {label: [] for label in commands}
        for _ in range(1 + self.runs):
            for label, command in commands.items():
                self.append()
                start = time.perf_counter()
                self.run(command)
                seconds[label].append(time.perf_counter() - start)
        for label, command in commands.items():
            kibibytes = int(self.run(["time", "-f", "%M", *command]).stderr.split()[-1])
            median = statistics.median(seconds[label][1:])
            print(f"| {self.name} | {label} | {median * 1000:,.0f} ms | {kibibytes / 1024:.0f} MiB |")

    def all(self, ccusage: Path | None) -> None:
        latest = json.loads(self.run(self.ours("list --all-workspaces --json --limit 1")).stdout)[0]
        one = f"usage --workspace {latest['workspace']} --json --no-cache"
        commands = {
            "`usage --no-cache`": self.ours(f"{USAGE} --no-cache"),
            "`usage`": self.ours(USAGE),
            "`usage --no-cache`, one workspace": self.ours(one),
            "`list`": self.ours("list --all-workspaces"),
            "`show`": self.ours(f"show {latest['id']}"),
        }
        if ccusage:
            commands["ccusage"] = [str(ccusage), "daily", "--json", "--offline"]
        self.measure(commands)

    def check(self, author: Author) -> None:
        totals = json.loads(self.run(self.ours(USAGE)).stdout)["totals"]
        found = (totals["sessions"], totals["tool_calls"], totals["tokens"]["output"])
        written = (author.sessions, author.calls, author.output)
        if found != written:
            raise SystemExit(f"{self.name}: found {found}, but wrote {written}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", nargs="*", help=f"of {', '.join(HISTORIES)}; default: all")
    parser.add_argument("--program", type=Path, default=Path("target/release/adapters"))
    parser.add_argument("--ccusage", type=Path, help="its native binary, to time beside ours")
    parser.add_argument("--home", type=Path, help="time the history in this home instead")
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    if unknown := set(options.histories) - set(HISTORIES):
        parser.error(f"unknown history: {', '.join(unknown)}")
    program = options.program.resolve()
    ccusage = options.ccusage and options.ccusage.resolve()
    print("| History | Command | Median | Peak memory |\n|---|---|--:|--:|")
    if options.home:
        Bench(options.home.name, options.home.resolve(), program, options.runs).all(ccusage)
        return
    for name in options.histories or HISTORIES:
        write, size = HISTORIES[name]
        with tempfile.TemporaryDirectory() as folder:
            author = Author(Path(folder))
            write(author, size)
            # A file that was written a moment ago is read again on the next run.
            subprocess.run(["sync"], check=True)
            time.sleep(2.5)
            bench = Bench(name, author.home, program, options.runs)
            bench.check(author)
            bench.all(ccusage if write in (json_lines, small_files, one_log) else None)


if __name__ == "__main__":
    main()
