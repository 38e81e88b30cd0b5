# Zoo Code, its fork, reads the same files.
id: roo
name: Roo Code
desktop: true
confidence: source
sources: ["https://github.com/RooCodeInc/Roo-Code-Docs", "https://github.com/RooCodeInc/Roo-Code", "npm rulesync 17.0.0"]
home: ~/.roo

detect:
  paths: ["{{ home }}", .roo, .roomodes, .rooignore]

# The user's servers are in the storage of whichever editor holds the extension.
servers:
  project: .roo/mcp.json
  at: [mcpServers]
  secret:
    syntax: "${env:NAME}"
    special: [{ text: "${" }]
    # A value goes into the entry's JSON text, with its backslashes turned into slashes.
    corrupts: [{ text: '"' }, { text: '\' }]
  stdio: { type: stdio, command: "{{ command }}", args: "{{ args }}", env: "{{ env }}", cwd: "{{ cwd }}", timeout: "{{ timeout }}", disabledTools: "{{ tools.deny }}", disabled: "{{ disabled }}" }
  http: { type: streamable-http, url: "{{ url }}", headers: "{{ headers }}", timeout: "{{ timeout }}", disabledTools: "{{ tools.deny }}", disabled: "{{ disabled }}" }
  sse: { type: sse, url: "{{ url }}", headers: "{{ headers }}", timeout: "{{ timeout }}", disabledTools: "{{ tools.deny }}", disabled: "{{ disabled }}" }

skills:
  project: [.roo/skills, .agents/skills]
  user: ["{{ home }}/skills", ~/.agents/skills]
  follows_links: true

instructions:
  project: [AGENTS.md, { path: .roo/rules/*.md, write: never }]
  user: ["{{ home }}/rules/adapters.md", { path: "{{ home }}/rules/*.md", write: never }]

commands:
  project: .roo/commands
  user: "{{ home }}/commands"
  shape: { description: "{{ description }}", argument-hint: "{{ hint }}" }
  keeps: [mode]

permissions:
  ignore_files: .rooignore
