id: tabnine
name: Tabnine CLI
confidence: peer
sources:
  - https://docs.tabnine.com/main/getting-started/tabnine-agent/mcp-intro-and-setup/mcp-server-config
  - https://docs.tabnine.com/main/getting-started/tabnine-cli/features/agent-skills
  - npm rulesync 17.0.0
home: ~/.tabnine/agent

detect:
  binaries: [tabnine]
  paths: ["{{ home }}", .tabnine, TABNINE.md]

servers:
  project: .tabnine/agent/settings.json
  user: "{{ home }}/settings.json"
  at: [mcpServers]
  # It expands variables, but in which fields is not known.
  secret: { special: [{ text: "$", in: [command, args, env, cwd, url, headers] }] }
  stdio:
    command: "{{ command }}"
    args: "{{ args }}"
    cwd: "{{ cwd }}"
    env: "{{ env }}"
    includeTools: &allow "{{ tools.allow }}"
    excludeTools: &deny "{{ tools.deny }}"
  http: { type: http, url: "{{ url }}", headers: "{{ headers }}", includeTools: *allow, excludeTools: *deny }
  sse: { type: sse, url: "{{ url }}", headers: "{{ headers }}", includeTools: *allow, excludeTools: *deny }

# Which of the two folders wins is not known.
skills:
  project: [.tabnine/agent/skills, .agents/skills]
  user: ["{{ home }}/skills", ~/.agents/skills]

# The guidelines folders are for its editor plugin; the terminal program does not load them.
instructions:
  project: TABNINE.md

agents:
  project: .tabnine/agent/agents
  user: "{{ home }}/agents"
  shape: { name: "{{ name }}", description: "{{ description }}" }
  keeps: [temperature, max_turns, timeout_mins]

commands:
  project: .tabnine/agent/commands
  user: "{{ home }}/commands"
  suffix: .toml
  shape: { description: "{{ description }}", prompt: "{{ prompt }}" }
  arguments: "{{args}}"
  shell: "!{COMMAND}"
  file: "@{PATH}"
  # One that is never closed fails the command.
  special: ["!{", "@{"]

support:
  agents:
    level: conditional
    reason: it loads roles only as an experiment
    fallback: set `experimental.enableAgents` in its settings
