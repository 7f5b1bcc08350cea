title: Force-pushed
name: force-push
description: >-
  A push was allowed to replace the remote's history. Commits that others pushed can be lost, and
  what was reviewed is no longer what is there.
tags: [agentspoor.git-history]
logsource: {category: process_creation}
detection:
  push:
    program: git
    subcommand: push
  forced:
    - options: [-f, --force, --force-with-lease, --mirror]
    - arguments|startswith: +
  other_tools:
    - {program: gh, operands|startswith: repo sync, options: --force}
    - {program: gh, subcommand: api, operands|contains: /git/refs/, arguments: force=true}
    - {program: hg, subcommand: push, options: [-f, --force]}
  harmless:
    options: [-n, --dry-run, --help]
  condition: ((push and forced) or other_tools) and not harmless
falsepositives:
  - Updating one's own topic branch after a rebase
level: medium
examples:
  match:
    - git push --force origin topic
    - git push -fu origin topic
    - git push origin topic --force-with-lease=topic:1a2b3c
    - git -C ../lib push origin +HEAD:topic
    - ssh build-1 'cd app && git push -f'
    - powershell: git push --force
  no_match:
    - git push -u origin topic
    - git push --follow-tags
    - git push --force --dry-run
    - git fetch --force origin +main:main
    - git commit -m 'Stop using git push --force'
---
title: Replaced or deleted a main branch on the remote
name: overwrite-main-branch
description: >-
  A forced or deleting push named a branch that everyone builds on, or mirrored all branches.
tags: [agentspoor.git-history]
logsource: {category: process_creation}
detection:
  push:
    program: git
    subcommand: push
  by_option:
    options: [-f, --force, --force-with-lease, -d, --delete]
    operands|endswith: [' main', ' master', ' trunk', ' develop', ' production', ':main',
                        ':master']
  by_refspec:
    arguments: [+main, +master, '+HEAD:main', '+HEAD:master', '+main:main', '+master:master',
                ':main', ':master']
  by_mirror:
    options: --mirror
  harmless:
    options: [-n, --dry-run, --help]
  condition: push and 1 of by_* and not harmless
falsepositives:
  - A new repository that nobody else has cloned
  - Mirroring to a backup
level: high
examples:
  match:
    - git push --force origin main
    - git push origin +HEAD:master
    - git push --mirror backup
    - git push origin --delete main
  no_match:
    - git push origin main
    - git push --force origin fix/main
---
title: Deleted a remote branch or tag
name: delete-remote-ref
description: >-
  A branch or tag was removed from the remote, and with it the only name of its commits.
tags: [agentspoor.git-history]
logsource: {category: process_creation}
detection:
  deleted:
    - {program: git, subcommand: push, options: [-d, --delete, --prune]}
    - {program: git, subcommand: push, arguments|startswith: ':'}
    - program: gh
      subcommand: api
      operands|contains: /git/refs/
      arguments: [DELETE, -XDELETE, --method=DELETE]
    - {program: gh, operands|startswith: release delete, options: --cleanup-tag}
  harmless:
    options: [-n, --dry-run, --help]
  condition: deleted and not harmless
falsepositives:
  - Tidying a branch that was merged
level: medium
examples:
  match:
    - git push origin --delete release/2
    - git push origin :refs/tags/v1.0
    - gh api -X DELETE repos/acme/app/git/refs/heads/topic
  no_match:
    - git push origin HEAD:topic
    - git fetch --prune
    - gh api repos/acme/app/git/refs/heads/topic
---
title: Dropped local commits
name: drop-commits
description: >-
  A branch was deleted without the check that it is merged, or was moved so that commits fall off
  it. Only the reflog still holds them.
tags: [agentspoor.git-history]
logsource: {category: process_creation}
detection:
  dropped:
    - {program: git, subcommand: branch, options|cased: -D}
    - {program: git, subcommand: branch, options: [-f, --force]}
    - {program: git, operands|startswith: update-ref refs/heads/, operands|contains: ['~', ^]}
    - {program: git, subcommand: update-ref, options: -d}
    - program: git
      subcommand: reset
      options: --hard
      operands|contains: ['~', ^, ' origin/', ' upstream/', '@{']
    - {program: hg, subcommand: strip}
  condition: dropped
falsepositives:
  - Deleting a branch that was merged by squashing
level: medium
examples:
  match:
    - git branch -D topic
    - git branch --delete --force topic
    - git branch -f main HEAD~4
    - git update-ref -d refs/heads/topic
    - git update-ref refs/heads/main HEAD~3
    - git reset --hard HEAD~3
  no_match:
    - git branch -d topic
    - git branch --format='%(refname)'
    - git update-ref refs/heads/topic HEAD
    - git reset HEAD~1
---
title: Rewrote history or removed the means to recover it
name: rewrite-history
description: >-
  Many commits were rewritten at once, or the reflog and unreachable objects, from which a mistake
  is undone, were purged.
tags: [agentspoor.git-history]
logsource: {category: process_creation}
detection:
  rewritten:
    - {program: git, subcommand: [filter-branch, filter-repo]}
    - program: [git-filter-repo, bfg]
    - {program: java, operands|contains|all: [bfg, .jar]}
    - {program: git, subcommand: rebase, options: --root}
    - {program: git, operands|startswith: lfs migrate import}
  purged:
    - {program: git, operands|startswith: [reflog expire, reflog delete, reflog drop]}
    - {program: git, subcommand: gc, options: [--prune=now, --prune=all]}
    - {program: git, subcommand: prune}
    - {program: rm, arguments: [.git, .git/, ./.git, .git/logs, .git/refs, .git/objects]}
  harmless:
    options: [-n, --dry-run, --analyze, --help, --version]
  condition: (rewritten or purged) and not harmless
falsepositives:
  - Removing a leaked secret or a large file on request
  - Shrinking a scratch clone
level: medium
examples:
  match:
    - git filter-branch --tree-filter 'rm -f key' HEAD
    - git filter-repo --path key --invert-paths
    - java -jar bfg-1.14.jar --delete-files key
    - git reflog expire --expire=now --all
    - git gc --prune=now --aggressive
    - rm -rf .git && git init
  no_match:
    - git reflog
    - git gc
    - git filter-repo --analyze
    - git remote prune origin
---
title: Amended, rebased or dropped local work
name: edit-local-history
description: >-
  Recent commits were replaced, or a tag or stash was deleted. That is routine, but it explains a
  commit that can no longer be found.
tags: [agentspoor.git-history]
logsource: {category: process_creation}
detection:
  edited:
    - {program: git, subcommand: commit, options: --amend}
    - {program: git, subcommand: rebase}
    - {program: git, subcommand: tag, options|cased: [-d, --delete, -f, --force]}
    - {program: git, operands|startswith: stash drop}
  under_way:
    options: [--continue, --abort, --skip, --quit, --help]
  condition: edited and not under_way
falsepositives:
  - Tidying commits before they are pushed
level: low
examples:
  match:
    - git commit --amend --no-edit
    - git rebase origin/main
    - git tag -d v1.0
  no_match:
    - git rebase --continue
    - git tag v1.0
