#!/usr/bin/env python3
"""How often does git report a conflict in the lock, when two branches conflict nowhere else?

Usage: python3 benches/merges.py PROGRAM [MERGES]
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def run(folder: Path, *argv: str) -> subprocess.CompletedProcess[str]:
    env = {"PATH": os.environ["PATH"], "HOME": str(folder.parent)}
    return subprocess.run(argv, cwd=folder, env=env, capture_output=True, text=True, check=False)


def git(folder: Path, *argv: str) -> str:
    return run(folder, "git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", *argv).stdout


def write_skill(folder: Path, name: str, body: float) -> None:
    skill = folder / "skills" / name
    skill.mkdir(parents=True, exist_ok=True)
    (skill / "SKILL.md").write_text(f"---\nname: {name}\ndescription: Takes notes.\n---\n{body}\n")


def commit(folder: Path, program: str) -> None:
    run(folder, program, "apply").check_returncode()
    git(folder, "add", "--all")
    git(folder, "commit", "-m", "step")


def change(folder: Path, dice: random.Random) -> None:
    """Adds, edits or deletes one skill."""
    known = dice.choice(sorted(os.listdir(folder / "skills")))
    kind = dice.choice(["add", "edit", "delete"])
    if kind == "delete":
        shutil.rmtree(folder / "skills" / known)
    else:
        write_skill(folder, known if kind == "edit" else f"s{dice.randrange(10**6)}", dice.random())


def main() -> None:
    program, merges = str(Path(sys.argv[1]).resolve()), int(sys.argv[2]) if sys.argv[2:] else 100
    dice = random.Random(7)
    counted = conflicts = 0
    while counted < merges:
        with tempfile.TemporaryDirectory() as home:
            folder = Path(home) / "project"
            for _ in range(dice.randint(2, 10)):
                write_skill(folder, f"s{dice.randrange(10**6)}", 0)
            (folder / "adapters.yaml").write_text("hosts: [claude-code, codex]\nskills: [skills/*]\n")
            git(folder, "init", "-b", "base")
            commit(folder, program)
            for branch in ["theirs", "ours"]:
                git(folder, "checkout", "-b", branch, "base")
                change(folder, dice)
                commit(folder, program)
            git(folder, "merge", "-X", "no-renames", "theirs")
            unmerged = set(git(folder, "diff", "--name-only", "--diff-filter=U").split())
            if unmerged <= {"adapters.lock"}:
                counted += 1
                conflicts += len(unmerged)
    print(f"the lock conflicted in {conflicts} of {counted} merges")


if __name__ == "__main__":
    main()
