id: reasonix
name: Reasonix
confidence: ran
sources: ["npm reasonix 1.38.11"]
home: ~/.reasonix

detect:
  binaries: [reasonix]
  npm: reasonix
  paths: ["{{ home }}", .reasonix, reasonix.toml, REASONIX.md]

servers:
  project: reasonix.toml
  user: "{{ home }}/config.toml"
  at: [plugins]
  secret: { syntax: "${NAME}", with_default: "${NAME:-DEFAULT}", special: [{ text: "${" }] }
  stdio: { name: "{{ name }}", type: stdio, command: "{{ command }}", args: "{{ args }}", env: "{{ env }}" }
  http: { name: "{{ name }}", type: http, url: "{{ url }}", headers: "{{ headers }}" }

skills:
  project: [.reasonix/skills, .agents/skills, .claude/skills]
  user: ["{{ home }}/skills", ~/.agents/skills, ~/.claude/skills]

instructions:
  project: [AGENTS.md, REASONIX.md, CLAUDE.md]
  user: "{{ home }}/REASONIX.md"

# Its command files work only in a terminal session, so a command goes to it as a skill.

tools:
  - { name: bash, kind: shell }
  - { name: read_file, kind: read }
  - { name: grep, kind: grep }
  - { name: [glob, ls], kind: glob }
  - { name: write_file, kind: write }
  - { name: [edit_file, multi_edit], kind: edit }

hooks:
  project: .reasonix/settings.json
  user: "{{ home }}/settings.json"
  events: { pre-tool: PreToolUse, post-tool: PostToolUse, prompt: UserPromptSubmit, stop: Stop }
  at: [hooks, "{{ event }}"]
  entry: { command: "{{ command }}", timeout: "{{ timeout | ms }}" }
  payload: { tool: [toolName], input: [toolArgs] }

settings:
  project: reasonix.toml
  user: "{{ home }}/config.toml"
  keys: { default_model: string }

run:
  command: [reasonix, --print]
  prompt: [--, "{{ prompt }}"]
  access: { read-only: [--permission-mode, read-only], workspace: [--permission-mode, workspace-write] }

live:
  args: [--permission-mode, danger-full-access]
  files:
    ~/.reasonix/config.toml:
      providers: [{ name: mock, kind: openai, base_url: "{{ model_url }}/v1", model: "{{ model }}" }]
  read_back: [reasonix, mcp, list]
  shell: { tool: bash, args: { command: "{{ command }}" } }
  call: { tool: use_capability, args: { action: call, capability_id: "mcp-tool:{{ server }}/{{ tool }}", arguments: {} } }
  model_settings: { default_model: mock }
