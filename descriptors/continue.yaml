id: continue
name: Continue
confidence: ran
sources: ["npm @continuedev/cli 1.5.47"]
home: "{{ env.CONTINUE_GLOBAL_DIR or '~/.continue' }}"

detect:
  binaries: [cn]
  npm: "@continuedev/cli"
  paths: ["{{ home }}", .continue]

# The terminal program reads only config.yaml, which is not valid without a name and a version.
servers:
  project: .continue/mcpServers/mcp.json
  user:
    - path: "{{ home }}/config.yaml"
      write: existing
      dialect:
        at: [mcpServers]
        secret: { syntax: "${{ secrets.NAME }}", special: [{ text: "${{" }] }
        stdio: { name: "{{ name }}", command: "{{ command }}", args: "{{ args }}", cwd: "{{ cwd }}", env: "{{ env }}" }
        http: { name: "{{ name }}", type: streamable-http, url: "{{ url }}", requestOptions: { headers: "{{ headers }}" } }
        sse: { name: "{{ name }}", type: sse, url: "{{ url }}", requestOptions: { headers: "{{ headers }}" } }
    - "{{ home }}/mcpServers/mcp.json"
  at: [mcpServers]
  inherits_env: true
  stdio: { type: stdio, command: "{{ command }}", args: "{{ args }}", env: "{{ env }}" }
  http: { type: http, url: "{{ url }}", headers: "{{ headers }}" }

skills:
  project: [.continue/skills, .claude/skills]
  user: "{{ home }}/skills"

instructions:
  search: cwd
  project: [AGENTS.md, { path: .continue/rules/*.md, write: never }]
  user: ["{{ home }}/rules/adapters.md", { path: "{{ home }}/rules/*.md", write: never }]

# They work only in a session with a user.
commands:
  project: .continue/prompts
  user: "{{ home }}/prompts"
  shape: { name: "{{ name }}", description: "{{ description }}", invokable: true }

run:
  command: [cn, -p]
  prompt: [--, "{{ prompt }}"]
  access: { read-only: [--readonly] }

live:
  args: [--auto]
  call: { tool: echo, args: {} }
  files:
    ~/.continue/config.yaml:
      name: mock
      version: 1.0.0
      schema: v1
      models: [{ name: mock, provider: openai, model: mock, apiBase: "{{ model_url }}/v1", apiKey: unused }]

support:
  servers:
    level: conditional
    reason: only its editor extensions read the mcpServers folders
    fallback: for `cn`, create config.yaml in its home, and apply at user scope

tools:
  - { name: Bash, kind: shell, subject: input.command }
  - { name: [Write, Edit, MultiEdit], kind: edit, subject: [input.filepath, input.file_path] }
  - { name: Read, kind: read, subject: input.filepath }

sessions:
  stores:
    - files: sessions/<session>.json
      skip: sessions/sessions.json
      container: json
      time: vars.modified
      rules:
        - session: { cwd: workspaceDirectory }
          each: history
          rules:
            - match: { message.role: user }
              prompt: { text: message.content }
            - match: { message.usage: { exists: true } }
              reply:
                model: message.usage.model
                input: message.usage.prompt_tokens
                cache_read: [message.usage.prompt_tokens_details.cached_tokens, 0]
                cache_write: 0
                output: message.usage.completion_tokens
                input_includes_cache: true
            - each: toolCallStates
              rules:
                - call: { id: toolCallId, name: toolCall.function.name, input: toolCall.function.arguments }
                - match: { status: [done, errored, canceled] }
                  result: { id: toolCallId, failed: { is: { status: [errored, canceled] } } }
      samples:
        - path: sessions/s1.json
          records:
            - workspaceDirectory: /src/shop
              history:
                - message: { role: assistant, usage: { prompt_tokens: 50, prompt_tokens_details: { cached_tokens: 20 }, completion_tokens: 7 } }
          expect: { id: s1, cwd: /src/shop, replies: 1, input: 30, cache_read: 20, output: 7 }
  caveats:
    - Messages have no times or ids, so all count at the file's last change, and a fork counts its copies again.
    - A server's tools have no prefix, so their server is not known.
