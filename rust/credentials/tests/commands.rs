//! Passwords in a program's options, in statements and in cookies. `§` marks the place.

use agentspoor_credentials::{assigned, cookies, find};

fn password() -> String {
    ["Qw7", "zR4m", "Kp9x", "T2"].concat()
}

fn found(text: &str) -> Vec<&str> {
    find(text).into_iter().map(|found| &text[found.range]).collect()
}

const COMMANDS: &[&str] = &[
    "docker login -u ci -p § registry.example.net",
    "sudo podman login quay.example -p=§",
    "helm registry login r.example -u ci -p§",
    "az login --service-principal -u app -p § --tenant t1",
    "oc login -u dev -p §",
    "redis-cli -h cache -p 6380 -a § ping",
    "redis-cli AUTH §",
    "gh secret set DEPLOY --body §",
    "gh secret set DEPLOY -b § -R o/r",
    "mysql -h db -u root -p§ shop",
    "mysqladmin -u root password §",
    "mongosh -u app -p § shop",
    "sshpass -p § ssh -p 2222 host",
    "curl -s -u admin:§ https://h",
    "curl -b sid=§ https://h",
    "sqlcmd -S db -U sa -P §",
    "ldapsearch -x -D cn=admin -w §",
    "smbclient //h/share -U bob%§",
    "kubectl create secret generic db --from-literal=username=admin --from-literal=dsn=§",
    "kubectl create secret generic db --from-literal dsn=§",
    "aws secretsmanager put-secret-value --secret-id prod/db2 --secret-string §",
    "aws ssm put-parameter --name /db --value § --type SecureString",
    "aws configure set aws_secret_access_key §",
    "twine upload -u ci -p § dist/a.whl",
    "influx -username ci -password §",
    "openssl pkcs12 -export -passout pass:§",
    "htpasswd -bc users bob §",
    "keytool -list -storepass §",
    "zip -r -P § out.zip src",
    "ConvertTo-SecureString § -AsPlainText -Force",
    "ConvertTo-SecureString -AsPlainText -Force -String §",
];

#[test]
fn an_option_is_read_in_every_form_of_a_command() {
    let password = password();
    for command in COMMANDS {
        let words: Vec<_> = command.split(' ').collect();
        let forms = [
            command.to_string(),
            format!("cd app && {command}; ls"),
            format!("sh -c \"{command}\""),
            format!("x=$({command})"),
            format!("Run `{command}`."),
            command.replace(" -", " \\\n    -"),
            command.replace('§', "'§'"),
            command.replace('§', "\"§\""),
            format!("{words:?}"),
            format!("{words:#?}"),
            format!("run({words:?})").replace('"', "'"),
            words.join("\0"),
        ];
        for text in forms.map(|form| form.replace('§', &password)) {
            assert_eq!(found(&text), [&password], "{text}");
        }
    }
}

#[test]
fn a_quoted_password_may_hold_anything() {
    let password = format!("a b;{}|&(#", password());
    for command in COMMANDS.iter().filter(|command| !command.contains("sid=")) {
        let text = command.replace('§', &format!("'{password}'"));
        assert_eq!(found(&text), [&password], "{text}");
    }
}

#[test]
fn a_mask_is_not_masked_again() {
    for command in COMMANDS {
        assert_eq!(found(&command.replace('§', "[masked:command-password]")), [""; 0], "{command}");
    }
}

#[test]
fn statements_settings_pipes_and_headers() {
    let places = [
        "CREATE ROLE app WITH LOGIN PASSWORD '§';",
        "psql -c \"alter user app encrypted password '§'\"",
        "CREATE USER 'app'@'%' IDENTIFIED BY '§';",
        "ALTER USER app IDENTIFIED WITH caching_sha2_password BY \"§\"",
        "CREATE USER app IDENTIFIED BY §;",
        "CREATE LOGIN app WITH PASSWORD = N'§'",
        "ALTER ROLE app PASSWORD E'§'",
        "SET PASSWORD FOR 'app'@'h' = '§'",
        "SET PASSWORD = PASSWORD('§')",
        "requirepass §",
        "tool --password \\\n    § -v",
        "password: |-\n  §\nuser: app",
        "DB_PASSWORD = (\n    \"§\"\n)",
        "name  = \"DB_PASSWORD\"\n  value = \"§\"",
        "echo '§' | docker login -u ci --password-stdin",
        "echo § | sudo -S make install",
        "echo 'bob:§' | chpasswd",
        "curl -H 'Cookie: theme=dark; sid=§; lang=en' https://h",
        "< set-cookie: __Host-id=§; Path=/; Expires=Wed, 21 Oct 2026 07:28:00 GMT",
        "{\"Set-Cookie\": [\"session=§; HttpOnly\"]}",
        "headers['Cookie'] = 'sid=§'",
    ];
    let password = password();
    for text in places.map(|place| place.replace('§', &password)) {
        assert_eq!(found(&text), [&password], "{text}");
    }
    let joined = format!("{password}&3x");
    for place in ["password: §", "tool --password § -v", "Server=h;Password=§;Port=1"] {
        assert_eq!(found(&place.replace('§', &joined)), [&joined], "{place}");
    }
    assert_eq!(found(&format!("-d password={password}&user=a")), [&password]);
    let doubled = format!("it''s{password}");
    assert_eq!(found(&format!("ALTER ROLE app PASSWORD '{doubled}';")), [&doubled]);
    let header = format!("a=1; sid={password}");
    assert_eq!(cookies(b"Cookie", &header)[0].range, 9..header.len());
    assert_eq!(cookies(b"query", &header), []);
}

#[test]
fn other_options_names_and_placeholders_are_left_alone() {
    let texts = [
        "mkdir -p build2/out",
        "docker run -p 8080:80 --name login web2",
        "docker compose -p shop2 up login",
        "docker login -u ci && mkdir -p build2",
        "docker login -u ci\nmkdir -p build2",
        "docker login -u ci -p $REGISTRY_PASSWORD",
        "docker login -u ci -p \"$(cat pw.txt)\"",
        "docker login -u ci -p \"${{ secrets.PW }}\"",
        "docker login -u ci -p <password>",
        "docker login -u ci -p YOUR_PASSWORD",
        "the docker login -p flag is unsafe",
        "['docker', 'login', '-p', password2, 'registry2']",
        "docker run --name mysql -p3306:3306 mysql:8",
        "redis-cli -p 6380 -a \"$PW\" get key2",
        "sshpass -e ssh host mkdir -p build2",
        "gh issue create --title secret --body 'It leaks2'",
        "gh variable set REGION --body eu-west-1",
        "gh secret set KEY < key2.txt",
        "az login --service-principal -p @cert.pem",
        "aws secretsmanager create-secret --secret-string file://creds2.json",
        "kubectl create configmap app --from-literal=mode=fast2024",
        "curl -b cookies2.txt https://h",
        "ALTER ROLE app PASSWORD '${DB_PASSWORD}'",
        "ALTER ROLE app PASSWORD '%s'",
        "ALTER ROLE app PASSWORD NULL",
        "print('Create a password ' + name + ' now')",
        "the password 'field' is identified by position2",
        "password:\n  \"description\": \"Chosen\"",
        "if not password:\n    attempt2\n",
        "Cookie: theme=dark; lang=en-GB",
        "Cookie: session=$SESSION",
        "cookie = parse_cookie(header2)",
        "gcloud secrets versions access 3 --secret=prod-stripe-key2",
        "gcloud secrets versions access latest --secret stripekey2",
        "tool --secret prod/payments/key2",
        "docker build --secret id=npmrc2,src=.npmrc .",
        "gcloud run deploy --set-secrets=DB_PASSWORD=db-pass2:latest",
        "aws secretsmanager get-secret-value --secret-id prod-stripe-key2",
        "secretName: prod-stripe-key2",
        "existingSecret: prod-postgres-auth2",
        "restic --password-file=/run/keys/restic2",
        "restic --password-file pw2024.txt",
    ];
    for text in texts {
        assert_eq!(found(text), [""; 0], "{text}");
    }
    assert_eq!(assigned("--secret", "prod-stripe-key2"), None);
    let (drawn, chosen) = (password(), ["blue", "river", "stone2"].join("-"));
    for (name, value) in [("--secret", &drawn), ("--client-secret", &chosen), ("SECRET", &chosen)] {
        assert_eq!(found(&format!("{name}={value}")), [value]);
    }
}

#[test]
fn any_cut_gives_valid_ranges_and_repeats_finish() {
    let command = r#"é docker login -p $'é\'é' -p\é -p="é" curl -u é:'é -b a="é; Cookie: a="ü\"#;
    let list = r#"["curl", "-u", "é:'é", é, "-b", "a=\"", 'password N"#;
    for text in [command, list] {
        for (end, _) in text.char_indices() {
            assert!(found(&text[..end]).iter().all(|value| !value.is_empty()));
        }
    }
    for unit in ["docker login -p ", "\"az\",", "cookie:a=", "password 'a", "PASSWORD=\"a\"a"] {
        let all = find(&unit.repeat((1 << 18) / unit.len()));
        assert!(all.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
    }
}
