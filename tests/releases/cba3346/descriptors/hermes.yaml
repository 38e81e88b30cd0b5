id: hermes
name: Hermes Agent
confidence: ran
sources: ["PyPI hermes-agent 0.19.0"]
home:
  linux: &unix "{{ env.HERMES_HOME or '~/.hermes' }}"
  macos: *unix
  windows: "{{ env.HERMES_HOME or data_dir ~ '/hermes' }}"

detect:
  binaries: [hermes]
  paths: ["{{ home }}", .hermes.md, HERMES.md]

servers:
  user: "{{ home }}/config.yaml"
  at: [mcp_servers]
  secret: { syntax: "${NAME}", also: ["${env:NAME}"], special: [{ text: "${" }] }
  stdio:
    command: "{{ command }}"
    args: "{{ args }}"
    env: "{{ env }}"
    timeout: "{{ timeout }}"
    tools: &tools { include: "{{ tools.allow }}", exclude: "{{ tools.deny }}" }
    enabled: "{{ enabled }}"
  http: { url: "{{ url }}", headers: "{{ headers }}", timeout: "{{ timeout }}", tools: *tools, enabled: "{{ enabled }}" }
  sse:
    { transport: sse, url: "{{ url }}", headers: "{{ headers }}", timeout: "{{ timeout }}", tools: *tools, enabled: "{{ enabled }}" }

skills:
  user: "{{ home }}/skills"
  follows_links: true

# Only the first that exists is read. SOUL.md in its home is the agent's persona, and is left alone.
instructions:
  search: cwd
  project:
    - { path: AGENTS.md, hidden_by: [.hermes.md, HERMES.md] }
    - { path: CLAUDE.md, hidden_by: [.hermes.md, HERMES.md, AGENTS.md] }
    - { path: .hermes.md, write: existing, search: repository }
    - { path: HERMES.md, write: existing, search: repository, hidden_by: [.hermes.md] }
    - { path: .cursorrules, write: existing, hidden_by: &all [.hermes.md, HERMES.md, AGENTS.md, CLAUDE.md] }
    - { path: .cursor/rules/*.mdc, write: never, hidden_by: *all }

# A hook's command is split into words and run without a shell. An exit status does not block.
hooks:
  user: "{{ home }}/config.yaml"
  events:
    { pre-tool: pre_tool_call, post-tool: post_tool_call, session-start: on_session_start, session-end: on_session_end }
  at: [hooks, "{{ event }}"]
  entry: { command: "{{ command }}", timeout: "{{ timeout }}" }
  payload: { tool: [tool_name], input: [tool_input] }
  tools: { shell: [terminal], read: [read_file], write: [write_file, patch] }
  deny: { pre-tool: { decision: block, reason: "{{ reason }}" } }

settings:
  user: "{{ home }}/config.yaml"
  keys: { model: any, approvals.mode: string, command_allowlist: list, quick_commands: map, skills.external_dirs: list }

plugins:
  installed: [{ path: "{{ home }}/plugins" }]
  manifests: [plugin.yaml]
  lifecycle:
    cli:
      scopes: [user]
      install:
        - manual: "copy {{ source }} to {{ home }}/plugins/{{ name }}"
        - shell: [hermes, plugins, enable, "{{ name }}"]
      update: [manual: "replace {{ home }}/plugins/{{ name }} with the new version"]
      remove: [shell: [hermes, plugins, remove, "{{ name }}"]]
      verify: [shell: [hermes, plugins, list]]
  package:
    skills: skills
    max_context_chars: 4000
    reserved: ["<!-- hermes-plugin-sections:start -->", "<!-- hermes-plugin-sections:end -->"]
    files:
      - { path: plugin.yaml, keys: { name: "{{ id }}", version: "{{ version }}", description: "{{ name }}" } }
      - path: plugin.yaml
        carries: [tools]
        keys: { provides_tools: "{{ tools | map(attribute='qualified') | list }}" }
      - { path: __init__.py, template: plugin_register.py }
      - path: exports.json
        keys: { id: "{{ id }}", program: "{{ program }}", toolset: "{{ server }}", skills: "{{ skills }}" }
      - { path: exports.json, carries: [tools], keys: { tools: "{{ tools }}" } }
      - { path: context.md, carries: [context], text: "{{ context }}" }

run:
  command: [hermes]
  prompt: [-z, "{{ prompt }}"]

support:
  agents: { level: unavailable, reason: the host has no role files }
  commands: { level: unavailable, reason: the host has no command files }

trust:
  - gates: [hooks]
    each: true
    user_too: true
    granted_by:
      - { file: "{{ home }}/shell-hooks-allowlist.json", at: [approvals, "*", command], is: "{{ command }}" }
      - { file: "{{ home }}/config.yaml", at: [hooks_auto_accept], is: true }
    fix: start `hermes` in a terminal and accept the hooks

sessions:
  stores:
    - files: state.db
      container: sqlite
      queries:
        # A child row is a branch, the rest of a compressed session, or else a subagent.
        - >-
          SELECT s.id AS session, s.started_at AS time, s.cwd, 'session' AS row, s.parent_session_id AS origin,
          CASE WHEN p.end_reason IN ('branched', 'compression') OR s.model_config LIKE '%_branched_from%'
          THEN 'fork' ELSE 'child' END AS link
          FROM sessions s LEFT JOIN sessions p ON p.id = s.parent_session_id ORDER BY s.started_at, s.id
        - >-
          SELECT session_id AS session, timestamp AS time, role, tool_call_id, tool_calls,
          CASE role WHEN 'user' THEN content END AS text,
          CASE WHEN role = 'tool' AND json_valid(content) THEN content ->> '$.exit_code' END AS exit_code,
          CASE WHEN role = 'tool' AND json_valid(content) THEN content ->> '$.error' END AS error
          FROM messages ORDER BY session_id, id
        - >-
          SELECT session_id AS session, last_seen AS time, 'usage' AS row, model,
          input_tokens, cache_read_tokens, cache_write_tokens, output_tokens
          FROM session_model_usage ORDER BY session_id, last_seen
      json_columns: [tool_calls]
      session: session
      time: time
      rules:
        - match: { row: session }
          session: { cwd: cwd, started: time }
          rules:
            - { match: { link: child }, session: { parent: origin } }
            - { match: { link: fork }, session: { forked_from: origin } }
        - match: { role: user }
          unique: with-time
          prompt: { id: role, text: text }
        - each: tool_calls
          rules:
            - call: { id: id, name: function.name, input: function.arguments }
        - match: { role: tool }
          result: { id: tool_call_id, failed: error is string, exit_code: exit_code }
        - match: { row: usage }
          reply:
            model: model
            input: input_tokens
            cache_read: cache_read_tokens
            cache_write: cache_write_tokens
            output: output_tokens
            aside: true
      samples:
        - path: state.db
          records:
            - { session: s1, row: session, cwd: /src/shop, time: 1772359200.5 }
            - { session: s1, role: assistant, tool_calls: [{ id: c1, function: { name: terminal, arguments: '{"command":"ls"}' } }] }
            - { session: s1, role: tool, tool_call_id: c1, error: denied }
            - { session: s1, row: usage, model: m, input_tokens: 30, cache_read_tokens: 20, output_tokens: 7 }
          expect: { id: s1, cwd: /src/shop, input: 30, cache_read: 20, output: 7, tool_calls: 1, failures: 1 }
  tools:
    - { name: terminal, kind: shell, subject: input.command }
    - { name: [write_file, patch], kind: edit, subject: input.path }
    - { name: read_file, kind: read, subject: input.path }
    - { name: { starts: mcp__ }, kind: mcp, subject: "name | capture('^mcp__(.+?)__')" }
  caveats:
    - Tokens are recorded as one total for each session and model, which counts at the time of its last call.

live:
  env: { HERMES_ACCEPT_HOOKS: "1" }
  args: [--yolo]
  files:
    ~/.hermes/config.yaml:
      model: { provider: custom, base_url: "{{ model_url }}/v1", api_key: unused, context_length: 200000 }
  read_back: [hermes, mcp, list]
  shell: { tool: terminal, args: { command: "{{ command }}" } }
  model_settings: { model: { default: "{{ model }}" } }
