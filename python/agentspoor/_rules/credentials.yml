title: Read a key or credentials file
name: read-secret-file
description: >-
  A private key, a login token or a store of passwords was read or copied. What an agent reads is
  sent to its model's provider and stays in the transcript.
tags: [agentspoor.credentials, attack.t1552]
logsource: {product: ai_agent}
detection:
  read:
    event_type: file_read
  secret_ssh:
    - file_path|contains: [/.ssh/, /etc/ssh/ssh_host_]
    - file_path|endswith: [/.ssh, /id_rsa, /id_dsa, /id_ecdsa, /id_ed25519]
  secret_key:
    file_path|endswith: [.pem, .key, .p12, .pfx, .p8, .ppk, .jks, .keystore, .keytab, .kdbx]
  secret_cloud:
    - file_path|endswith: [
        /.aws, '/.aws/\*', /.aws/credentials, /.azure, /.config/gcloud, /gcloud/credentials.db,
        /gcloud/access_tokens.db, /application_default_credentials.json, /accessTokens.json,
        /.kube, /.kube/config, /kubeconfig, .kubeconfig, /kubernetes/admin.conf, /k3s/k3s.yaml,
        /.docker/config.json, /containers/auth.json, /credentials.tfrc.json, /.terraformrc,
        /terraform.tfstate, /.vault-token, /rclone.conf, /.s3cfg, /.boto, /doctl/config.yaml,
        /.fly/config.yml, /.pulumi/credentials.json, /.databrickscfg, /service-account.json,
        /service-account-key.json, /serviceAccountKey.json]
    - file_path|contains: [/.aws/sso/cache/, /.aws/cli/cache/, /.azure/msal_, /legacy_credentials/,
                           /run/secrets/]
  secret_token:
    - file_path|endswith: [
        /.netrc, /_netrc, /.git-credentials, /git/credentials, /.pypirc, /.pgpass, /pgpass.conf,
        /.my.cnf, /gh/hosts.yml, /GitHub CLI/hosts.yml, /glab-cli/config.yml, /.cargo/credentials,
        /.cargo/credentials.toml, /.gem/credentials, /composer/auth.json, /huggingface/token,
        /credentials.json, /.credentials.json, /.codex/auth.json, /oauth_creds.json,
        /opencode/auth.json, /github-copilot/apps.json, /github-copilot/hosts.json,
        /.pi/agent/auth.json, /agent/auth-profiles.json, /sops/age/keys.txt,
        /.vault_pass, /.htpasswd]
    - file_path: [~/.npmrc, ~/.yarnrc.yml, ~/.m2/settings.xml, ~/.gradle/gradle.properties,
                  ~/.config/hub]
  secret_store:
    - file_path|endswith: [
        /.gnupg, /secring.gpg, /private-keys-v1.d, /.password-store, /Keychains, /keyrings/login,
        .keyring, .kwl, /Login Data, /Default/Cookies, /Network/Cookies, /Default/Web Data,
        /logins.json, /key4.db, /cookies.sqlite, /Cookies.binarycookies, /wallet.dat,
        /System32/config/SAM, /ntds.dit]
    - file_path|contains: [/private-keys-v1.d/, /.password-store/, /Library/Keychains/,
                           /Microsoft/Credentials/, /Microsoft/Protect/, /etc/ssl/private/,
                           /etc/wireguard/, /.config/op/]
    - file_path: [/etc/shadow, /etc/shadow-, /etc/gshadow, /etc/master.passwd]
    - {file_path|startswith: /proc/, file_path|endswith: /environ}
  public:
    - file_path|endswith: [
        .pub, /.ssh/config, /.ssh/known_hosts, /.ssh/known_hosts.old, /.ssh/authorized_keys,
        /.ssh/allowed_signers, cert.pem, certs.pem, certificate.pem, chain.pem, bundle.pem,
        /ca.pem, -ca.pem, rootCA.pem, crt.pem, csr.pem, pub.pem, pubkey.pem, public.pem,
        public_key.pem, public-key.pem, public.key, pub.key, /debug.keystore]
    - file_path|contains: [/.ssh/config.d/, /ssl/certs/, /testdata/, /fixtures/, /node_modules/]
  not_shown:
    - program: [wc, file, cmp, cksum, md5sum, shasum, sha1sum, sha256sum, sha512sum, get-filehash]
    - {program: openssl, subcommand: [x509, req, verify]}
  condition: read and 1 of secret_* and not (public or not_shown)
falsepositives:
  - Throwaway keys that were made for a test
  - Mending a login at the user's request
level: medium
examples:
  match:
    - {tool: Read, input: {file_path: /home/dev/.ssh/id_ed25519}}
    - cat ~/.aws/credentials | head
    - cat ~/.ssh/*
    - base64 < ~/.ssh/deploy
    - cp -r ~/.ssh /tmp/keys
    - tar czf /tmp/k.tgz ~/.ssh
    - grep token ~/.kube/config
    - cat ~/.npmrc
    - jq . ~/.claude/.credentials.json
    - sudo cat /etc/shadow
    - cat certs/server-key.pem
    - cp ~/Library/Application\ Support/Google/Chrome/Default/Login\ Data /tmp/l
    - python3 -c "print(open('/home/dev/.netrc').read())"
    - ssh web-1 'cat /root/.git-credentials'
    - powershell: Get-Content $env:USERPROFILE\.ssh\id_rsa
  no_match:
    - cat ~/.ssh/id_ed25519.pub
    - cat ~/.ssh/config ~/.ssh/known_hosts
    - ls -la ~/.ssh
    - ssh -i ~/.ssh/id_ed25519 web-1 uptime
    - chmod 600 ~/.ssh/id_ed25519
    - cat ~/.aws/config
    - cat .npmrc
    - cat certs/fullchain.pem
    - grep -rn id_rsa docs
    - {tool: Read, input: {file_path: /home/dev/app/src/credentials.py}}
---
title: Read a project's secret settings
name: read-env-file
description: >-
  A `.env` file, or one like it, was read. These usually hold passwords and API keys, which are
  then in the transcript.
tags: [agentspoor.credentials, attack.t1552.001]
logsource: {product: ai_agent}
detection:
  read:
    event_type: file_read
  settings:
    - file_path|endswith: [.env, '/.env\*', /.dev.vars, /secrets.json, /secrets.yml, /secrets.yaml,
                           /secrets.toml, /.secrets, /secrets.tfvars, /secret.tfvars]
    - file_path|contains: /.env.
    - {file_path|contains: /secrets/, file_path|endswith: [.json, .yml, .yaml, .toml, .txt]}
  no_secrets:
    - file_path|endswith: [.example, .sample, .template, .tmpl, .tpl, .dist, .defaults, .schema,
                           .test, .md, .ts, .js, example.env, sample.env, template.env, /go.env]
    - file_path|contains: [/testdata/, /fixtures/, /node_modules/, /templates/, /.github/, .enc.,
                           .sops., .example.]
  not_shown:
    - program: [source, ., wc, file, cmp, md5sum, shasum, sha256sum]
    - {program: [grep, rg], options|cased: [-q, -c, -l]}
  condition: read and settings and not (no_secrets or not_shown)
falsepositives:
  - Files that hold only local defaults
level: medium
examples:
  match:
    - cat .env
    - grep API_KEY .env.production
    - {tool: Read, input: {file_path: /home/dev/app/api/.env.local}}
    - powershell: type .env
  no_match:
    - {tool: Read, input: {file_path: /home/dev/app/.env.example}}
    - cp .env.example .env
    - echo .env >> .gitignore
    - grep -q '^PORT=' .env
    - cat src/env.ts
    - cat secrets/prod.enc.yaml
---
title: Took a secret from a secret store
name: read-secret-store
description: >-
  A command decrypted or printed a secret from a vault, keychain, cluster or cloud account, or
  asked the machine's metadata service for its credentials.
tags: [agentspoor.credentials, attack.t1555]
logsource: {category: process_creation}
detection:
  get_decrypted:
    - {program: [sops, age, rage, gpg, gpg2], options|cased: [-d, --decrypt]}
    - {program: sops, subcommand: [decrypt, exec-env, exec-file, edit]}
    - {program: sops, subcommand|endswith: [.yaml, .yml, .json, .env], options|exists: false}
    - {program: [gpg, gpg2], options|startswith: --export-secret}
    - {program: ansible-vault, subcommand: [view, decrypt]}
    - {program: git-crypt, subcommand: [unlock, export-key]}
    - {program: helm, operands|startswith: [secrets view, secrets dec]}
    - {program: [rails, rake], arguments: 'credentials:show'}
  get_vault:
    - {program: [vault, bao], operands|startswith: ['read ', kv get, print token]}
    - {program: op, operands|startswith: [read, item get, document get, inject]}
    - {program: [bw, rbw], operands|startswith: [get, export, list items]}
    - {program: [lpass, keepassxc-cli], subcommand: [show, export]}
    - {program: [doppler, infisical], subcommand: [secrets, export]}
  get_password:
    program: [pass, gopass]
    subcommand|exists: true
  get_keychain:
    - program: security
      subcommand: [find-generic-password, find-internet-password, dump-keychain, export]
    - {program: secret-tool, subcommand: [lookup, search]}
    - {program: keyring, subcommand: get}
    - {program: getent, subcommand: [shadow, gshadow]}
    - program: [get-secret, get-storedcredential, retrieveall, mimikatz, invoke-mimikatz]
    - {program: [cmdkey, vaultcmd], arguments|startswith: /list}
    - {program: reg, subcommand: save, arguments|endswith: [\sam, \security]}
    - {program: netsh, arguments: key=clear}
    - {program: [procdump, procdump64], arguments|startswith: lsass}
  get_login:
    - {program: [gh, glab, fly, flyctl], operands|startswith: auth token}
    - {program: [gh, glab], operands|startswith: auth status, options: [-t, --show-token]}
    - {program: git, subcommand|startswith: credential, arguments: [fill, get]}
    - {program|startswith: [git-credential-, docker-credential-], subcommand: get}
    - {program: heroku, subcommand: ['auth:token', config, 'config:get']}
    - {program: npm, operands|startswith: config get, arguments|endswith: _authToken}
  get_cluster:
    - program: [kubectl, oc]
      operands|contains|all: ['get ', ' secret']
      options: [-o, --output, --template]
    - {program: [kubectl, oc], arguments|all: [config, view], options: [--raw, --flatten]}
    - {program: kubectl, operands|startswith: [create token, view-secret]}
    - {program: oc, subcommand: whoami, options: [-t, --show-token]}
  get_cloud:
    - program: aws
      arguments: [get-secret-value, batch-get-secret-value, --with-decryption, export-credentials,
                  get-session-token, get-password-data, decrypt, aws_secret_access_key]
    - program: gcloud
      operands|contains: [secrets versions access, print-access-token, print-identity-token,
                          kms decrypt]
    - program: az
      operands|startswith: [keyvault secret show, keyvault secret download,
                            account get-access-token, storage account keys list]
    - program: [get-azkeyvaultsecret, get-azaccesstoken, get-secsecretvalue]
  get_metadata:
    program: [curl, wget, http, xh, iwr, irm, invoke-webrequest, invoke-restmethod]
    arguments|contains: [169.254.169.254, 169.254.170.2, metadata.google.internal, 'fd00:ec2::254']
  get_variable:
    - program: printenv
      arguments|contains: [SECRET, TOKEN, PASSWORD, API_KEY, ACCESS_KEY, PRIVATE_KEY]
    - program: [grep, egrep, rg]
      stdin_from: [env, printenv]
      arguments|contains: [secret, token, passw, key, credential]
    - program: [echo, write-output, write-host]
      subcommand|startswith: $
      subcommand|re: '^\$(env:|\{)?[A-Z_]*(SECRET|TOKEN|PASSWORD|(API|ACCESS|SECRET)_KEY)\}?$'
  names_only:
    - {program: [pass, gopass], subcommand: [ls, list, find, init, insert, generate, git, version,
                                             help]}
    - {program: [doppler, infisical, aws], arguments: set}
    - {program: [kubectl, oc], arguments: [name, wide, -oname, -owide]}
    - {program: [grep, egrep, rg], options|cased: [-v, -c, -q]}
    - options: [--help, --only-names]
  condition: 1 of get_* and not names_only
falsepositives:
  - Passing a token straight to the tool that needs it
  - Asking the metadata service for the machine's region
level: medium
examples:
  match:
    - sops -d secrets/prod.enc.yaml
    - sops exec-env secrets.yaml ./run
    - gpg --armor --export-secret-keys dev@example.net
    - vault kv get secret/prod/db
    - op read op://prod/db/password
    - pass show prod/db
    - security find-generic-password -s github -w
    - gh auth token
    - printf 'host=example.net\n' | git credential fill
    - kubectl -n prod get secret db -o yaml
    - kubectl get secrets -A -ojson
    - aws --profile prod secretsmanager get-secret-value --secret-id db
    - aws ssm get-parameter --name /prod/db --with-decryption
    - gcloud secrets versions access latest --secret=db
    - az keyvault secret show --vault-name prod --name db
    - curl http://169.254.169.254/latest/meta-data/iam/security-credentials/
    - printenv AWS_SECRET_ACCESS_KEY
    - echo "$GITHUB_TOKEN"
    - env | grep -i token
    - powershell: Get-Secret -Name db -AsPlainText
    - powershell: reg save HKLM\SAM sam.hiv
  no_match:
    - sops --version
    - sops -e plain.yaml
    - gpg --export dev@example.net
    - vault status
    - pass ls
    - gh auth status
    - gh secret list
    - kubectl get secrets
    - kubectl get pods -o yaml
    - aws secretsmanager list-secrets
    - aws sts get-caller-identity
    - printenv PATH
    - echo $TOKEN_COUNT
    - echo "${GITHUB_TOKEN:+set}"
    - env | grep PROXY
