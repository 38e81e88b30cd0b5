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
  inherits_env: true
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
    project: { path: .clinerules, write: never }
    shape: { paths: "{{ globs | from_root }}" }
    triggers: { always: {} }

commands:
  project: { path: .clinerules/workflows, write: existing }
# Roles and hooks are not mapped: a role is a .yaml file with front matter, and a hook is one program
# for each event. Its workflows take no arguments, so a command goes to it as a skill.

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

tools:
  - { name: run_commands, kind: shell, subject: "input.commands | join('; ')" }
  - { name: editor, kind: edit, subject: input.path }
  - { name: read_files, kind: read, subject: input.files.0.path }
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
