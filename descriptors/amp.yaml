id: amp
name: Amp
confidence: peer
sources: ["npm rulesync 17.0.0"]
home: "{{ env.XDG_CONFIG_HOME or '~/.config' }}/amp"

detect:
  binaries: [amp]
  npm: "@ampcode/cli"
  paths: ["{{ home }}", .amp]

servers:
  project: [{ path: .amp/settings.jsonc, write: existing }, .amp/settings.json]
  user: [{ path: "{{ home }}/settings.jsonc", write: existing }, "{{ home }}/settings.json"]
  # One key, with a dot in it.
  at: [amp.mcpServers]
  secret: { syntax: "${NAME}", in: [url, headers], special: [{ text: "${", in: [command, args, env, url, headers] }] }
  stdio: { command: "{{ command }}", args: "{{ args }}", env: "{{ env }}" }
  http: { url: "{{ url }}", headers: "{{ headers }}" }

skills:
  project: [.agents/skills, .claude/skills]
  user: "{{ env.XDG_CONFIG_HOME or '~/.config' }}/agents/skills"

instructions:
  project: AGENTS.md
  user: "{{ home }}/AGENTS.md"

permissions:
  project: [{ path: .amp/settings.jsonc, write: existing }, .amp/settings.json]
  user: [{ path: "{{ home }}/settings.jsonc", write: existing }, "{{ home }}/settings.json"]
  decisions: { allow: allow, ask: ask, deny: reject }
  order: first-match
  entry: { at: [amp.permissions], item: { tool: Bash, action: "{{ decision }}", matches: { cmd: ["{{ rule }}"] } } }
  rules:
    - { kind: shell, text: "{{ command }}", partial: true }
    # This could also fit a line that goes on to another command.
    - { kind: shell, only: [ask, deny], text: "{{ command }} *", wider: ["{{ command }}*"], partial: true }

run:
  command: [amp]
  prompt: [--execute, "{{ prompt }}"]

support:
  servers:
    level: conditional
    reason: a project's server stays off until it is approved
    fallback: run `amp mcp approve NAME`
