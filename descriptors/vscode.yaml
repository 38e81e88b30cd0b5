id: vscode
name: Copilot in VS Code
desktop: true
confidence: source
sources: ["https://code.visualstudio.com/docs"]
home: "{{ config_dir }}/Code/User"

detect:
  binaries: [code]
  paths: ["{{ home }}", .vscode/mcp.json]

servers:
  project: .vscode/mcp.json
  user: "{{ home }}/mcp.json"
  at: [servers]
  secret:
    syntax: "${env:NAME}"
    folders: { workspaceFolder: "${workspaceFolder}", userHome: "${userHome}" }
    asks: "${input:NAME}"
    special: [{ text: "${" }]
  stdio: { type: stdio, command: "{{ command }}", args: "{{ args }}", cwd: "{{ cwd }}", env: "{{ env }}" }
  http: { type: http, url: "{{ url }}", headers: "{{ headers }}" }
  sse: { type: sse, url: "{{ url }}", headers: "{{ headers }}" }

skills:
  project: [.github/skills, .agents/skills, .claude/skills]
  user: [~/.copilot/skills, ~/.agents/skills, ~/.claude/skills]

instructions:
  search: cwd
  project:
    - .github/copilot-instructions.md
    - AGENTS.md
    - CLAUDE.md
    - { path: .claude/CLAUDE.md, write: existing }
    - { path: CLAUDE.local.md, write: never }
  user: ~/.claude/CLAUDE.md
  rules:
    project: .github/instructions
    suffix: .instructions.md
    shape: { description: "{{ description }}", applyTo: "{{ globs | commas }}" }

agents:
  project: [.github/agents, { path: .claude/agents, write: never }]
  suffix: .agent.md
  shape: { name: "{{ name }}", description: "{{ description }}", tools: "{{ tools }}" }
  tools:
    { read: [read], grep: [search], glob: [search], shell: [execute], write: [edit], edit: [edit], web-fetch: [web], web-search: [web] }

commands:
  project: .github/prompts
  suffix: .prompt.md
  shape: { description: "{{ description }}" }

tools:
  - { name: run_in_terminal, kind: shell }
  - { name: read_file, kind: read }
  - { name: create_file, kind: write }
  - { name: [replace_string_in_file, multi_replace_string_in_file, apply_patch], kind: edit }

# It shares its files with Copilot CLI, and converts that host's spelling on load.
hooks:
  project: [{ path: .github/hooks/adapters.json, beside: &beside { version: 1 } }, { path: .claude/settings.json, write: never }]
  user: [{ path: ~/.copilot/hooks/adapters.json, beside: *beside }, { path: ~/.claude/settings.json, write: never }]
  events:
    pre-tool: preToolUse
    post-tool: postToolUse
    prompt: userPromptSubmitted
    session-start: sessionStart
    stop: agentStop
    pre-compact: preCompact
  at: [hooks, "{{ event }}"]
  entry: { type: command, bash: "{{ command }}", powershell: "{{ command }}", timeoutSec: "{{ timeout }}" }
  payload: { has: [timestamp, transcript_path], lacks: [workspaceRoot, toolName, cursor_version], tool: [tool_name], input: [tool_input] }

settings:
  project: .vscode/settings.json
  user: "{{ home }}/settings.json"
  flat: true
  imports: [chat., github.copilot.]
  keys:
    chat.mcp.access: string
    chat.useAgentsMdFile: boolean
    chat.useClaudeMdFile: boolean
    chat.useHooks: boolean
    chat.tools.edits.autoApprove: map
    chat.tools.terminal.autoApprove: map

guard:
  ask:
    hookSpecificOutput: { hookEventName: PreToolUse, permissionDecision: ask, permissionDecisionReason: "{{ reason }}" }

# `false` only asks. Nothing but a hook can deny.
permissions:
  project: .vscode/settings.json
  user: "{{ home }}/settings.json"
  decisions: { allow: true, ask: false }
  entry: { at: [chat.tools.terminal.autoApprove, "{{ rule }}"] }
  rules:
    - { kind: shell, text: "{{ command }}" }

plugins:
  installed: [{ path: "{{ home }}/settings.json", at: [chat.pluginLocations] }]

support:
  run: { level: unavailable, reason: it is an editor with no headless mode }
