#!/usr/bin/env python3
"""Compare the cost that `adapters sessions usage` gives with ccusage's, on generated histories.

Each kind of request gets a home of its own, so that a difference has one cause. Prints a Markdown table.
"""

import argparse
import json
import random
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

Json = dict[str, object]
Writer = Callable[[Path, random.Random], None]

REQUESTS = 300
ORDINARY, LONG = range(5_000, 150_000), range(280_000, 800_000)


def save(path: Path, records: Iterator[Json]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records))


def stamp(number: int) -> str:
    return f"2026-12-01T10:{number // 60:02}:{number % 60:02}.000Z"


def claude(model: str, sizes: range = ORDINARY, kind: str = "", **terms: object) -> Writer:
    """`terms` go into each reply's usage."""

    def write(home: Path, dice: random.Random) -> None:
        session = f"{dice.getrandbits(64):x}"

        def reply(number: int) -> Json:
            written = dice.randrange(8000)
            hour = written if kind == "hour" else 0
            counts: Json = {
                "input_tokens": dice.randrange(1, 50),
                "cache_read_input_tokens": dice.choice(sizes),
                "cache_creation_input_tokens": written,
                "cache_creation": {"ephemeral_5m_input_tokens": written - hour, "ephemeral_1h_input_tokens": hour},
                "output_tokens": dice.randrange(1, 2000),
            }
            usage = counts | terms
            if kind in ("advisor_message", "compaction"):
                nested = {"type": kind, "input_tokens": dice.choice(sizes), "output_tokens": 900}
                named = {"model": "claude-opus-5"} if kind == "advisor_message" else {}
                usage["iterations"] = [counts | {"type": "message"}, *([nested | named] if number % 20 == 0 else [])]
            message = {"id": f"msg_{session}{number}", "model": model, "usage": usage}
            line: Json = {"type": "assistant", "sessionId": session, "timestamp": stamp(number), "message": message}
            cost: Json = {"costUSD": dice.random() / 5} if kind == "recorded" else {}
            return line | {"requestId": f"req_{session}{number}", "cwd": "/src/shop"} | cost

        save(home / f".claude/projects/-src-shop/{session}.jsonl", map(reply, range(REQUESTS)))

    return write


def codex(model: str, sizes: range = ORDINARY, tier: str = "default") -> Writer:
    def write(home: Path, dice: random.Random) -> None:
        session = f"{dice.getrandbits(64):x}"

        def line(number: int, kind: str, **payload: object) -> Json:
            return {"timestamp": stamp(number), "type": kind, "payload": payload}

        def records() -> Iterator[Json]:
            yield line(0, "session_meta", id=session, cwd="/src/shop")
            yield line(0, "event_msg", type="thread_settings_applied", thread_settings={"service_tier": tier})
            yield line(0, "turn_context", model=model)
            total: dict[str, int] = {}
            for number in range(REQUESTS):
                cached, fresh, output = dice.choice(sizes), dice.randrange(8000), dice.randrange(1, 2000)
                last = {"input_tokens": cached + fresh, "cached_input_tokens": cached, "output_tokens": output}
                total = {key: total.get(key, 0) + count for key, count in last.items()}
                info = {"total_token_usage": total, "last_token_usage": last}
                yield line(number, "event_msg", type="token_count", info=info)

        save(home / f".codex/sessions/2026/12/01/rollout-{session}.jsonl", records())

    return write


KINDS: dict[str, Writer] = {
    "Ordinary requests": claude("claude-sonnet-4-6"),
    "One-hour cache writes": claude("claude-opus-4-6", kind="hour"),
    "Fast mode": claude("claude-opus-5", kind="hour", speed="fast"),
    "Advisor turns": claude("claude-sonnet-4-6", kind="advisor_message"),
    "The host's own cost": claude("claude-sonnet-4-6", kind="recorded"),
    "A retired model": claude("claude-sonnet-4-20250514"),
    "A gateway's name": claude("anthropic/claude-opus-4.6"),
    "A cloud's regional name": claude("us.anthropic.claude-sonnet-4-6"),
    "Long context, Codex": codex("gpt-5.5", LONG),
    "Priority tier": codex("gpt-5.5", tier="priority"),
    "Flex tier": codex("gpt-5.5", tier="flex"),
    "Long context, Claude Code": claude("claude-sonnet-4-20250514", LONG),
    "Compactions on the server": claude("claude-opus-4-6", kind="compaction"),
    "Web searches": claude("claude-opus-4-6", server_tool_use={"web_search_requests": 1}),
    "Inference held to the US": claude("claude-opus-4-6", inference_geo="us"),
}


def costs(writers: list[Writer], program: Path, ccusage: Path) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as home:
        dice = random.Random(1)
        for write in writers:
            write(Path(home), dice)

        def total(command: Path, line: str, key: str) -> float:
            run = subprocess.run(
                [command, *line.split()], env={"HOME": home}, cwd=home, capture_output=True, check=True
            )
            return float(json.loads(run.stdout)["totals"][key])

        ours = total(program, "sessions usage --all-workspaces --json", "cost_usd")
        return ours, total(ccusage, "daily --json --offline", "totalCost")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("target/release/adapters"))
    parser.add_argument("--ccusage", type=Path, required=True, help="its native binary")
    options = parser.parse_args()

    def row(name: str, writers: list[Writer]) -> bool:
        """Prints it, and tells whether the two agree within 1%."""
        ours, theirs = costs(writers, options.program.resolve(), options.ccusage.resolve())
        print(f"| {name} | ${ours:.2f} | ${theirs:.2f} | {(ours - theirs) / ours:+.1%} |")
        return abs(ours - theirs) <= ours / 100

    print("| Requests | adapters | ccusage | Difference |\n|---|--:|--:|--:|")
    agreeing = [write for name, write in KINDS.items() if row(name, [write])]
    row(f"The {len(agreeing)} kinds that agree, in one history", agreeing)
    row("All in one history", list(KINDS.values()))


if __name__ == "__main__":
    main()
