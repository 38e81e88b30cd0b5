id: vibe
name: Mistral Vibe
confidence: ran
sources: ["PyPI mistral-vibe 3.0.2"]
home: "{{ env.VIBE_HOME or '~/.vibe' }}"

detect:
  binaries: [vibe]
  paths: ["{{ home }}", .vibe]

# Nothing is expanded. A server with `disabled` still starts, and only its tools are hidden.
servers:
  project: .vibe/config.toml
  user: "{{ home }}/config.toml"
  at: [mcp_servers]
  # It splits a command into words.
  commands: "^[^\\s'\"]+$"
  stdio:
    name: "{{ name }}"
    transport: stdio
    command: "{{ command }}"
    args: "{{ args }}"
    cwd: "{{ cwd }}"
    env: "{{ env }}"
    tool_timeout_sec: "{{ timeout }}"
    disabled_tools: "{{ tools.deny }}"
  http:
    name: "{{ name }}"
    transport: streamable-http
    url: "{{ url }}"
    auth: { type: static, headers: "{{ headers }}", api_key_env: "{{ bearer }}" }
    tool_timeout_sec: "{{ timeout }}"
    disabled_tools: "{{ tools.deny }}"

skills:
  project: [.vibe/skills, .agents/skills]
  user: ["{{ home }}/skills", ~/.agents/skills]

instructions:
  project: AGENTS.md
  user: "{{ home }}/AGENTS.md"

tools:
  - { name: bash, kind: shell }
  - { name: read_file, kind: read }
  - { name: grep, kind: grep }
  - { name: write_file, kind: write }
  - { name: edit, kind: edit }

hooks:
  project: .vibe/hooks.toml
  user: "{{ home }}/hooks.toml"
  events: { pre-tool: pre_tool, post-tool: post_tool, stop: post_agent }
  at: [hooks]
  entry: { name: "{{ id }}", type: "{{ event }}", command: "{{ command }}", timeout: "{{ timeout }}" }
  payload: { tool: [tool_name], input: [tool_input] }
  deny: { pre-tool: { decision: deny, reason: "{{ reason }}" } }

settings:
  project: .vibe/config.toml
  user: "{{ home }}/config.toml"
  keys: { active_model: string, default_agent: string, enabled_tools: list, disabled_tools: list }

run:
  command: [vibe]
  prompt: ["--prompt={{ prompt }}"]
  access: { workspace: [--agent, accept-edits] }

live:
  env: { MOCK_API_KEY: unused }
  args: [--auto-approve, --trust]
  files:
    ~/.vibe/config.toml:
      enable_telemetry: false
      providers: [{ name: mock, api_base: "{{ model_url }}/v1", api_key_env_var: MOCK_API_KEY }]
      models: [{ name: "{{ model }}", provider: mock, alias: "{{ model }}" }]
  shell: { tool: bash, args: { command: "{{ command }}" } }
  model_settings: { active_model: "{{ model }}" }

support:
  servers:
    level: conditional
    reason: it expands nothing and withholds its environment from a server, so a variable does not reach one
    fallback: have the server read its secrets from a file
