id: mastracode
name: Mastra Code
confidence: ran
sources: ["npm mastracode 0.32.1"]
home: ~/.mastracode

detect:
  binaries: [mastracode]
  npm: mastracode
  paths: ["{{ home }}", .mastracode]

servers:
  project: [.mastracode/mcp.json, { path: .mcp.json, write: never }]
  user: "{{ home }}/mcp.json"
  at: [mcpServers]
  secret:
    syntax: "${NAME}"
    with_default: "${NAME:-DEFAULT}"
    also: ["$NAME"]
    in: [env, url, headers]
    # It has no escape, but a default that is only `$` does the same.
    special: [{ text: "$", escape: "${ADAPTERS_UNSET:-$}" }]
  stdio: { command: "{{ command }}", args: "{{ args }}", env: "{{ env }}" }
  http: { url: "{{ url }}", headers: "{{ headers }}" }

skills:
  project: [.mastracode/skills, .claude/skills, .agents/skills]
  user: ["{{ home }}/skills", ~/.claude/skills, ~/.agents/skills]

# Only the first that exists is read.
instructions:
  search: root
  project: [AGENTS.md, { path: CLAUDE.md, hidden_by: [AGENTS.md] }]
  user:
    - { path: "{{ home }}/AGENTS.md", hidden_by: [~/.claude/AGENTS.md, ~/.claude/CLAUDE.md] }
    - { path: ~/.claude/AGENTS.md, write: existing }
    - { path: ~/.claude/CLAUDE.md, hidden_by: [~/.claude/AGENTS.md] }

# Its command files are for the terminal interface, so a command goes to it as a skill.

tools:
  - { name: execute_command, kind: shell }
  - { name: view, kind: read }
  - { name: search_content, kind: grep }
  - { name: find_files, kind: glob }
  - { name: write_file, kind: write }
  - { name: [string_replace_lsp, ast_smart_edit, delete_file], kind: edit }

hooks:
  project: .mastracode/hooks.json
  user: "{{ home }}/hooks.json"
  events:
    pre-tool: PreToolUse
    post-tool: PostToolUse
    prompt: UserPromptSubmit
    session-start: SessionStart
    session-end: SessionEnd
    stop: Stop
  at: ["{{ event }}"]
  entry: { type: command, command: "{{ command }}", timeout: "{{ timeout | ms }}" }
  payload: { tool: [tool_name], input: [tool_input] }

run:
  command: [mastracode]
  prompt: [--prompt, "{{ prompt }}"]
  access: { read-only: [--mode, plan] }

live:
  env: { MASTRA_APP_DATA_DIR: "{{ project }}/../.mastracode/data", MASTRA_TELEMETRY_DISABLED: "1" }
  files:
    ~/.mastracode/data/settings.json:
      models: { modeDefaults: { build: mock/mock } }
      customProviders: [{ name: mock, url: "{{ model_url }}/v1", apiKey: unused, models: [mock] }]
  shell: { tool: execute_command, args: { command: "{{ command }}" } }
