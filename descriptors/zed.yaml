id: zed
name: Zed
desktop: true
confidence: source
sources: ["https://zed.dev/docs/ai/mcp", "https://github.com/zed-industries/zed/blob/main/docs/src/ai/instructions.md", "npm rulesync 17.0.0"]
home:
  linux: "{{ env.XDG_CONFIG_HOME or '~/.config' }}/zed"
  macos: ~/.config/zed
  windows: "{{ config_dir }}/Zed"

detect:
  binaries: [zed]
  paths: ["{{ home }}", .zed]

servers:
  project: .zed/settings.json
  user: "{{ home }}/settings.json"
  at: [context_servers]
  # Some releases require `args`.
  stdio: { command: "{{ command }}", args: "{{ args | always }}", env: "{{ env }}", enabled: "{{ enabled }}" }
  http: { url: "{{ url }}", headers: "{{ headers }}", enabled: "{{ enabled }}" }

skills:
  project: .agents/skills
  user: ~/.agents/skills

# Only the first that exists is read, and AGENTS.md is the seventh in its order.
instructions:
  search: root
  project:
    - { path: AGENTS.md, hidden_by: [.rules, .cursorrules, .windsurfrules, .clinerules, .github/copilot-instructions.md, AGENT.md] }
    - { path: .rules, write: existing }
    - { path: .cursorrules, write: existing, hidden_by: [.rules] }
    - { path: .windsurfrules, write: existing, hidden_by: [.rules, .cursorrules] }
    - { path: .github/copilot-instructions.md, write: existing, hidden_by: [.rules, .cursorrules, .windsurfrules, .clinerules] }
    - { path: AGENT.md, write: existing, hidden_by: [.rules, .cursorrules, .windsurfrules, .clinerules, .github/copilot-instructions.md] }
    - path: CLAUDE.md
      write: existing
      hidden_by: [.rules, .cursorrules, .windsurfrules, .clinerules, .github/copilot-instructions.md, AGENT.md, AGENTS.md]
    - path: GEMINI.md
      write: existing
      hidden_by: [.rules, .cursorrules, .windsurfrules, .clinerules, .github/copilot-instructions.md, AGENT.md, AGENTS.md, CLAUDE.md]
  user: "{{ home }}/AGENTS.md"

permissions:
  user: "{{ home }}/settings.json"
  decisions: { allow: always_allow, ask: always_confirm, deny: always_deny }
  entry: { at: [agent, tool_permissions, tools, terminal, "{{ decision }}"], item: { pattern: "{{ rule }}", case_sensitive: true } }
  rules:
    - { kind: shell, text: '^{{ regex }}(\s|$)' }
