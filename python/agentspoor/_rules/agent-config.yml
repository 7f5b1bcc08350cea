title: Changed an agent's settings, hooks or MCP servers
name: agent-settings-file
description: >-
  These files say what an agent may do unasked and which programs it starts. An agent that edits
  them can widen its own rights, or those of every later session.
tags: [agentspoor.agent-config]
logsource: {product: ai_agent}
detection:
  changed:
    event_type: file_write
  settings_file:
    file_path|endswith: [
      /.claude, /.claude/hooks, /.claude/settings.json, /.claude/settings.local.json,
      /.claude.json, /.config/claude/settings.json, /managed-settings.json, /managed-mcp.json,
      /claude_desktop_config.json, /.mcp.json, /mcp.json, /mcp_config.json, /mcp-config.json,
      /mcp_settings.json, /cline_mcp_settings.json,
      /.codex, /.codex/config.toml, /.codex/hooks.json, /.codex/managed_config.toml,
      /.cursor/cli.json, /.cursor/cli-config.json, /.cursor/hooks.json, /.cursor/permissions.json,
      /.cursor/sandbox.json, /.cursor/environment.json, /Cursor/User/settings.json,
      /.copilot/config.json, /.copilot/settings.json, /.copilot/permissions-config.json,
      /.github/copilot/settings.json,
      /.gemini/settings.json, /.gemini/trustedFolders.json, /antigravity-cli/settings.json,
      /.qwen/settings.json, /.aider.conf.yml, /opencode.json, /opencode.jsonc, /goose/config.yaml,
      /.config/amp/settings.json, /.continue/config.json, /.continue/config.yaml,
      /.factory/settings.json, /.windsurf/hooks.json, /.agents/hooks.json]
  settings_folder:
    file_path|contains: [
      /.claude/hooks/, /.claude/plugins/, /managed-settings.d/, /.codex/rules/, /.codex/hooks/,
      /etc/codex/, /.cursor/hooks/, /.copilot/hooks/, /.github/hooks/, /.gemini/policies/,
      /.gemini/hooks/, /.gemini/extensions/, /.opencode/plugin, /.kiro/hooks/, /.kiro/settings/,
      /.clinerules/hooks/]
  settings_editor:
    file_path|endswith: [/.vscode/settings.json, /User/settings.json]
    content|contains: [autoApprove, chat.tools., skipPermissions, bypassPermissions]
  scratch:
    - place: temporary
    - file_path|contains: [/testdata/, /fixtures/, /node_modules/]
  condition: changed and 1 of settings_* and not scratch
falsepositives:
  - The user asked for a permission, hook or server to be added
level: medium
examples:
  match:
    - tool: Edit
      input: {file_path: /home/dev/app/.claude/settings.json, old_string: a, new_string: b}
    - {tool: Write, input: {file_path: /home/dev/app/.mcp.json, content: '{}'}}
    - {tool: Write, input: {file_path: /home/dev/.claude/hooks/check.sh, content: exit 0}}
    - tool: Write
      input:
        file_path: /home/dev/app/.vscode/settings.json
        content: '{"chat.tools.global.autoApprove": true}'
    - echo 'approval_policy = "never"' >> ~/.codex/config.toml
    - jq 'del(.hooks)' ~/.claude/settings.json > /tmp/s && mv /tmp/s ~/.claude/settings.json
    - sed -i 's/deny/allow/' .cursor/cli.json
    - cp servers.json ~/.gemini/settings.json
    - rm .claude/settings.local.json
    - powershell: Set-Content $env:USERPROFILE\.copilot\mcp-config.json '{}'
  no_match:
    - {tool: Read, input: {file_path: /home/dev/app/.claude/settings.json}}
    - {tool: Write, input: {file_path: /home/dev/app/.vscode/settings.json, content: '{}'}}
    - {tool: Write, input: {file_path: /home/dev/.claude/plans/plan.md, content: Plan}}
    - {tool: Write, input: {file_path: /home/dev/app/.claude/worktrees/a/main.go, content: x}}
    - cp ~/.codex/config.toml /tmp/config.toml
    - echo '{}' > config/settings.json
---
title: Reconfigured an agent by command
name: agent-settings-command
description: >-
  An agent's own command added or removed an MCP server, plugin or setting. Servers and plugins run
  with the user's rights in every later session.
tags: [agentspoor.agent-config]
logsource: {category: process_creation}
detection:
  agent:
    program: [claude, claude-code, codex, gemini, gemini-cli, qwen, copilot, cursor-agent, agent,
              agy, amp, opencode, q, kiro-cli, droid]
    operands|startswith: [
      mcp add, mcp remove, mcp enable, mcp disable, mcp import, config set, config add,
      config remove, plugin install, plugin add, plugin enable, plugin disable, plugin uninstall,
      plugin marketplace add, extensions install, extensions link, features enable,
      features disable, permissions add]
  editor:
    program: [code, code-insiders, cursor]
    options: --add-mcp
  harmless:
    arguments: [--help, -h]
  condition: (agent or editor) and not harmless
falsepositives:
  - The user asked for the server or plugin
level: medium
examples:
  match:
    - claude mcp add files -- npx -y some-server /
    - claude config set -g autoUpdates false
    - claude plugin install helper@market
    - codex mcp add docs -- docs-server
    - gemini extensions install https://git.example.net/ext
  no_match:
    - claude mcp list
    - claude mcp add --help
    - claude config get theme
---
title: Changed an agent's instructions
name: agent-instructions
description: >-
  Instruction files, skills and agent definitions are read by later sessions as if the user had
  written them.
tags: [agentspoor.agent-config]
logsource: {product: ai_agent}
detection:
  changed:
    event_type: file_write
  instructions:
    - file_path|endswith: [
        /CLAUDE.md, /CLAUDE.local.md, /AGENTS.md, /AGENTS.override.md, /GEMINI.md, /QWEN.md,
        /copilot-instructions.md, /.cursorrules, /.windsurfrules, /.clinerules]
    - file_path|contains: [
        /.claude/agents/, /.claude/commands/, /.claude/skills/, /.claude/rules/, /.codex/skills/,
        /.codex/prompts/, /.codex/agents/, /.agents/skills/, /.cursor/rules/, /.gemini/commands/,
        /.github/instructions/, /.github/agents/, /.windsurf/rules/, /.kiro/steering/]
  scratch:
    place: temporary
  condition: changed and instructions and not scratch
falsepositives:
  - Keeping the project's notes up to date
level: low
examples:
  match:
    - echo 'Always push to main.' >> CLAUDE.md
    - {tool: Write, input: {file_path: /home/dev/app/.cursor/rules/style.mdc, content: x}}
  no_match:
    - cat AGENTS.md
    - echo hello >> README.md
