# For the Cascade agent, which version 3.9.19 removed.
id: windsurf
name: Windsurf
desktop: true
confidence: peer
sources: ["https://docs.windsurf.com"]
successor: devin
home: ~/.codeium/windsurf

detect:
  binaries: [windsurf]
  paths: ["{{ home }}", .windsurf, .windsurfrules]

servers:
  user: "{{ home }}/mcp_config.json"
  at: [mcpServers]
  secret: { syntax: "${env:NAME}", special: [{ text: "${env:" }, { text: "${file:" }] }
  stdio: { command: "{{ command }}", args: "{{ args }}", env: "{{ env }}" }
  http:
    - { serverUrl: "{{ url }}", headers: "{{ headers }}" }
    - { url: "{{ url }}", headers: "{{ headers }}" }

skills:
  project: [.windsurf/skills, .agents/skills]
  user: "{{ home }}/skills"

instructions:
  nested: true
  project:
    - AGENTS.md
    - { path: .windsurfrules, write: existing }
  user: { path: "{{ home }}/memories/global_rules.md", limit: 6000 }
  rules:
    project: .windsurf/rules
    shape: { description: "{{ description }}", globs: "{{ globs | join(',') }}" }
    triggers:
      { always: { trigger: always_on }, files: { trigger: glob }, topic: { trigger: model_decision }, manual: { trigger: manual } }

commands:
  project: .windsurf/workflows
  user: "{{ home }}/global_workflows"
  shape: { description: "{{ description }}" }

tools:
  - { name: [pre_run_command, post_run_command], kind: shell }
  - { name: [pre_read_code, post_read_code], kind: read }
  - { name: [pre_write_code, post_write_code], kind: edit }

hooks:
  project: .windsurf/hooks.json
  user: "{{ home }}/hooks.json"
  events:
    pre-tool: [pre_run_command, pre_read_code, pre_write_code, pre_mcp_tool_use]
    post-tool: [post_run_command, post_read_code, post_write_code, post_mcp_tool_use]
    prompt: pre_user_prompt
    stop: post_cascade_response
  at: [hooks, "{{ event }}"]
  entry: { command: "{{ command }}" }
  payload: { tool: [tool_info.mcp_tool_name, agent_action_name], input: [tool_info], command: [command_line], cwd: [tool_info.cwd] }

permissions:
  ignore_files: .codeiumignore

support:
  agents: { level: unavailable, reason: the host has no role files }
  run: { level: unavailable, reason: it is an editor with no headless mode }
