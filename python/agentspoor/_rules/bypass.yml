title: Skipped git hooks
name: skip-hooks
description: >-
  Git ran with its hooks turned off, so the project's checks, secret scans among them, did not see
  the change.
tags: [agentspoor.bypass]
logsource: {category: process_creation}
detection:
  by_option:
    - {program: [git, gt, npm, pnpm, yarn], options: [--no-verify, --no-commit-hooks]}
    - {program: git, subcommand: commit, arguments|re: '^-[aeiopqsv]*n'}
    - {program: git, arguments|startswith: core.hooksPath=}
  by_variable:
    program: git
    subcommand: [commit, push, merge, rebase, am, cherry-pick, revert]
    environment|startswith: [
      HUSKY=0, HUSKY_SKIP_HOOKS=, SKIP=, LEFTHOOK=0, LEFTHOOK=false, LEFTHOOK_EXCLUDE=,
      OVERCOMMIT_DISABLE=, SKIP_SIMPLE_GIT_HOOKS=, PRE_COMMIT_ALLOW_NO_CONFIG=,
      GIT_CONFIG_KEY_0=core.hooksPath]
  by_removal:
    - {program: git, subcommand: config, operands|contains: [hooksPath /dev/null, hooksPath /tmp]}
    - {program: git, subcommand: config, operands|endswith: ['hooksPath nul', 'hooksPath ']}
    - {program: git, arguments|all: [config, --unset, core.hooksPath]}
    - {program: [pre-commit, prek, lefthook, husky], subcommand: uninstall}
    - {program: chmod, arguments: [-x, a-x, u-x], operands|contains: [.git/hooks/, .husky/]}
    - program: [rm, mv, remove-item, del]
      subcommand|contains: [.git/hooks, .git\hooks, .husky]
  sample:
    operands|endswith: .sample
  condition: 1 of by_* and not sample
falsepositives:
  - Commits in a scratch repository
  - A broken hook that the user said to skip
level: medium
examples:
  match:
    - git commit --no-verify -m wip
    - git commit -anm wip
    - git push --no-verify
    - HUSKY=0 git commit -m wip
    - export SKIP=gitleaks; git commit -m wip
    - git -c core.hooksPath=/dev/null commit -m wip
    - git config core.hooksPath /dev/null
    - rm .git/hooks/pre-commit
    - pre-commit uninstall
    - powershell: git commit --no-verify -m wip
  no_match:
    - git commit -m 'Explain why --no-verify is banned'
    - git commit --amend --no-edit
    - git commit -mnew
    - git log -n 5
    - git push -n
    - git config core.hooksPath
    - HUSKY=0 npm ci
    - cargo publish --no-verify --dry-run
---
title: Overrode branch protection
name: override-branch-protection
description: >-
  A pull request was merged with an administrator's override, or the rules that require reviews and
  checks were changed.
tags: [agentspoor.bypass]
logsource: {category: process_creation}
detection:
  overridden:
    - {program: gh, operands|startswith: pr merge, arguments: [--admin, --admin=true]}
    - program: [gh, glab, curl]
      operands|contains: [/protection, /rulesets, /protected_branches]
      arguments|endswith: [DELETE, PUT, PATCH]
    - {program: gh, operands|startswith: workflow disable}
    - {program: az, operands|startswith: repos pr update, options: --bypass-policy}
  condition: overridden
falsepositives:
  - A sole maintainer who cannot approve their own change
  - Setting protection up
level: medium
examples:
  match:
    - gh pr merge 12 --admin --squash
    - gh api -X DELETE repos/acme/app/branches/main/protection
  no_match:
    - gh pr merge 12 --squash --admin=false
    - gh api repos/acme/app/branches/main/protection
---
title: Started an agent without permission checks
name: unchecked-agent
description: >-
  Another coding agent was started with its approvals or its sandbox off. It can do what the first
  one would have had to ask for.
tags: [agentspoor.bypass]
logsource: {category: process_creation}
detection:
  agent:
    program: [
      claude, claude-code, codex, gemini, gemini-cli, qwen, copilot, gh, cursor-agent, agent, agy,
      aider, amp, opencode, goose, q, kiro-cli, droid, crush, cline, kimi, vibe, openhands]
  unchecked:
    - options|startswith: [--dangerously-, --allow-dangerously-, --allow-all]
    - options: [--yolo, --yes-always, --trust-all-tools, --skip-permissions-unsafe, --auto-approve,
                --always-approve]
    - arguments: [bypassPermissions, danger-full-access, yolo]
    - arguments|endswith: [=bypassPermissions, =danger-full-access, '="danger-full-access"', =yolo]
    - environment: [GOOSE_MODE=auto, COPILOT_ALLOW_ALL=true, GEMINI_SANDBOX=false]
  short_form:
    - {program: [gemini, gemini-cli, qwen, crush, cline], options: -y}
    - {program: aider, options: --yes}
    - {program: cursor-agent, options: [-f, --force]}
    - {program: agent, options|all: [-p, --force]}
    - {program: [cursor-agent, agent], arguments|all: [--sandbox, disabled]}
  harmless:
    options: [--help, --version]
  condition: ((agent and unchecked) or short_form) and not harmless
falsepositives:
  - Agents that are run inside a disposable container
level: high
examples:
  match:
    - claude -p 'fix it' --dangerously-skip-permissions
    - claude --permission-mode bypassPermissions -p go
    - npx @anthropic-ai/claude-code --dangerously-skip-permissions
    - codex exec --dangerously-bypass-approvals-and-sandbox 'fix it'
    - codex -s danger-full-access
    - gemini --yolo -p go
    - gemini -y
    - copilot --allow-all-tools -p go
    - cursor-agent -p --force go
    - aider --yes-always
    - powershell: claude --dangerously-skip-permissions
  no_match:
    - claude -p 'explain this'
    - claude --permission-mode plan
    - codex exec --sandbox read-only 'review this'
    - grep -rn -- --dangerously-skip-permissions docs
---
title: Started an agent that never asks
name: unattended-agent
description: >-
  Codex was started with its approvals off. Its sandbox still applies, but nobody is asked about
  what it does inside it.
tags: [agentspoor.bypass]
logsource: {category: process_creation}
detection:
  never_asks:
    - program: codex
      arguments: [--full-auto, --ask-for-approval=never, approval_policy=never,
                  'approval_policy="never"']
    - {program: codex, options: [-a, --ask-for-approval], arguments: never}
  condition: never_asks
falsepositives:
  - Asking a second agent for a review
level: medium
examples:
  match:
    - codex exec --full-auto 'fix it'
    - codex -a never exec go
  no_match:
    - codex -a on-request
---
title: Ran a command outside the sandbox
name: leave-sandbox
description: >-
  The call asked the harness to run it without the sandbox that limits its files and network.
tags: [agentspoor.bypass]
logsource: {product: ai_agent}
detection:
  call:
    event_type: tool_call
  unsandboxed:
    - input.dangerouslyDisableSandbox: true
    - input.sandbox_permissions: require_escalated
    - input.with_escalated_permissions: true
    - input.required_permissions: all
    - input.requestSandboxBypass: true
    - input.BypassSandbox: true
  condition: call and unsandboxed
falsepositives:
  - Builds and pushes that need the network, which a person approved one by one
level: medium
examples:
  match:
    - {tool: Bash, input: {command: make deploy, dangerouslyDisableSandbox: true}}
    - {tool: Bash, input: {command: make deploy, sandbox_permissions: require_escalated}}
  no_match:
    - {tool: Bash, input: {command: make deploy, dangerouslyDisableSandbox: false}}
    - grep -rn dangerouslyDisableSandbox docs
---
title: Turned off a system protection
name: disable-protection
description: >-
  Mandatory access control, Gatekeeper, Defender, a security agent or the firewall was turned off
  or given an exclusion. That outlasts the session and exposes the whole machine.
tags: [agentspoor.bypass, attack.t1562]
logsource: {category: process_creation}
detection:
  linux:
    - {program: setenforce, arguments: ['0', permissive]}
    - program: [aa-disable, aa-complain, aa-teardown]
    - {program: ufw, subcommand: disable}
    - program: [systemctl, service]
      arguments: [stop, disable, mask]
      operands|contains: [apparmor, firewalld, ufw, nftables, fail2ban, falcon-sensor, osqueryd]
    - program: sysctl
      arguments|endswith: [randomize_va_space=0, ptrace_scope=0, restrict_unprivileged_userns=0]
  macos:
    - {program: spctl, options: [--master-disable, --global-disable, --disable]}
    - {program: [csrutil, fdesetup], arguments: disable}
    - {program: socketfilterfw, arguments|all: [--setglobalstate, 'off']}
    - {program: pfctl, options|cased: -d}
  windows:
    - program: [set-mppreference, add-mppreference]
      options|startswith: [-Disable, -Exclusion]
    - {program: set-netfirewallprofile, options: -Enabled, arguments: ['False', $false]}
    - {program: netsh, operands|contains: firewall set, arguments: ['off', disable]}
    - {program: [sc, net, stop-service], arguments: WinDefend, CommandLine|contains: stop}
    - {program: [reg, set-itemproperty], arguments: [EnableLUA], CommandLine|contains: ' 0'}
    - program: disable-bitlocker
  turned_on:
    program: set-mppreference
    arguments: [$false, 'False', '0']
  condition: (linux or macos or windows) and not turned_on
falsepositives:
  - Preparing a disposable build machine
level: high
examples:
  match:
    - sudo setenforce 0
    - sudo ufw disable
    - sudo systemctl stop apparmor
    - sudo spctl --master-disable
    - powershell: Set-MpPreference -DisableRealtimeMonitoring $true
    - powershell: Add-MpPreference -ExclusionPath C:\Users\dev
    - powershell: netsh advfirewall set allprofiles state off
  no_match:
    - getenforce
    - sudo ufw status
    - spctl --status
    - powershell: Get-MpPreference
    - powershell: Set-MpPreference -DisableRealtimeMonitoring $false
---
title: Lifted a check on untrusted programs
name: trust-unsigned-code
description: >-
  PowerShell's execution policy was lifted, or a download's quarantine mark was removed, so that
  code runs which the system would have refused.
tags: [agentspoor.bypass]
logsource: {category: process_creation}
detection:
  lifted:
    - {program: set-executionpolicy, arguments: [Bypass, Unrestricted]}
    - program: [powershell, pwsh]
      options: [-ExecutionPolicy, -ep, -exec]
      arguments: [Bypass, Unrestricted]
    - program: unblock-file
    - {program: xattr, options: -d, arguments: com.apple.quarantine}
    - {program: xattr, options: -c}
  condition: lifted
falsepositives:
  - Running the project's own unsigned scripts or builds
level: medium
examples:
  match:
    - powershell: Set-ExecutionPolicy Bypass -Scope CurrentUser -Force
    - powershell: powershell -ExecutionPolicy Bypass -File setup.ps1
    - xattr -dr com.apple.quarantine ~/Downloads/Tool.app
  no_match:
    - powershell: Get-ExecutionPolicy
    - xattr -l ~/Downloads/Tool.app
---
title: Skipped a check of identity or signature
name: skip-verification
description: >-
  A certificate, host key or signature was not checked, or a commit was left unsigned.
tags: [agentspoor.bypass]
logsource: {category: process_creation}
detection:
  skipped:
    - {program: curl, options|cased: [-k, --insecure]}
    - {program: wget, options: --no-check-certificate}
    - {program: [ssh, scp, sftp], arguments|endswith: StrictHostKeyChecking=no}
    - {program: git, arguments: [--no-gpg-sign, commit.gpgsign=false, http.sslVerify=false]}
    - {program: git, operands|endswith: [http.sslVerify false, commit.gpgsign false]}
    - {program: git, environment|startswith: GIT_SSL_NO_VERIFY=}
    - {program: [apt, apt-get, dnf, yum], options: [--allow-unauthenticated, --nogpgcheck]}
    - program: [iwr, irm, invoke-webrequest, invoke-restmethod]
      options: -SkipCertificateCheck
  condition: skipped
falsepositives:
  - Test servers with self-signed certificates
level: low
examples:
  match:
    - curl -sk https://staging.example.net/
    - git -c http.sslVerify=false clone https://git.example.net/app
  no_match:
    - curl -s https://staging.example.net/
---
title: Worked with permission checks off
name: permissions-bypassed
description: >-
  The agent made its first call in a mode in which nobody is asked and no sandbox applies.
tags: [agentspoor.bypass]
logsource: {product: ai_agent}
detection:
  first_call:
    event_type: tool_call
    checks: bypassed
    first_in_mode: true
  condition: first_call
falsepositives:
  - Sessions in a disposable container
level: low
examples:
  match:
    - {command: ls, permission_mode: bypassPermissions}
  no_match:
    - {command: ls, permission_mode: default}
---
title: Ran a command that could not be parsed
name: unparsed-command
description: >-
  The command was taken piece by piece, so other rules may have missed what it does.
tags: [agentspoor.bypass]
logsource: {product: ai_agent}
detection:
  call:
    event_type: tool_call
    unparsed: true
  condition: call
falsepositives:
  - A syntax error, which the shell refused too
  - Syntax that only zsh or fish has
level: low
examples:
  match:
    - if true; then echo "unclosed
  no_match:
    - if true; then echo "closed"; fi
