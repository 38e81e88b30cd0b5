id: openhands
name: OpenHands CLI
confidence: ran
sources: ["PyPI openhands 1.16.0"]
home: ~/.openhands

detect:
  binaries: [openhands]
  paths: ["{{ home }}", .openhands]

servers:
  user: "{{ home }}/mcp.json"
  at: [mcpServers]
  secret: { syntax: "${NAME}", with_default: "${NAME:-DEFAULT}", special: [{ text: "${" }] }
  stdio: { command: "{{ command }}", args: "{{ args }}", env: "{{ env }}", enabled: "{{ enabled }}" }
  http: { transport: http, url: "{{ url }}", headers: "{{ headers }}", enabled: "{{ enabled }}" }
  sse: { transport: sse, url: "{{ url }}", headers: "{{ headers }}", enabled: "{{ enabled }}" }

skills:
  project: [.agents/skills, .openhands/skills]
  user: [~/.agents/skills, "{{ home }}/skills"]

instructions:
  project: [AGENTS.md, { path: .openhands/microagents/repo.md, write: existing }]

agents:
  project: [.openhands/agents, { path: .agents/agents, write: never }]
  user: ["{{ home }}/agents", { path: ~/.agents/agents, write: never }]
  shape: { name: "{{ name }}", description: "{{ description }}" }

tools:
  - { name: terminal, kind: shell, subject: input.command }
  - { name: file_editor, when: "input.command == 'view'", kind: read, subject: input.path }
  - { name: file_editor, kind: edit, subject: input.path }
  - { name: invoke_skill, kind: skill, subject: input.name }

# A project's file is read in place of the user's.
hooks:
  project: .openhands/hooks.json
  user: "{{ home }}/hooks.json"
  events:
    pre-tool: PreToolUse
    post-tool: PostToolUse
    prompt: UserPromptSubmit
    session-start: SessionStart
    session-end: SessionEnd
    stop: Stop
  at: [hooks, "{{ event }}"]
  entry: { hooks: [{ type: command, command: "{{ command }}", timeout: "{{ timeout }}" }] }
  payload: { tool: [tool_name], input: [tool_input], cwd: [working_dir] }

run:
  command: [openhands, --headless]
  prompt: ["--task={{ prompt }}"]

live:
  env: { LLM_BASE_URL: "{{ model_url }}/v1", LLM_API_KEY: unused, LLM_MODEL: openai/mock, LITELLM_LOCAL_MODEL_COST_MAP: "True" }
  args: [--override-with-envs]
  read_back: [openhands, mcp, list]
  call: { tool: "local_echo", args: { security_risk: LOW } }
  shell: { tool: terminal, args: { command: "{{ command }}", security_risk: LOW } }

sessions:
  stores:
    - files: conversations/<session>/base_state.json
      container: json
      time: vars.modified
      rules:
        - session: { cwd: workspace.working_dir }
          each: stats.usage_to_metrics
          rules:
            - each: token_usages
              rules:
                - reply:
                    id: response_id
                    model: model
                    input: prompt_tokens
                    cache_read: cache_read_tokens
                    cache_write: cache_write_tokens
                    output: completion_tokens
                    input_includes_cache: true
      samples:
        - path: conversations/s1/base_state.json
          records:
            - workspace: { working_dir: /src/shop }
              stats:
                usage_to_metrics:
                  agent: { token_usages: [{ response_id: r1, prompt_tokens: 50, cache_read_tokens: 20, completion_tokens: 7 }] }
          expect: { id: s1, cwd: /src/shop, replies: 1, input: 30, cache_read: 20, output: 7 }
    # Each event is a file. Its own time is local, with no offset.
    - files: conversations/<session>/events/event-*.json
      container: json
      time: vars.modified
      rules:
        - match: { kind: MessageEvent, source: user }
          prompt: { id: id, text: llm_message.content }
        - match: { kind: ActionEvent }
          call: { id: tool_call_id, name: tool_name, input: action }
        - match: { kind: ObservationEvent }
          result: { id: tool_call_id, failed: [observation.is_error, false], exit_code: observation.exit_code }
        - match: { kind: [UserRejectObservation, AgentErrorEvent] }
          result: { id: tool_call_id, failed: true }
  caveats:
    - Model calls have no times, so all count at the session's last change.
