id: claude-code
name: Claude Code
confidence: ran
sources: ["npm @anthropic-ai/claude-code 2.1.358"]
home: "{{ env.CLAUDE_CONFIG_DIR or '~/.claude' }}"

detect:
  binaries: [claude]
  npm: "@anthropic-ai/claude-code"
  paths:
    - "{{ home }}"
    # The state file is beside the home by default, and inside one that was moved.
    - &state "{{ env.CLAUDE_CONFIG_DIR or '~' }}/.claude.json"
    - .claude
    - .mcp.json
    - CLAUDE.md

servers:
  project: .mcp.json
  user: *state
  local: { path: *state, at: [projects, "{{ project }}", mcpServers] }
  at: [mcpServers]
  inherits_env: true
  secret:
    syntax: "${NAME}"
    with_default: "${NAME:-DEFAULT}"
    # It has no escape, but a default that is only `$` does the same.
    # That fails in a header, which is expanded twice.
    special:
      - { text: "${", in: [command, args, env, url], escape: "${ADAPTERS_UNSET:-$}{" }
      - { text: "${", in: [headers] }
    corrupts: [{ text: "${", in: [headers] }]
  stdio:
    { type: stdio, command: "{{ command }}", args: "{{ args }}", env: "{{ env }}", timeout: "{{ timeout | ms }}" }
  http: { type: http, url: "{{ url }}", headers: "{{ headers }}", timeout: "{{ timeout | ms }}" }
  sse: { type: sse, url: "{{ url }}", headers: "{{ headers }}", timeout: "{{ timeout | ms }}" }
  # It ignores `disabled` and `enabled` in an entry. A user's server can be off only per project.
  disable: { project: .claude/settings.json, at: [disabledMcpjsonServers], item: "{{ name }}" }
  deny_tool:
    project: .claude/settings.json
    user: "{{ home }}/settings.json"
    at: [permissions, deny]
    item: "mcp__{{ name | identifier }}__{{ tool | identifier }}"

skills:
  project: .claude/skills
  user: "{{ home }}/skills"
  follows_links: true

instructions:
  search: ancestors
  import: "@{{ path }}"
  project:
    - CLAUDE.md
    - { path: .claude/CLAUDE.md, write: existing }
    - { path: .claude/rules/*.md, write: never }
    - { path: CLAUDE.local.md, write: never }
    # Only a fallback: a CLAUDE.md in any parent folder turns it off too.
    - { path: AGENTS.md, write: existing, fragile: true, hidden_by: &own [CLAUDE.md, .claude/CLAUDE.md, CLAUDE.local.md] }
    - { path: .claude/AGENTS.md, write: never, hidden_by: *own }
  user:
    - "{{ home }}/CLAUDE.md"
    - { path: "{{ home }}/rules/*.md", write: never }

agents:
  project: .claude/agents
  user: "{{ home }}/agents"
  shape: { name: "{{ name }}", description: "{{ description }}", model: "{{ model }}", tools: "{{ tools | commas }}" }
  keeps: [color, disallowedTools, permissionMode, skills, maxTurns, effort, memory, background, isolation, hooks, mcpServers]
  models: "^(inherit|sonnet|opus|haiku|.*claude.*)"
  tools:
    { read: [Read], grep: [Grep], glob: [Glob], shell: [Bash], write: [Write], edit: [Edit], web-fetch: [WebFetch], web-search: [WebSearch] }
  keeps_tools: true
  access: { read-only: { permissionMode: plan }, workspace: { permissionMode: acceptEdits } }
  enforces_access: true

commands:
  project: .claude/commands
  user: "{{ home }}/commands"
  shape: { description: "{{ description }}", argument-hint: "{{ hint }}", model: "{{ model }}" }
  keeps: [allowed-tools, disable-model-invocation]
  models: "^(sonnet|opus|haiku|.*claude.*)"
  arguments: $ARGUMENTS
  positional: true

hooks:
  project: [.claude/settings.json, { path: .claude/settings.local.json, write: never }]
  user: "{{ home }}/settings.json"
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
  project_var: CLAUDE_PROJECT_DIR
  payload: { lacks: [timestamp, cursor_version, workspaceRoot], tool: [tool_name], input: [tool_input] }
  tools: { shell: [Bash], read: [Read, Grep, Glob], write: [Write, Edit, MultiEdit, NotebookEdit] }

settings:
  project: [{ path: .claude/settings.local.json, write: never }, .claude/settings.json]
  user: "{{ home }}/settings.json"
  keys:
    model: string
    env: map
    sandbox: map
    cleanupPeriodDays: integer
    disableAllHooks: boolean
    permissions.allow: list
    permissions.ask: list
    permissions.deny: list
    permissions.additionalDirectories: list
    permissions.defaultMode: [default, plan, acceptEdits, auto, dontAsk, bypassPermissions]
  access:
    read-only: { permissions.defaultMode: plan }
    workspace: { permissions.defaultMode: acceptEdits }

plugins:
  installed:
    - path: "{{ home }}/plugins/installed_plugins.json"
      at: [plugins]
      fields: { version: version, folder: installPath, scope: scope, project: projectPath }
  switches:
    - { path: .claude/settings.local.json, at: [enabledPlugins] }
    - { path: .claude/settings.json, at: [enabledPlugins] }
    - { path: "{{ home }}/settings.json", at: [enabledPlugins] }
  manifests: [.claude-plugin/plugin.json]
  lifecycle:
    cli:
      scopes: [user, project, local]
      install:
        - shell: [claude, plugin, marketplace, add, "{{ source }}"]
        - shell: [claude, plugin, install, "{{ name }}@{{ marketplace }}", --scope, "{{ scope }}"]
      update:
        - shell: [claude, plugin, marketplace, update, "{{ marketplace }}"]
        - shell: [claude, plugin, update, "{{ name }}@{{ marketplace }}", --scope, "{{ scope }}"]
      remove: [shell: [claude, plugin, uninstall, "{{ name }}@{{ marketplace }}", --scope, "{{ scope }}"]]
      verify: [shell: [claude, plugin, list, --json]]
  package:
    root: plugins/{{ id }}
    skills: skills
    # Found by itself; the manifest must not list it.
    roles: agents
    files:
      - path: /.claude-plugin/marketplace.json
        keys:
          name: "{{ marketplace }}"
          owner: { name: "{{ name }}" }
          metadata: { description: "{{ name }}" }
          plugins: [{ name: "{{ id }}", source: "./plugins/{{ id }}", description: "{{ name }}" }]
      - { path: .claude-plugin/plugin.json, keys: { name: "{{ id }}", version: "{{ version }}", description: "{{ name }}" } }
      # A plugin has no CLAUDE.md, but it can force an output style.
      - path: output-styles/{{ id }}.md
        carries: [context]
        keys: { name: "{{ id }}", description: "{{ name }}", force-for-plugin: true, keep-coding-instructions: true }
        text: "{{ context }}"
      - path: .mcp.json
        carries: [tools]
        keys: { mcpServers: { "{{ server }}": { command: "{{ program }}", args: [pack, serve, "${CLAUDE_PLUGIN_ROOT}/adapter"] } } }

run:
  command: [claude, -p]
  prompt: [--, "{{ prompt }}"]
  access: { read-only: [--permission-mode, plan], workspace: [--permission-mode, acceptEdits] }
  litter: [.claude/settings.local.json]
  login: "Not logged in|Please run /login"

live:
  env:
    ANTHROPIC_BASE_URL: "{{ model_url }}"
    ANTHROPIC_API_KEY: unused
    ENABLE_TOOL_SEARCH: "false"
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
  args: [--allowedTools, "Bash,mcp__{{ server }}", --permission-mode, default]
  files:
    ~/.claude.json: { projects: { "{{ project }}": { hasTrustDialogAccepted: true } } }
  read_back: [claude, mcp, list]
  shell: { tool: Bash, args: { command: "{{ command }}" } }
  command: "/{{ name }} {{ arguments }}"
  model_settings: { model: "{{ model }}" }
  plugin: { validate: [claude, plugin, validate, "{{ source }}/plugins/{{ name }}"], server: plugin_probe-pack_probe_pack }

trust:
  - gates: [servers]
    each: true
    granted_by:
      - { file: .claude/settings.local.json, at: [enableAllProjectMcpServers], is: true }
      - { file: .claude/settings.json, at: [enableAllProjectMcpServers], is: true }
      - { file: "{{ home }}/settings.json", at: [enableAllProjectMcpServers], is: true }
      - { file: .claude/settings.local.json, at: [enabledMcpjsonServers], is: "{{ server }}" }
      - { file: .claude/settings.json, at: [enabledMcpjsonServers], is: "{{ server }}" }
      - { file: *state, at: [projects, "{{ project }}", enabledMcpjsonServers], is: "{{ server }}" }
    fix: start `claude` here and approve them

sessions:
  slug: path | substitute('[^A-Za-z0-9]', '-')
  stores:
    - files:
        - projects/<folder>/<session>.jsonl
        - projects/<folder>/<session>/subagents/agent-<agent>.jsonl
        - projects/<folder>/<session>/subagents/**/agent-*.jsonl
      time: timestamp
      agent: agentId
      rules:
        # A reply takes a line for each block, and each line repeats its usage.
        - match: { type: assistant }
          session: { id: sessionId, cwd: cwd, forked_from: requestSessionId }
          rules:
            - unless: { message.model: <synthetic> }
              reply:
                id: [message.id, requestId, uuid]
                model: message.model
                input: message.usage.input_tokens
                cache_read: [message.usage.cache_read_input_tokens, 0]
                cache_write: [message.usage.cache_creation_input_tokens, 0]
                output: message.usage.output_tokens
            - each: message.content
              rules:
                - match: { type: tool_use }
                  call: { id: id, name: name, input: input }
        - match: { type: user, message.content.0.type: tool_result }
          each: message.content
          rules:
            - result: { id: tool_use_id, failed: [is_error, false] }
        - match: { type: user }
          unless: { message.content.0.type: tool_result }
          session: { id: sessionId, cwd: cwd }
          rules:
            - unless:
                isMeta: true
                isCompactSummary: true
                isSidechain: true
                message.content: [{ starts: <command- }, { starts: <local-command- }, { starts: <task-notification> }]
                message.content.0.text: { starts: "[Request interrupted" }
              prompt: { id: uuid, text: message.content }
        - match: { subtype: compact_boundary, type: system }
          compaction: { id: uuid, before: compactMetadata.preTokens, after: compactMetadata.postTokens }
      samples:
        - path: projects/-src-shop/s1.jsonl
          records:
            - '{"type":"user","cwd":"/src/shop","message":{"content":"List the files"}}'
            - '{"type":"assistant","message":{"id":"m1","usage":{"input_tokens":40,"output_tokens":2}}}'
            - '{"type":"assistant","message":{"id":"m1","content":[{"type":"tool_use","id":"c1","name":"Bash"}],"usage":{"input_tokens":40,"output_tokens":75}}}'
            - '{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"c1","is_error":true}]}}'
          expect: { id: s1, cwd: /src/shop, prompts: 1, replies: 1, input: 40, output: 75, failures: 1 }
    # The calls that write a compaction's summary are in no transcript.
    - files: projects/<folder>/<session>/subagents/model-calls/calls.jsonl.record
      sidecar: true
      time: timestamp
      rules:
        - match: { attachment.sent.model: { exists: true } }
          set: { model: attachment.sent.model }
        - match: { attachment.came.usage: { exists: true } }
          reply:
            id: uuid
            model: vars.model
            input: attachment.came.usage.input_tokens
            cache_read: [attachment.came.usage.cache_read_input_tokens, 0]
            cache_write: [attachment.came.usage.cache_creation_input_tokens, 0]
            output: attachment.came.usage.output_tokens
            aside: true
    - files: projects/<folder>/<session>/subagents/agent-<agent>.meta.json
      container: json
      sidecar: true
      rules:
        - session: { role: agentType }
  tools:
    - { name: [Bash, PowerShell], kind: shell, subject: input.command }
    - { name: [Edit, MultiEdit, Write, NotebookEdit], kind: edit, subject: [input.file_path, input.notebook_path] }
    - { name: Read, kind: read, subject: input.file_path }
    - { name: Skill, kind: skill, subject: input.skill }
    - { name: [Agent, Task], kind: agent, subject: input.subagent_type }
    - { name: { starts: mcp__ }, kind: mcp, subject: "name | capture('^mcp__(.+?)__')" }
