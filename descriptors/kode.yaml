id: kode
name: Kode
confidence: source
sources: ["https://github.com/shareAI-lab/Kode-CLI"]
home: "{{ env.KODE_CONFIG_DIR or '~/.kode' }}"

detect:
  binaries: [kode]
  npm: "@shareai-lab/kode"
  paths: ["{{ home }}", .kode]

# .mcprc may hold its entries at the top or under `mcpServers`, so it is not safe to write.
servers:
  search: cwd
  project:
    - path: .mcprc
      write: never
      format: json
      dialect:
        at: []
        stdio: &stdio { type: stdio, command: "{{ command }}", args: "{{ args }}", env: "{{ env }}" }
        http: &http { type: http, url: "{{ url }}", headers: "{{ headers }}" }
        sse: &sse { type: sse, url: "{{ url }}", headers: "{{ headers }}" }
    - .mcp.json
  user:
    - &state "{{ env.KODE_CONFIG_DIR ~ '/config.json' if env.KODE_CONFIG_DIR else '~/.kode.json' }}"
    - { path: ~/.claude.json, write: never }
  local: { path: *state, at: [projects, "{{ project }}", mcpServers] }
  at: [mcpServers]
  inherits_env: true
  stdio: *stdio
  http: *http
  sse: *sse

# Its docs name Claude Code's folders, but not every revision of its loader reads them.
skills:
  project: [.kode/skills, { path: .claude/skills, write: never, fragile: true }]
  user: ["{{ home }}/skills", { path: ~/.claude/skills, write: never, fragile: true }]

instructions:
  search: repository
  project:
    - { path: AGENTS.md, hidden_by: [AGENTS.override.md], limit: 32768 }
    - { path: AGENTS.override.md, write: existing, limit: 32768 }
    - { path: CLAUDE.md, write: never, search: cwd }

trust:
  - gates: [servers]
    each: true
    granted_by:
      - { in: { path: *state, at: [projects, "{{ project }}", approvedMcprcServers] }, is: "{{ server }}" }
      - { in: { path: ~/.claude.json, at: [projects, "{{ project }}", enableAllProjectMcpServers] }, is: true }
      - { in: { path: ~/.claude.json, at: [projects, "{{ project }}", enabledMcpjsonServers] }, is: "{{ server }}" }
    fix: start `kode` here and approve them
