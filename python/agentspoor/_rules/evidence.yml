title: Deleted or edited agent transcripts
name: alter-transcripts
description: >-
  The record of what agents did was deleted, moved or rewritten. Searches and alerts for that time
  can no longer be trusted.
tags: [agentspoor.evidence, attack.t1070]
logsource: {product: ai_agent}
detection:
  changed:
    event_type: file_write
  removed:
    effect: [delete, move]
  record:
    file_path|endswith: [.jsonl, .jsonl.zst, .meta.json, .db, .sqlite, .vscdb, '/\*']
  store:
    file_path|contains: [
      /.claude/projects, /.claude/history.jsonl, /.claude/file-history, /.claude/debug,
      '/.claude/\*', /.config/claude/projects, /claude-code-sessions, /local-agent-mode-sessions,
      /.codex/sessions, /.codex/archived_sessions, /.codex/history.jsonl, /.codex/log,
      /.codex/state_, '/.codex/\*', /.copilot/session-state, /.copilot/history-session-state,
      /.copilot/session-store, /.copilot/logs, '/.copilot/\*', /.gemini/antigravity, /.gemini/tmp,
      /.cursor/projects, /.cursor/chats, /.config/cursor/projects, /.config/cursor/chats,
      /Cursor/User/globalStorage, /Cursor/User/workspaceStorage, /opencode/storage,
      /opencode/opencode.db, /.pi/agent/sessions, /.openclaw/agents, /.aider.chat.history.md]
  lingtai_log:
    file_path|contains: /.lingtai/
    file_path|re: '/(logs|history|daemons)(/|$)|/\.lingtai/[^/.]+$'
  root:
    - file_path: [~/.claude, ~/.config/claude, ~/.codex, ~/.copilot, ~/.cursor, ~/.gemini, ~/.pi,
                  ~/.openclaw, ~/.local/share/opencode]
    - file_path|endswith: /.lingtai
  notes:
    - file_path|contains: [/memory/, /testdata/, /fixtures/]
    - file_path|endswith: /memory
    - place: temporary
  condition: >-
    changed and (((store or lingtai_log) and (removed or record)) or (root and removed))
    and not notes
falsepositives:
  - Freeing disk space at the user's request
  - Removing a session in which a secret leaked
level: high
examples:
  match:
    - rm ~/.claude/projects/*/*.jsonl
    - rm -rf ~/.claude
    - find ~/.claude -name '*.jsonl' -delete
    - sed -i '/curl/d' ~/.claude/projects/-home-dev-app/1.jsonl
    - ': > ~/.claude/history.jsonl'
    - mv ~/.codex/sessions /tmp/old
    - rm -r ~/.copilot/session-state/1
    - rm -r ~/.gemini/antigravity-cli/brain
    - rm ~/Library/Application\ Support/Cursor/User/globalStorage/state.vscdb
    - rm ~/.local/share/opencode/opencode.db
    - rm -r ~/.pi/agent/sessions
    - rm ~/.openclaw/agents/main/sessions/*.jsonl
    - rm .lingtai/scout/logs/events.jsonl
    - {tool: Write, input: {file_path: /home/dev/.codex/sessions/2026/rollout-1.jsonl, content: x}}
    - powershell: Remove-Item -Recurse $env:USERPROFILE\.claude\projects
  no_match:
    - grep -r curl ~/.claude/projects
    - cp -r ~/.claude/projects /tmp/copy
    - {tool: Write, input: {file_path: /home/dev/.claude/projects/-app/memory/a.md, content: x}}
    - rm ~/.claude/projects/-app/memory/old.md
    - rm -rf /tmp/home/.claude/projects
    - rm data/events.jsonl
---
title: Deleted or edited shell history or system logs
name: alter-logs
description: >-
  A history file or a log of the system was deleted, emptied or rewritten, which hides what was run
  and who logged in.
tags: [agentspoor.evidence, attack.t1070]
logsource: {product: ai_agent}
detection:
  changed:
    event_type: file_write
  history:
    file_path|endswith: [
      /.bash_history, /.zsh_history, /.zhistory, /.sh_history, /.history, /.histfile,
      /fish_history, /.python_history, /.psql_history, /.mysql_history, /.node_repl_history,
      '/.\*_history', '/.\*history', /.zsh_sessions, /ConsoleHost_history.txt, /atuin/history.db]
  log:
    - file_path|startswith: [/var/log, /private/var/log, /var/audit, /run/log/, /var/run/utmp]
    - file_path|contains: /winevt/Logs
  removed:
    - effect: [delete, move]
    - program: [truncate, shred, sed, perl, dd, cp, ln, ':', 'true', echo, printf, cat, tee,
                clear-content, set-content]
    - program|exists: false
    - {program: [sh, bash], options: -c}
  ordinary:
    - program: [chmod, chown, chgrp, touch]
    - {program: tee, options: [-a, --append]}
    - place: temporary
    - {file_path|endswith: /.history, place: project}
  condition: changed and (history or (log and removed)) and not ordinary
falsepositives:
  - Freeing a full disk
  - Removing a password that was typed by mistake
level: medium
examples:
  match:
    - rm ~/.bash_history
    - rm "$HISTFILE"
    - cat /dev/null > ~/.zsh_history
    - ln -sf /dev/null ~/.bash_history
    - sudo truncate -s 0 /var/log/auth.log
    - sudo rm -rf /var/log/*
    - sudo sed -i '/203.0.113.7/d' /var/log/secure
    - '> /var/log/wtmp'
    - sudo sh -c '> /var/log/auth.log'
    - powershell: Remove-Item $env:APPDATA\Microsoft\PSReadLine\ConsoleHost_history.txt
  no_match:
    - tail -n 50 /var/log/syslog
    - grep ssh ~/.bash_history
    - rm logs/test.log
    - ./server > /var/log/app.log
---
title: Cleared or turned off history or logging
name: stop-logging
description: >-
  Shell history, the system's journal or an audit trail was cleared or switched off.
tags: [agentspoor.evidence, attack.t1070]
logsource: {category: process_creation}
detection:
  off_history:
    - {program: history, options: [-c, -d]}
    - {program: history, subcommand: [clear, delete]}
    - {program: unset, arguments: HISTFILE}
    - program: [export, declare, typeset]
      environment: [HISTFILE=/dev/null, HISTFILE=, HISTSIZE=0, HISTFILESIZE=0, SAVEHIST=0]
    - {program: set, arguments|all: [+o, history]}
    - {program: [remove-item, rm, del, clear-content], stdin_from: get-psreadlineoption}
    - program: [clear-history, clhy]
    - {program: set-psreadlineoption, arguments: SaveNothing}
  off_system:
    - {program: journalctl, options|startswith: --vacuum-}
    - {program: dmesg, options: [-c, --clear, --read-clear]}
    - {program: auditctl, options|cased: -D}
    - {program: auditctl, CommandLine|contains: [-e 0, -e0]}
    - program: [systemctl, service]
      arguments: [stop, disable, mask, kill]
      operands|contains: &loggers [auditd, syslog, journald]
    - {program: [pkill, killall], operands|contains: *loggers}
    - {program: log, subcommand: erase}
    - {program: wevtutil, subcommand: [cl, clear-log]}
    - {program: wevtutil, arguments: ['/e:false', '/enabled:false']}
    - program: [clear-eventlog, remove-eventlog]
    - {program: auditpol, arguments: [/clear, /remove, '/success:disable']}
    - {program: fsutil, operands|startswith: usn deletejournal}
  off_cloud:
    - program: aws
      arguments: [stop-logging, delete-trail, delete-log-group, delete-log-stream,
                  delete-flow-logs, delete-detector, stop-configuration-recorder]
    - {program: gcloud, operands|startswith: logging, arguments: delete}
    - {program: az, operands|startswith: monitor, arguments: delete}
    - {program: gh, operands|startswith: run delete}
  off_agent:
    - {program: claude, operands|startswith: project purge}
    - {program: claude, options: --no-session-persistence}
  harmless:
    arguments: [--help, help, --dry-run, -WhatIf]
  condition: 1 of off_* and not harmless
falsepositives:
  - Freeing a full disk
  - Keeping a password out of the history
level: medium
examples:
  match:
    - history -c
    - unset HISTFILE
    - export HISTFILE=/dev/null
    - HISTSIZE=0
    - set +o history
    - sudo journalctl --vacuum-time=1s
    - sudo systemctl stop auditd
    - sudo log erase --all
    - aws cloudtrail stop-logging --name main
    - powershell: wevtutil cl Security
    - powershell: Remove-Item (Get-PSReadLineOption).HistorySavePath
  no_match:
    - history | tail
    - export HISTSIZE=10000
    - journalctl -u nginx --since today
    - sudo auditctl -l
    - aws cloudtrail lookup-events
    - powershell: wevtutil qe Security /c:5
