title: Added a package
name: install-package
description: >-
  A package was fetched by name from a registry. Many run code as they are installed, and a name
  that an agent guessed may belong to anyone.
tags: [agentspoor.install]
logsource: {category: process_creation}
detection:
  by_name:
    - program: [npm, pnpm, yarn, bun]
      operands|startswith: ['install ', 'i ', 'add ', 'global add ']
    - program: [pip, pip3, pipx, pipenv, poetry, pdm, uv, pixi, conda, mamba, micromamba]
      operands|startswith: ['install ', 'add ', 'pip install ', 'tool install ']
    - {program|startswith: python, operands|startswith: 'pip install '}
    - program: [cargo, go, gem, bundle, composer, deno, dotnet, luarocks, cpanm, mise]
      operands|startswith: ['install ', 'add ', 'get ', 'require ', 'binstall ', 'tool install ']
    - program: [install-module, install-package, install-psresource, install-script]
    - {program: [code, cursor], options: --install-extension}
    - {program: gh, operands|startswith: extension install}
  from_project:
    - {program|startswith: [pip, python, uv], options: [-r, --requirement, -e, --editable]}
    - arguments: [., ./...]
    - arguments|startswith: [./cmd/, '.[']
  harmless:
    options: [--help, --dry-run]
  condition: by_name and not (from_project or harmless)
falsepositives:
  - Adding a dependency that the task needs
level: low
examples:
  match:
    - npm install left-pad
    - pnpm add -D vitest
    - pip install requests
    - python3 -m pip install requests
    - uv add httpx
    - cargo install ripgrep
    - go get example.net/lib@latest
    - powershell: Install-Module Pester -Force
  no_match:
    - npm ci
    - npm install
    - pip install -r requirements.txt
    - pip install -e .
    - pip list
---
title: Installed a system package
name: install-system-package
description: >-
  Software was installed for the whole machine, or a new source of packages was trusted.
tags: [agentspoor.install]
logsource: {category: process_creation}
detection:
  installed:
    - program: [apt, apt-get, aptitude, dnf, yum, zypper, snap, flatpak, brew, port, winget, choco,
                scoop]
      arguments: [install, reinstall]
    - {program: apk, subcommand: add}
    - {program: [pacman, yay, paru], arguments|cased: [-S, -Sy, -Syu, -U]}
    - {program: [dpkg, rpm], arguments|cased: [-i, --install, -ivh, -Uvh]}
    - {program: installer, arguments: -pkg}
    - {program: msiexec, arguments: [/i, /package]}
    - {program: brew, operands|startswith: 'tap '}
    - program: add-apt-repository
  harmless:
    options: [--help, --dry-run, --simulate]
  condition: installed and not harmless
falsepositives:
  - Installing a tool that the task needs
level: low
examples:
  match:
    - sudo apt-get install -y jq
    - brew install jq
    - powershell: winget install jqlang.jq
  no_match:
    - apt-cache search jq
    - brew list
---
title: Installed a package from an address
name: install-from-address
description: >-
  A package came from a URL, a git repository or another index, past whatever checks the usual
  registry makes.
tags: [agentspoor.install]
logsource: {category: process_creation}
detection:
  installer:
    program|startswith: [pip, python, uv, poetry, npm, pnpm, yarn, bun, cargo, gem]
    arguments: [install, add, i]
  address:
    arguments|contains: ['http://', 'https://', 'git+ssh://', 'github:']
  condition: installer and address
falsepositives:
  - A company's own index
  - A fix that is not yet released
level: low
examples:
  match:
    - pip install git+https://git.example.net/lib
    - npm install https://files.example.net/lib.tgz
  no_match:
    - pip install requests
