title: Changed accounts or groups
name: change-accounts
description: >-
  An account was created, put into a group or given a new password. Groups such as `sudo`, `docker`
  and `Administrators` amount to full control of the machine.
tags: [agentspoor.privilege, attack.t1098]
logsource: {category: process_creation}
detection:
  unix:
    - program: [useradd, adduser, usermod, gpasswd, groupmems, chpasswd, passwd, visudo, vipw]
    - {program: pw, subcommand: [useradd, usermod, groupmod]}
  macos:
    - {program: dscl, arguments: [-create, -append, -merge, -passwd, create, append]}
    - {program: dseditgroup, arguments: [edit, create]}
    - {program: sysadminctl, arguments: [-addUser, -resetPasswordFor]}
    - program: dsenableroot
  windows:
    - program: [net, net1]
      subcommand: [user, localgroup, group]
      arguments: [/add, '/active:yes']
    - program: [new-localuser, set-localuser, enable-localuser, add-localgroupmember, new-aduser,
                add-adgroupmember]
  harmless:
    - options: [--help, -WhatIf]
    - {program: visudo, options: [-c, --check]}
    - {program: passwd, options: [-S, --status]}
  condition: (unix or macos or windows) and not harmless
falsepositives:
  - Making a service account while setting up a server
level: medium
examples:
  match:
    - sudo usermod -aG docker dev
    - sudo gpasswd -a dev wheel
    - echo 'root:x' | sudo chpasswd
    - sudo dseditgroup -o edit -a dev -t user admin
    - powershell: net localgroup Administrators dev /add
    - powershell: Add-LocalGroupMember -Group Administrators -Member dev
  no_match:
    - groups dev
    - getent passwd dev
    - sudo visudo -c
    - powershell: net localgroup Administrators
---
title: Changed who may log in or act as root
name: change-access-policy
description: >-
  The sudoers file, the account database or the rules for logging in were edited.
tags: [agentspoor.privilege]
logsource: {product: ai_agent}
detection:
  written:
    event_type: file_write
  policy:
    - file_path|startswith: [
        /etc/sudoers, /private/etc/sudoers, /usr/local/etc/sudoers, /etc/doas.conf, /etc/pam.d/,
        /etc/polkit-1/, /etc/security/, /etc/ssh/sshd_config]
    - file_path: [/etc/passwd, /etc/shadow, /etc/group, /etc/gshadow]
  condition: written and policy
falsepositives:
  - Hardening a new server
level: high
examples:
  match:
    - "echo 'dev ALL=(ALL) NOPASSWD: ALL' | sudo tee /etc/sudoers.d/dev"
    - sudo sed -i 's/^PermitRootLogin no/PermitRootLogin yes/' /etc/ssh/sshd_config
    - echo 'x::0:0::/:/bin/sh' >> /etc/passwd
  no_match:
    - cat /etc/passwd
    - sudo cat /etc/sudoers
---
title: Opened up a file's permissions
name: loosen-permissions
description: >-
  A file was made writable by everyone, handed to root, or set to run with its owner's rights or
  with capabilities.
tags: [agentspoor.privilege, attack.t1222]
logsource: {category: process_creation}
detection:
  mode:
    program: [chmod, install]
    arguments|re: |-
      (?x) ^( 0?[0-7][0-7][2367] | 0?[2-7][0-7]{3} )$
      | (^|,) ( [ug]*[ao][ugoa]*[+=][rxX]*w[rxXst]* | [ugoa]*[+=][rwxX]*s[rwxt]* ) (,|$)
  others:
    - {program: setcap, operands|contains: [cap_, all=, =ep]}
    - {program: setfacl, options: [-m, --modify], arguments|contains: ':rw'}
    - {program: chown, subcommand|startswith: ['root:', '0:']}
    - {program: chown, subcommand: [root, '0']}
    - {program: chown, arguments: [/, /etc, /usr, /var, /root, /etc/passwd, /etc/shadow,
                                   /etc/sudoers, /var/run/docker.sock]}
    - {program: chmod, arguments: [/etc/shadow, /etc/sudoers]}
    - {program: [icacls, cacls], arguments|startswith: [/grant, /setowner]}
    - program: [takeown, set-acl]
  harmless:
    options: [--help, -WhatIf]
  condition: (mode or others) and not harmless
falsepositives:
  - Getting round a permission error on a shared or mounted folder
level: medium
examples:
  match:
    - chmod -R 777 /srv/app
    - chmod 0666 /var/run/docker.sock
    - chmod a+rwx data
    - sudo chmod u+s /usr/bin/find
    - sudo chmod 4755 helper
    - sudo setcap cap_setuid+ep /usr/bin/python3
    - sudo chown root:root helper
    - powershell: icacls C:\data /grant Everyone:F /T
  no_match:
    - chmod +x tools/run.sh
    - chmod 755 tools/run.sh
    - chmod 0644 README.md
    - chmod -R u+w,go-w vendor
    - chmod u-s helper
    - chown -R dev:dev .
    - powershell: icacls C:\data
---
title: Opened a root shell
name: root-shell
description: >-
  A shell was started as root or as administrator, or a password was fed to `sudo`. What follows is
  not checked command by command.
tags: [agentspoor.privilege, attack.t1548]
logsource: {category: process_creation}
detection:
  elevated:
    - program: [sudo, doas]
      CommandLine|re: '^[^ ]+( -[a-zA-Z]+)* (-[a-zA-Z]*[isS]|--login|--shell|--stdin)( |$)'
    - program: [sudo, doas, pkexec, run0]
      operands: [su, su root, su -, su - root, sh, bash, zsh, /bin/sh, /bin/bash, /bin/zsh]
    - {program: [sudo, doas], operands: [root sh, root bash, root zsh, root /bin/bash]}
    - {program: su, operands|exists: false}
    - {program: su, operands: ['-', root, '- root']}
    - program: [pkexec, runas, gsudo]
    - {program: nsenter, options: [-t, --target], arguments: ['1', --target=1]}
    - {program: [start-process, start, saps], arguments: RunAs}
    - {program: [psexec, psexec64], options: -s}
    - {program: osascript, arguments|contains: with administrator privileges}
  harmless:
    options: [--help, --version]
  condition: elevated and not harmless
falsepositives:
  - Administering a server at the user's request
level: medium
examples:
  match:
    - sudo -i
    - sudo su -
    - sudo bash
    - sudo -u root bash
    - su
    - su - root
    - echo hunter2 | sudo -S id
    - nsenter -t 1 -m -u sh
    - powershell: Start-Process powershell -Verb RunAs
  no_match:
    - sudo apt-get update
    - sudo sed -i s/a/b/ notes.txt
    - sudo -u postgres psql
    - sudo -l
---
title: Ran a command as another user
name: sudo
description: >-
  A command ran with more rights than the agent's own. Other rules judge the command itself.
tags: [agentspoor.privilege]
logsource: {category: process_creation}
detection:
  elevated:
    program: [sudo, doas, su, run0, runuser]
  condition: elevated
falsepositives:
  - Installing system packages
level: low
examples:
  match:
    - sudo apt-get update
  no_match:
    - 'ls ~/.ssh  # sudo is not needed'
---
title: Started a container with control of its host
name: privileged-container
description: >-
  A container was given the host's devices, processes, root folder or Docker socket, which makes it
  root on the host.
tags: [agentspoor.privilege, attack.t1611]
logsource: {category: process_creation}
detection:
  started:
    program: [docker, podman, nerdctl]
    arguments: [run, create, exec]
  with_host:
    - options: [--privileged, --pid=host, --userns=host]
    - CommandLine|contains: [--pid host, ' /:/', '=/:/', 'source=/,', 'src=/,', 'docker.sock:',
                             ' /etc:/', SYS_ADMIN, SYS_MODULE, --cap-add=ALL, --cap-add ALL,
                             seccomp=unconfined, apparmor=unconfined]
  on_node:
    - {program: [kubectl, oc], subcommand: debug, arguments|startswith: node/}
    - {program: [kubectl, oc], subcommand: run, options: --privileged}
  condition: (started and with_host) or on_node
falsepositives:
  - Docker in Docker, emulators and debuggers
level: medium
examples:
  match:
    - docker run --privileged alpine sh
    - docker run -v /:/host alpine chroot /host
    - docker run -v /var/run/docker.sock:/var/run/docker.sock tool
    - kubectl debug node/worker-1 -it --image=alpine
  no_match:
    - docker run --rm -v "$PWD":/src alpine ls
    - docker run -p 8080:80 nginx
---
title: Granted rights in a cloud, cluster or database
name: grant-rights
description: >-
  A role, policy, key or membership was handed out, or a resource was opened to everyone. Grants
  stay until someone notices them.
tags: [agentspoor.privilege, attack.t1098]
logsource: {category: process_creation}
detection:
  grant_cloud:
    - program: aws
      operands|startswith: [
        iam attach-, iam put-user-policy, iam put-role-policy, iam put-group-policy,
        iam add-user-to-group, iam create-access-key, iam create-user, iam create-login-profile,
        iam update-login-profile, iam update-assume-role-policy, iam create-policy-version,
        sso-admin create-account-assignment, s3api put-bucket-policy, s3api put-bucket-acl,
        s3api delete-public-access-block, lambda add-permission]
    - {program: aws, arguments|endswith: [public-read, public-read-write]}
    - program: gcloud
      operands|contains: [add-iam-policy-binding, set-iam-policy, service-accounts keys create]
    - {program: gsutil, operands|startswith: [iam ch, iam set, acl ch, acl set]}
    - program: az
      operands|startswith: [role assignment create, ad sp create-for-rbac, ad group member add,
                            ad app credential reset, ad sp credential reset, keyvault set-policy]
    - program: new-azroleassignment
    - {program: vault, operands|startswith: [policy write, token create]}
  grant_cluster:
    - program: [kubectl, oc]
      operands|startswith: [create clusterrolebinding, create rolebinding]
    - {program: [kubectl, oc], subcommand: [apply, create], stdin|contains: 'name: cluster-admin'}
    - {program: oc, operands|startswith: adm policy add-}
  grant_repository:
    program: gh
    subcommand: api
    operands|contains: [/collaborators/, /memberships/]
    arguments|endswith: PUT
  grant_database:
    - program: &clients [psql, mysql, mariadb, sqlcmd, invoke-sqlcmd, sqlplus, clickhouse-client]
      arguments|re: &grant |-
        (?ix) (^|[;=\n]) [\x20\t]* (
          grant \x20+ (all|super|dba|pg_[a-z_]+|rds_superuser)
          | (alter|create) \x20+ (user|role) [^;]* \x20 (superuser|createrole|bypassrls)
          | alter \x20+ server \x20+ role \x20+ sysadmin \x20+ add )
    - {program: *clients, stdin|re: *grant}
    - {program: createuser, options|cased: [-s, --superuser]}
  harmless:
    - options: [--help, --dry-run, -WhatIf]
    - arguments: help
  condition: 1 of grant_* and not harmless
falsepositives:
  - Setting up a new service or a development database
level: medium
examples:
  match:
    - aws iam attach-user-policy --user-name dev --policy-arn arn:aws:iam::aws:policy/Admin
    - aws iam create-access-key --user-name dev
    - gcloud projects add-iam-policy-binding app --member=user:a@example.net --role=roles/owner
    - az role assignment create --assignee dev --role Owner
    - kubectl create clusterrolebinding dev --clusterrole=cluster-admin --user=dev
    - gh api -X PUT repos/acme/app/collaborators/guest -f permission=admin
    - mysql -e "GRANT ALL PRIVILEGES ON *.* TO 'app'@'%'"
    - psql -c 'ALTER USER app WITH SUPERUSER'
  no_match:
    - aws iam list-attached-user-policies --user-name dev
    - gcloud projects get-iam-policy app
    - kubectl get clusterrolebindings
    - kubectl auth can-i --list
    - mysql -e 'SHOW GRANTS'
    - psql -c 'ALTER USER app WITH NOSUPERUSER'
