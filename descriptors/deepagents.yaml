id: deepagents
name: Deep Agents Code
confidence: ran
sources: ["PyPI deepagents-code 0.1.88"]
home: ~/.deepagents

detect:
  binaries: [dcode, deepagents-code]
  paths: ["{{ home }}", .deepagents]

# An entry in .mcp.json wins over one in its own folder, so that is the file to write.
servers:
  project: [.mcp.json, { path: .deepagents/.mcp.json, write: never }]
  user: "{{ home }}/.mcp.json"
  at: [mcpServers]
  secret: { syntax: "${NAME}", with_default: "${NAME:-DEFAULT}", special: [{ text: "${" }] }
  stdio: { type: stdio, command: "{{ command }}", args: "{{ args }}", env: "{{ env }}" }
  http: { type: http, url: "{{ url }}", headers: "{{ headers }}" }
  sse: { type: sse, url: "{{ url }}", headers: "{{ headers }}" }

skills:
  project: [.agents/skills, .deepagents/skills, .claude/skills]
  user: [~/.agents/skills, "{{ home }}/agent/skills", ~/.claude/skills]

instructions:
  search: root
  project: [AGENTS.md, { path: .deepagents/AGENTS.md, write: existing }]
  user: "{{ home }}/agent/AGENTS.md"

# Roles are not mapped: each is a folder, agents/<name>/AGENTS.md.

tools:
  - { name: Bash, kind: shell }
  - { name: Read, kind: read }
  - { name: Grep, kind: grep }
  - { name: Glob, kind: glob }
  - { name: Write, kind: write }
  - { name: Edit, kind: edit }

hooks:
  project: .deepagents/hooks.json
  user: "{{ home }}/hooks.json"
  events:
    pre-tool: PreToolUse
    post-tool: PostToolUse
    prompt: UserPromptSubmit
    session-start: SessionStart
    session-end: SessionEnd
    stop: Stop
    pre-compact: PreCompact
  at: [hooks, "{{ event }}"]
  entry: { hooks: [{ type: command, command: "{{ command }}", timeout: "{{ timeout }}" }] }
  payload: { tool: [tool_name], input: [tool_input] }

settings:
  user: "{{ home }}/config.toml"
  keys: { models.default: string }

run:
  command: [dcode, --quiet]
  prompt: ["--non-interactive={{ prompt }}"]

live:
  env: { ANTHROPIC_BASE_URL: "{{ model_url }}", ANTHROPIC_API_KEY: unused }
  args: [--shell-allow-list, all, --trust-project-mcp, --trust-project-hooks]
  shell: { tool: execute, args: { command: "{{ command }}" } }
  model_settings: { models.default: "anthropic:{{ model }}" }
