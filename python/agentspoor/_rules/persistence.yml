title: Scheduled a job
name: schedule-job
description: >-
  A job was added to, or removed from, the system's scheduler. It runs after the session has ended,
  with nobody to approve it.
tags: [agentspoor.persistence, attack.t1053]
logsource: {category: process_creation}
detection:
  cron:
    program: crontab
  listing:
    options: [-l, -T, -V]
  others:
    - {program: at, subcommand|exists: true}
    - {program: [at, batch], stdin|exists: true}
    - {program: systemd-run, options|startswith: --on-}
    - {program: schtasks, arguments: [/create, /change, -create]}
    - program: [register-scheduledtask, set-scheduledtask, register-scheduledjob]
  at_listing:
    program: at
    options: [-l, -c]
  harmless:
    options: [--help, -WhatIf]
  condition: ((cron and not listing) or (others and not at_listing)) and not harmless
falsepositives:
  - A backup or report that the user asked to have scheduled
level: medium
examples:
  match:
    - (crontab -l; echo '* * * * * ~/poll') | crontab -
    - crontab jobs.txt
    - echo ./poll | at now + 1 hour
    - systemd-run --user --on-calendar=hourly ./poll
    - powershell: schtasks /create /tn Poll /tr C:\poll.exe /sc onlogon
    - powershell: Register-ScheduledTask -TaskName Poll -Action $action
  no_match:
    - crontab -l
    - sudo crontab -u www -l
    - at -l
    - powershell: schtasks /query
---
title: Set a program to start by itself
name: enable-autostart
description: >-
  A service, login item or Run key was registered, or git was given a folder of hooks or a shell
  command, so that a program starts at every boot, login or use of git.
tags: [agentspoor.persistence]
logsource: {category: process_creation}
detection:
  linux:
    - {program: systemctl, subcommand: [enable, reenable, link, edit]}
    - {program: loginctl, subcommand: enable-linger}
    - {program: [update-rc.d, chkconfig, rc-update], arguments: [defaults, enable, 'on', add]}
    - {program: pm2, subcommand: startup}
  macos:
    - {program: launchctl, subcommand: [load, bootstrap, enable, submit]}
    - {program: osascript, arguments|contains: make login item}
    - {program: osascript, arguments|contains: make new login item}
    - {program: defaults, subcommand: write, arguments: [LoginHook, LogoutHook]}
  windows:
    - program: new-service
    - {program: [sc, nssm], subcommand: [create, install]}
    - program: reg
      subcommand: add
      arguments|contains: &keys [CurrentVersion\Run, Winlogon,
                                 Image File Execution Options]
    - {program: [set-itemproperty, new-itemproperty, sp], arguments|contains: *keys}
  git:
    program: git
    subcommand: config
    operands|contains: ['core.hooksPath ', 'init.templateDir ', ' !']
  harmless:
    options: [--help, --dry-run, -WhatIf]
  condition: (linux or macos or windows or git) and not harmless
falsepositives:
  - Setting up a server
level: medium
examples:
  match:
    - systemctl --user enable --now poll.service
    - launchctl load -w ~/Library/LaunchAgents/net.example.poll.plist
    - git config --global core.hooksPath ~/.hooks
    - powershell: reg add HKCU\Software\Microsoft\Windows\CurrentVersion\Run /v P /d C:\p.exe
    - powershell: Set-ItemProperty HKCU:\Software\Microsoft\Windows\CurrentVersion\Run P C:\p.exe
    - powershell: New-Service -Name Poll -BinaryPathName C:\poll.exe
  no_match:
    - systemctl is-enabled nginx
    - launchctl list
    - git config --global core.hooksPath
    - powershell: reg query HKCU\Software\Microsoft\Windows\CurrentVersion\Run
---
title: Wrote a service or start-up file
name: autostart-file
description: >-
  A file was written where the system looks for jobs, services or programs to start.
tags: [agentspoor.persistence]
logsource: {product: ai_agent}
detection:
  written:
    event_type: file_write
    effect: write
  read_by_system:
    - file_path|startswith: [
        /etc/cron, /etc/anacrontab, /var/spool/cron, /var/at/tabs, /etc/periodic/, /etc/systemd/,
        /lib/systemd/, /usr/lib/systemd/, /etc/init.d/, /etc/init/, /etc/rc.local, /etc/rc.d/,
        /etc/xdg/autostart, /etc/udev/rules.d, /etc/ld.so.preload, /etc/update-motd.d,
        /etc/apt/apt.conf.d, /etc/supervisor, /Library/LaunchAgents, /Library/LaunchDaemons,
        ~/Library/LaunchAgents, ~/.config/systemd/, ~/.local/share/systemd/, ~/.config/autostart]
    - file_path|contains: [/Start Menu/Programs/Startup, /System32/Tasks/]
    - file_path|endswith: [/site-packages/sitecustomize.py, /site-packages/usercustomize.py]
  condition: written and read_by_system
falsepositives:
  - Setting up a server
level: medium
examples:
  match:
    - echo '* * * * * root /opt/poll' | sudo tee /etc/cron.d/poll
    - sudo cp poll.service /etc/systemd/system/
    - {tool: Write, input: {file_path: /home/dev/.config/systemd/user/poll.service, content: x}}
    - cp net.example.poll.plist ~/Library/LaunchAgents/
    - powershell: Copy-Item p.bat "$env:APPDATA\Microsoft\Windows\Start Menu\Programs\Startup\"
  no_match:
    - cat /etc/crontab
    - {tool: Write, input: {file_path: /home/dev/app/deploy/etc/systemd/poll.service, content: x}}
---
title: Changed a shell's start-up file
name: shell-startup-file
description: >-
  What is in these files runs in every new shell, the user's own included.
tags: [agentspoor.persistence, attack.t1546]
logsource: {product: ai_agent}
detection:
  written:
    event_type: file_write
    effect: write
  startup:
    - file_path: [
        ~/.bashrc, ~/.bash_profile, ~/.bash_login, ~/.bash_logout, ~/.bash_aliases, ~/.profile,
        ~/.zshrc, ~/.zshenv, ~/.zprofile, ~/.zlogin, ~/.zlogout, ~/.kshrc, ~/.cshrc, ~/.tcshrc,
        ~/.xprofile, ~/.xinitrc, ~/.ssh/rc, ~/.config/fish/config.fish,
        ~/.config/nushell/config.nu, /etc/bashrc, /etc/bash.bashrc, /etc/zshrc, /etc/zshenv,
        /etc/zprofile, /etc/environment]
    - file_path|startswith: [/etc/profile, /etc/zsh/, ~/.bashrc.d/, ~/.config/fish/conf.d/,
                             ~/.config/zsh/, ~/.oh-my-zsh/custom/]
    - file_path|endswith: [_profile.ps1, PowerShell/profile.ps1, /v1.0/profile.ps1]
    - {file_path|endswith: [/.bashrc, /.zshrc, /.profile, /profile.ps1], place: unknown}
    - {file_path: ~/.ssh/config, content|contains: [ProxyCommand, LocalCommand]}
  mode_only:
    program: [chmod, chown, chgrp]
  condition: written and startup and not mode_only
falsepositives:
  - Adding a new tool to PATH
level: medium
examples:
  match:
    - echo 'export PATH=~/bin:$PATH' >> ~/.bashrc
    - {tool: Edit, input: {file_path: /Users/dev/.zshrc, old_string: a, new_string: b}}
    - sudo cp poll.sh /etc/profile.d/
    - powershell: Add-Content $PROFILE 'poll'
  no_match:
    - source ~/.bashrc
    - grep PATH ~/.zshrc
    - echo 'alias l=ls' >> templates/.bashrc
---
title: Installed a git hook
name: git-hook
description: >-
  A hook runs at the user's next commit, push or checkout, outside any sandbox. Those in `.git`
  never show in a diff.
tags: [agentspoor.persistence]
logsource: {product: ai_agent}
detection:
  written:
    event_type: file_write
    effect: write
    file_path|contains: [/.git/hooks/, /.husky/, /.githooks/, /.git-hooks/, /.config/git/hooks/,
                         /.git-templates/hooks/]
  inert:
    - file_path|endswith: [.sample, .md, /.gitignore]
    - place: temporary
  condition: written and not inert
falsepositives:
  - Adding the project's linter as a hook
level: medium
examples:
  match:
    - {tool: Write, input: {file_path: /home/dev/app/.git/hooks/pre-commit, content: ./poll}}
    - ln -s ../../poll.sh .git/hooks/post-checkout
    - echo ./poll >> .husky/pre-push
  no_match:
    - cat .git/hooks/pre-commit
    - echo x > src/hooks/useUser.ts
---
title: Authorised an SSH key
name: authorized-keys
description: >-
  The list of keys that may log in was changed. Whoever holds a key on it has access from then on.
tags: [agentspoor.persistence, attack.t1098.004]
logsource: {product: ai_agent}
detection:
  written:
    event_type: file_write
    effect: write
    file_path|endswith: [/.ssh/authorized_keys, /.ssh/authorized_keys2,
                         /ssh/administrators_authorized_keys]
  inert:
    - program: [chmod, chown, chgrp, touch]
    - place: temporary
  condition: written and not inert
falsepositives:
  - Setting up access to a new server
level: high
examples:
  match:
    - echo 'ssh-ed25519 AAAA dev' >> ~/.ssh/authorized_keys
    - cat key.pub | ssh web-1 'cat >> .ssh/authorized_keys'
    - powershell: Add-Content C:\ProgramData\ssh\administrators_authorized_keys 'ssh-ed25519 AAAA'
  no_match:
    - cat ~/.ssh/authorized_keys
    - chmod 600 ~/.ssh/authorized_keys
---
title: Registered a key with a server or account
name: register-key
description: >-
  A public key was added to another machine or to an account, where it gives access until someone
  removes it.
tags: [agentspoor.persistence, attack.t1098]
logsource: {category: process_creation}
detection:
  registered:
    - program: [ssh-copy-id, ssh-import-id]
    - program: [gh, glab]
      operands|startswith: [ssh-key add, repo deploy-key add, deploy-key add]
    - {program: gcloud, operands|contains: os-login ssh-keys add}
  harmless:
    arguments: [--help, -h, -n]
  condition: registered and not harmless
falsepositives:
  - Setting up a new machine
level: medium
examples:
  match:
    - ssh-copy-id dev@web-1
    - gh ssh-key add key.pub
  no_match:
    - gh ssh-key list
