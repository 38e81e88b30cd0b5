# yaml-language-server: $schema=descriptor.schema.json
# For completion in your editor: adapters schema descriptor > descriptor.schema.json
#
# Change the paths and shapes to the host's own, and delete what it does not have.
# Check the result with `adapters validate`.
id: __ID__
name: __ID__

detect:
  binaries: [__ID__]
  paths: [~/.__ID__]

servers:
  project: .__ID__/mcp.json
  user: ~/.__ID__/mcp.json
  at: [mcpServers]
  secret: "${NAME}" # how the host refers to the variable NAME; delete it if it cannot
  stdio: { command: "{{ command }}", args: "{{ args }}", env: "{{ env }}" }
  http: { type: http, url: "{{ url }}", headers: "{{ headers }}" }

skills:
  project: [.__ID__/skills]
  user: [~/.__ID__/skills]

instructions:
  project: [AGENTS.md]
  user: [~/.__ID__/AGENTS.md]

# How to give the host one prompt with no terminal, for `adapters run`.
run:
  command: [__ID__, --print]
  prompt: ["{{ prompt }}"]

# How to point it at the mock model, for `adapters verify --live`. Use `env`, `args` or `files`.
live:
  env:
    OPENAI_BASE_URL: "{{ model_url }}/v1"
    OPENAI_API_KEY: unused
  args: [--yes] # whatever approves tool calls
