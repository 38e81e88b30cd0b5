id: cline
name: Cline
confidence: ran
sources: ["npm cline 3.0.76"]
home: "{{ env.CLINE_DIR or '~/.cline' }}"

detect:
  binaries: [cline]
  npm: cline
  paths: ["{{ home }}", .cline, .clinerules, .clineignore]

servers:
  user: "{{ home }}/data/settings/cline_mcp_settings.json"
  at: [mcpServers]
  # The first holds for its terminal program, and the second for its editor extension.
  inherits_env: true
  strips_env: true
  # Its editor extension expands this, and its terminal program does not.
  secret: { special: [{ text: "${env:", in: [command, args, env, cwd, url, headers] }] }
  stdio: { command: "{{ command }}", args: "{{ args }}", env: "{{ env }}", cwd: "{{ cwd }}", disabled: "{{ disabled }}" }
  http:
    type: streamableHttp
    url: "{{ url }}"
    headers: "{{ headers }}"
    disabled: "{{ disabled }}"
    oauthClient: &oauth { clientId: "{{ oauth.client_id }}", clientSecret: "{{ oauth.client_secret }}" }
  sse: { type: sse, url: "{{ url }}", headers: "{{ headers }}", disabled: "{{ disabled }}", oauthClient: *oauth }

skills:
  project: [.cline/skills, .agents/skills]
  user: ["{{ home }}/skills", ~/.agents/skills]

instructions:
  project: AGENTS.md
  user: [~/.agents/AGENTS.md, { path: ~/Documents/Cline/Rules/*.md, write: never }]
  rules:
    # The CLI ignores `paths` and always sends the rule, so `AGENTS.md` points to the source instead.
    project: [{ path: .clinerules, write: never }, { path: .cline/rules, write: never }]
    shape: { paths: "{{ globs | from_root }}" }
    triggers: { always: {} }

# Despite its suffix, a role is Markdown with front matter.
agents:
  project: .cline/agents
  user: "{{ home }}/agents"
  suffix: .yaml
  other_suffixes: [.yml]
  shape: { name: "{{ name }}", description: "{{ description }}", tools: "{{ tools }}" }
  keeps: [skills, providerId, modelId, maxIterations]

# Its workflows take no arguments, so a command goes to it as a skill.
commands:
  project: { path: .clinerules/workflows, write: existing }

# A plugin can refuse one call. A program in its hooks folder could only end the whole task.
hooks:
  project: .cline/plugins/adapters.js
  user: "{{ home }}/plugins/adapters.js"
  template: timed-plugin-hooks.js
  events: { pre-tool: beforeTool, post-tool: afterTool, stop: afterRun }
  payload: { tool: [tool], input: [input] }
  context: { post-tool: { context: "{{ text }}" } }

guard:
  server_tool: "{{ server }}__{{ tool }}"

permissions:
  ignore_files: .clineignore

context: { skills: { description_chars: 0 } }

run:
  command: [cline]
  prompt: [--, "{{ prompt }}"]
  access: { read-only: [--plan] }

live:
  # In its default mode a run ends only when the model calls a tool to submit.
  args: [--act, --auto-approve, "true"]
  files:
    ~/.cline/data/settings/providers.json:
      version: 1
      lastUsedProvider: openai-compatible
      providers:
        openai-compatible:
          settings: { provider: openai-compatible, apiKey: unused, model: mock, baseUrl: "{{ model_url }}/v1" }
          updatedAt: "2026-01-01T00:00:00.000Z"
          tokenSource: manual
  read_back: [cline, config, mcp, --json]
  read: { tool: read_files, args: { files: [{ path: "{{ path }}" }] } }
  shell: { tool: run_commands, args: { commands: ["{{ command }}"] } }

tools:
  - { name: run_commands, kind: shell, subject: "input.commands | join('; ')", in_roles: run_commands, role_aliases: [bash, execute_command] }
  - { name: editor, kind: edit, subject: input.path, in_roles: editor, role_aliases: [apply_diff, replace_in_file] }
  - { name: [], kind: write, in_roles: editor, role_aliases: write_to_file }
  - { name: read_files, kind: read, subject: input.files.0.path, in_roles: read_files, role_aliases: read_file }
  - { name: search_codebase, kind: grep, in_roles: search_codebase, role_aliases: search_files }
  - { name: fetch_web_content, kind: web-fetch, in_roles: fetch_web_content }
  - { name: skills, kind: skill, subject: input.skill }
  - { when: "'__' in name", kind: mcp, subject: "name | capture('^(.+?)__')" }

sessions:
  stores:
    # A subagent's messages are in a file of their own, in its parent's folder.
    - files: data/sessions/<session>/*.messages.json
      container: json
      rules:
        - set: { agent: agent }
          each: messages
          rules:
            - time: ts
              set: { message: id, role: role }
            - match: { metrics: { exists: true } }
              unique: with-time
              reply:
                id: id
                model: modelInfo.id
                input: metrics.inputTokens
                cache_read: [metrics.cacheReadTokens, 0]
                cache_write: [metrics.cacheWriteTokens, 0]
                output: metrics.outputTokens
                input_includes_cache: true
            - each: content
              rules:
                - match: { type: text, vars.role: user, vars.agent: lead }
                  prompt: { id: vars.message, text: "text | substitute('</?user_input[^>]*>', '')" }
                - match: { type: tool_use }
                  call: { id: id, name: name, input: input }
                - match: { type: tool_result }
                  result: { id: tool_use_id, failed: [is_error, false] }
      samples:
        - path: data/sessions/s1/s1.messages.json
          records:
            - agent: lead
              messages:
                - id: m1
                  role: assistant
                  ts: 1772359200000
                  content: [{ type: tool_use, id: c1, name: run_commands, input: { commands: [ls] } }]
                  metrics: { inputTokens: 50, cacheReadTokens: 20, outputTokens: 7 }
          expect: { id: s1, replies: 1, input: 30, cache_read: 20, output: 7, tool_calls: 1 }
    - files: data/sessions/<session>/*.json
      skip: [data/sessions/*/*.messages.json, data/sessions/*/*.compaction.json]
      container: json
      sidecar: true
      rules:
        - session: { cwd: cwd, started: started_at }
  caveats:
    - A subagent's tokens and calls count as its parent's.

support:
  commands: { level: adapter-backed, reason: its workflows take no arguments, fallback: the host gets them as skills }
  hooks:
    level: adapter-backed
    reason: only its terminal program gets them, not its editor extension, and they have three seconds
