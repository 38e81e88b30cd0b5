servers:
  docs: { command: docs-mcp, args: [--stdio], env: { DOCS_TOKEN: "${DOCS_TOKEN}" } }
  tracker: { url: "https://example.com/mcp", headers: { Authorization: "Bearer ${TRACKER_TOKEN}" } }
instructions: [instructions.md]
skills: [notes]
skills_as: copy
agents: [reviewer.md]
commands: [summarise.md]
hooks:
  - { event: post-tool, tool: write, run: [make, format] }
