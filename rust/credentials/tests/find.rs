//! Secrets are built at run time, so that this file holds nothing shaped like one.

use agentspoor_credentials::{assigned, find};

const ALNUM: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const HEX: &str = "0123456789abcdef";

fn draw(alphabet: &str, length: usize) -> String {
    let mut state = length as u64;
    let pick = |_| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        char::from(alphabet.as_bytes()[(state >> 33) as usize % alphabet.len()])
    };
    (0..length).map(pick).collect()
}

fn token(prefix: &str, length: usize) -> String {
    format!("{prefix}{}", draw(ALNUM, length))
}

fn uuid() -> String {
    [8, 4, 4, 4, 12].map(|length| draw(HEX, length)).join("-")
}

fn weak() -> String {
    "hunter2".repeat(2)
}

fn found(text: &str) -> Vec<(&'static str, &str)> {
    find(text).into_iter().map(|found| (found.kind, &text[found.range])).collect()
}

/// The inside of the JSON string that holds `text`.
fn escaped(text: &str) -> String {
    let json = serde_json::to_string(text).unwrap();
    json[1..json.len() - 1].into()
}

fn pem_line(edge: &str) -> String {
    format!("-----{edge} RSA PRIVATE {}-----", "KEY")
}

#[test]
fn vendor_tokens_are_found_among_any_punctuation() {
    let tokens = [
        ("github-pat", token("ghp_", 36)),
        ("github-token", token("ghp_", 44)),
        ("github-fine-grained-pat", token("github_pat_", 82)),
        ("gitlab-pat", token("glpat-", 26)),
        ("anthropic-api-key", token("sk-ant-api03-", 93) + "AA"),
        ("anthropic-api-key", token("sk-ant-oat01-", 40)),
        ("openai-api-key", token("sk-proj-", 48)),
        ("sk-api-key", token("sk-", 48)),
        (
            "aws-amazon-bedrock-api-key-short-lived",
            token(&["bedrock-api-key-", "YmVk"].concat(), 400),
        ),
        ("aws-access-token", "AKIA".to_owned() + &draw("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16)),
        ("gcp-api-key", token("AIza", 35)),
        ("stripe-access-token", token("sk_live_", 24)),
        ("npm-access-token", token("npm_", 36)),
        ("huggingface-access-token", token("hf_", 34)),
        ("slack-bot-token", format!("xoxb-{0}-{0}-{1}", draw("0123456789", 12), draw(ALNUM, 24))),
        ("jwt", [token("eyJ", 30), token("eyJ", 60), token("", 43)].join(".")),
    ];
    let places = [
        "@",
        "(@)",
        "a, @, b",
        "?t=@&u=1",
        "\"@\"",
        "`@`",
        "It is @. Next",
        "é@é",
        "[@]",
        "<b>@</b>",
        r"one\n@\ntwo",
        r#"\"@\""#,
        r"\\t@\\n",
        "x%3D@%26",
        "\x1b[32m@\x1b[0m",
        "API_KEY=@",
        "Authorization: Bearer @",
        "https://host/v1/@?page=2",
    ];
    for (kind, token) in &tokens {
        for place in places {
            let text = place.replace('@', token);
            assert_eq!(found(&text), [(*kind, token.as_str())], "{text}");
        }
    }
}

#[test]
fn secrets_known_by_their_place_survive_escaping() {
    let (weak, random) = (weak(), token("", 32));
    let short = ["s3", "cret", "pw"].concat();
    let symbols = ["p@ss", "W0rd!#%"].concat();
    let plain = ["correct", "horse"].concat();
    let cases = [
        ("assigned-secret", "DB_PASSWORD=§", &weak),
        ("assigned-secret", "A=1\nDB_PASSWORD=§\nB=2", &symbols),
        ("assigned-secret", "export PGPASSWORD='§'; psql", &symbols),
        ("assigned-secret", "DB_PASS=\"§\"", &plain),
        ("assigned-secret", "POSTGRES_PASSWORD: §\n", &plain),
        ("assigned-secret", "  password: §\n  user: u", &weak),
        ("assigned-secret", "{\"password\": \"§\", \"a\": 1}", &plain),
        ("assigned-secret", "connect(user='u', password='§')", &short),
        ("assigned-secret", "env[\"API_TOKEN\"] = \"§\"", &random),
        ("assigned-secret", "const clientSecret = '§';", &random),
        ("assigned-secret", "tool --password=§ -v", &plain),
        ("assigned-secret", "tool --token § -v", &random),
        ("assigned-secret", "Server=h;Uid=u;Pwd=§;", &short),
        ("assigned-secret", "https://h/p?access_token=§&x=1", &random),
        ("assigned-secret", "X-Api-Key: §", &random),
        ("assigned-secret", "SECRET_KEY_BASE=§", &draw(HEX, 128)),
        ("assigned-secret", "API_KEY=§", &uuid()),
        ("assigned-secret", "AWS_SESSION_TOKEN=§&&run", &token("", 1200)),
        ("assigned-secret", "db.password=§", &["p@ss", "word"].concat()),
        ("assigned-secret", "DB_PASSWORD=§", &["my", "dog", "rex1"].join(".")),
        ("assigned-secret", "AUTH_TOKEN=§", &draw(HEX, 40)),
        ("assigned-secret", "JWT_SECRET=§ npm start", &(token("", 42) + "==")),
        ("assigned-secret", "password = \"§", &weak),
        ("assigned-secret", "<password>§</password>", &weak),
        ("assigned-secret", "api_key: str = \"§\"", &random),
        ("assigned-secret", "def f(password: Optional[str]='§'):", &weak),
        ("assigned-secret", "const API_TOKEN: &'static str = \"§\";", &random),
        ("assigned-secret", "- name: DB_PASSWORD\n  value: §\n- name: B", &plain),
        ("assigned-secret", "  8→  - name: \"API_KEY\"\r\n  9→    value: \"§\"", &random),
        ("assigned-secret", "[{\"name\": \"API_TOKEN\", \"value\": \"§\"}]", &random),
        ("assigned-secret", "FROM a\nENV API_TOKEN §\nRUN b", &random),
        ("assigned-secret", "ENV DB_PASSWORD \"§\"", &plain),
        ("assigned-secret", "[\"mysql\",\"--password\",\"§\"]", &weak),
        ("assigned-secret", "run(['tool', '--db-password', '§', '-v'])", &plain),
        ("assigned-secret", "[\n  \"--api-key\",\n  \"§\"\n]", &random),
        ("netrc-password", "machine h login u password §", &weak),
        ("netrc-password", "default login u password §\n", &weak),
        ("netrc-password", "a\nmachine api.h.org\n\tlogin u@h.org\n\tpassword §\n", &plain),
        ("netrc-password", "  1→machine h.org\n  2→  login u\n  3→  password §", &symbols),
        ("url-password", "postgres://app:§@db.internal/app", &["Xk3", &weak].join("/")),
        ("url-password", "postgres://app:§@db.internal/a@b", &["Summer", "2024"].join("#")),
        ("url-password", "amqp://a.b:§@h", &format!("/{random}/+?=")),
        ("url-password", "https://u:§@h/pkg/@scope/a@1", &weak),
        ("generic-api-key", "\"MAPS_KEY\": \"§\"", &random),
        ("url-password", "postgres://u:§@h", &short),
        ("url-password", "redis://:§@10.0.0.1:6379/0", &weak),
        ("url-password", "amqp://u:§@h/v", &["p@ss", "w0rd"].concat()),
        ("authorization-header", "curl -H \"Authorization: Bearer §\" https://h", &random),
        ("authorization-header", "{\"Authorization\": \"Basic §\"}", &(token("", 22) + "==")),
        ("bearer-token", "use Bearer § for this", &random),
        ("command-password", "mysql -u root -p§ shop", &weak),
        ("command-password", "sshpass -p '§' ssh h", &weak),
        ("curl-auth-user", "cd app\ncurl -u admin:§ https://h", &weak),
        ("curl-auth-user", "curl -s --user 'admin:§' https://h", &format!("{weak}; {weak}")),
        ("curl-auth-user", "curl https://h -u \"me@h.org:§\"", &symbols),
        ("curl-auth-user", "curl -u $USER:'§' https://h", &symbols),
        ("curl-auth-user", "curl -uadmin:§", &symbols),
        ("curl-auth-user", "curl -u §: https://h", &random),
        ("url-password", "git clone https://§@github.com/x/y", &draw(HEX, 40)),
        ("assigned-secret", "Server=h;User Id=u;Password=§;", &plain),
        ("assigned-secret", "jdbc:mysql://h/db?user=a&password=§&ssl=true", &plain),
        ("assigned-secret", "DB_PASSWORD='§'", &["$Xk9mQ", "2vL7pR4z"].concat()),
        ("assigned-secret", "DB_PASSWORD=§\nA=1", &["blue", "river", "stone"].join(".")),
        ("assigned-secret", "DB_PASSWORD=§\nA=1", &["Xk9", "mQ2vL7pR4z"].join(";")),
        ("assigned-secret", "DB_PASSWORD=§;python3 run.py", &weak),
        ("assigned-secret", "PWD=§;UID=u2x3", &weak),
        (
            "aws-secret-access-key",
            "aws_secret_access_key = §\n",
            &(token("", 30) + "/" + &token("", 9)),
        ),
        ("aws-secret-access-key", "\"SecretAccessKey\": \"§\",", &token("", 40)),
        ("datadog-access-token", "{\"datadog\": \"§\"}", &draw(HEX, 40)),
    ];
    for (kind, place, secret) in cases {
        let text = place.replace('§', secret);
        for text in [escaped(&escaped(&text)), escaped(&text), text] {
            assert_eq!(found(&text), [(kind, secret.as_str())], "{text}");
        }
    }
}

#[test]
fn a_private_key_is_found_whole_or_cut() {
    let body = (60..66).map(|length| token("", length)).collect::<Vec<_>>().join("\n");
    let (begin, end) = (pem_line("BEGIN"), pem_line("END"));
    let keys = [
        format!("{begin}\n{body}\n{end}"),
        format!("{begin}\n{body}"),
        format!("{body}\nAb==\n{end}"),
    ];
    for key in keys {
        for key in [escaped(&key), key.replace('\n', "\n     7→"), key.replace('\n', "\n+"), key]
        {
            assert_eq!(found(&format!("key: {key}\n[cut]")), [("private-key", key.as_str())]);
        }
    }
    let code = format!(
        "if line == '{begin}':\n    inside = True\n    lines = []\n    count += 1\nelif line == '{end}':"
    );
    assert_eq!(found(&code), []);
}

#[test]
fn a_cut_key_is_found_in_the_output_of_grep() {
    let body: Vec<_> = (60..66).map(|length| token("", length)).collect();
    let (begin, end) = (pem_line("BEGIN"), pem_line("END"));
    let body = body.join("\n");
    let keys = [
        format!("{begin}\n{body}"),
        format!("{begin}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n{body}"),
        format!("{body}\nAb==\n{end}"),
    ];
    for prefix in ["k.pem:12:", "./a-b/id_rsa-3-", "id_rsa:", "/srv/application/settings/k.pem:7:"]
    {
        for key in keys.iter().map(|key| key.replace('\n', &format!("\n{prefix}"))) {
            for key in [escaped(&key), key] {
                assert_eq!(found(&format!("{prefix}{key}\n[cut]")), [("private-key", &*key)]);
            }
        }
    }
    assert_eq!(found(&format!("a.pem:1:{begin}\nb.pem:1:{begin}\nc.py:9:header = 1")), []);
}

#[test]
fn colour_codes_hide_nothing() {
    let (weak, github) = (weak(), token("ghp_", 36));
    let cases = [
        ("assigned-secret", "^[34;1m\"password\"^[0m^[1;39m: ^[0m^[0;32m\"§\"^[0m", &weak),
        ("assigned-secret", "é ^[01;31m^[KDB_PASSWORD^[m^[K=§\n", &weak),
        ("assigned-secret", "DB_^[01;31m^[KPASS^[m^[KWORD=^[1m§^[0m", &weak),
        ("url-password", "^[35mpostgres^[0m://u:^[1m§^[0m@h", &weak),
        ("github-pat", "word^[32m§^[0mword", &github),
        ("github-pat", "a ^[01;31m^[K§", &github.replace('_', "_^[m^[K")),
    ];
    for (kind, place, secret) in cases {
        let (text, secret) = (place.replace('§', secret), secret.as_str());
        for escape in ["\x1b", r"\u001b", r"\\u001b", r"\x1b"] {
            let (text, secret) = (text.replace('^', escape), secret.replace('^', escape));
            assert_eq!(found(&text), [(kind, secret.as_str())], "{text:?}");
        }
    }
    assert_eq!(found("\x1b[32mPASS\x1b[0m: TestRoute2 \x1b[1mpassword\x1b[0m: string"), []);
}

#[test]
fn ordinary_text_is_left_alone() {
    let texts = [
        "",
        "key",
        "token = get_token()",
        "password: string",
        "password: Uint8Array;",
        "password = os.environ['DB_PASSWORD']",
        "const token = process.env.GITHUB_TOKEN;",
        "secret = base64.b64decode(raw)",
        "password=password",
        "token: Option<String>,",
        "password = password2",
        "api_key=self.settings.api_key_v2",
        "token = tokens[i1]",
        "DB_PASSWORD=${DB_PASSWORD}",
        "DB_PASSWORD=$OTHER",
        "DB_PASSWORD=$(cat /run/pw)",
        "DB_PASSWORD=${A:-$B}",
        "${DB_PASSWORD:?must-be-set}",
        "API_KEY=<your-key>",
        "API_KEY=your_api_key_here",
        "API_KEY=sk-ant-...",
        "TOKEN=xxxxxxxxxxxx",
        "PASSWORD=********",
        "TOKEN: ${{ secrets.GITHUB_TOKEN }}",
        "DB_PASSWORD=\nDB_HOST=localhost1",
        "DB_PASSWORD=\"\"",
        "ACCESS_TOKEN = \"access_token\"",
        "PASSWORD_FILE=/run/secrets/db1",
        "PWD=/srv/app1",
        "GOOGLE_APPLICATION_CREDENTIALS=/etc/sa-1.json",
        "input_tokens: 123456789",
        "MAX_TOKEN=100000000",
        "\"password\": \"Enter a password\"",
        "Password: required.",
        "--- PASS: TestRoute2 (0.01s)",
        "postgres://user:password@host",
        "postgres://u:${PW}@h",
        "https://host:8080/a@b",
        "https://host:8080/path/@scope",
        "https://host:port/v1/a@b",
        "http://localhost:${PORT}/v1/users/a1@b.org",
        "http://localhost:{p}/v1/a@b",
        "http://localhost:3000?email=a1@b.org",
        "http://localhost:5173/#/u/aB3dE5fG7hJ9@b",
        "git+ssh://git@host.org:owner/repo2@main",
        "file://C:/Users/dev1/a@b",
        "api_key: str = \"\"",
        "api_key: str = os.environ[\"API_KEY\"]",
        "password: str = other_value1",
        "const ACCESS_TOKEN: &str = \"access_token\";",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: shop1-db",
        "- name: DB_PASSWORD\n  value: {{ .Values.password }}",
        "- name: DB_PASSWORD\n- value: \n",
        "f(token, value: sample1234)",
        "ENV API_TOKEN $API_TOKEN",
        "ENV NODE_VERSION 20.11.1-alpine3",
        "Set it with ENV DB_PASSWORD instead.",
        "a machine with login and password fields",
        "the default login and password combination",
        "machine h.org login u password $TOKEN",
        "machine h.org login USER_NAME password API_KEY",
        "['--password', '--oauth2']",
        "[\"--password\", password2]",
        "[\"psql\", \"--no-password\", \"inventory\"]",
        "option('--password', 'The password to use')",
        "option(\"--token\", \"api_token\")",
        "git@host:owner/repo.git",
        "curl -u user:pass https://h",
        "curl -u \"$USER:$PASSWORD\" https://h",
        "curl -u <user>:<password> https://h",
        "curl -u ${API_USER}:${API_PASSWORD} https://h",
        "DB_PASSWORD: process.env.DB_PASSWORD",
        "PASSWORD=settings.database.login",
        "a=1;password=e.target;b=2",
        "Authorization: Bearer $TOKEN",
        "Authorization: Bearer YOUR_TOKEN",
        "Bearer authentication/authorization",
        "tool --password --verbose",
        "mysql -u root -p shop",
        "sk-learn-compatible-estimators-and-more",
        "credentials: 'same-origin'",
        "isinstance(key, Ed448PrivateKey)",
        "s3_key_prefix=s3_key_prefix",
        "const USER_PASSWORD: CRED_TYPE2 = 6u32;",
        "const ROOT: HKEY = -2147483648i32;",
        "arn:aws:secretsmanager:us-west-2:123456789012:secret:Shop1-a1b2c3",
        "line = \"DB_PASSWORD=\" + entered + \";\"",
        "grep 'DB_PASSWORD=' .env | cut -d'=' -f2",
        "Authorization: AWS4-HMAC-SHA256 and so on",
    ];
    for text in texts {
        assert_eq!(found(text), [], "{text}");
        assert_eq!(found(&escaped(text)), [], "{text}");
    }
}

#[test]
fn ids_hashes_and_blobs_are_left_alone() {
    let texts = [
        format!("\"key\": \"{}\"", uuid()),
        format!("key={}", token("toolu_01", 22)),
        format!("key: {}", draw(HEX, 40)),
        format!("github.com/sourcegraph/log {}", draw(HEX, 40)),
        format!("api_request_id: {}", token("", 24)),
        format!("next_page_token = \"{}\"", token("", 40)),
        format!("\"signature\": \"{}\"", token("Eq", 600)),
        format!("{}/{}+{}", token("", 90), token("EAAA", 40), token("", 90)),
        format!("{}-{}_{}", token("gAAAAA", 90), token("ghp_", 36), token("", 90)),
        draw(&format!("{ALNUM}+/"), 4 << 20),
        draw(&format!("{ALNUM}-_"), 4 << 20),
    ];
    for text in texts {
        assert_eq!(found(&text), [], "{text:.200}");
    }
}

#[test]
fn entropy_allowlists_stopwords_and_keywords_apply() {
    let airtable = token("pat", 14) + "." + &draw(HEX, 64);
    assert_eq!(found(&format!("airtable {airtable}")).len(), 1);
    let excused = [
        airtable,
        format!("ghp_{}", "ab".repeat(18)),
        format!("AKIA{}EXAMPLE", "QWERTYUIO"),
        format!("MAPS_KEY={}", token("about", 24)),
        format!("RUN --mount=type=secret,id=a MAPS_KEY={}", token("", 32)),
    ];
    for text in excused {
        assert_eq!(found(&text), [], "{text}");
    }
}

#[test]
fn matches_come_in_order() {
    let (github, npm, weak) = (token("ghp_", 36), token("npm_", 36), weak());
    let text = format!("{npm},{npm} PASSWORD={weak} https://x:{github}@h");
    let values: Vec<_> = found(&text).into_iter().map(|(_, value)| value).collect();
    assert_eq!(values, [&npm, &npm, &weak, &github]);
}

#[test]
fn a_member_is_judged_by_its_key() {
    let (weak, random, github) = (weak(), token("", 32), token("ghp_", 36));
    let bearer = format!("Bearer {random}");
    let (mixed, phrase) = (format!("{github} {weak}"), ["correct", "horse"].join(" "));
    let cases = [
        ("password", weak.as_str(), Some(("assigned-secret", weak.as_str()))),
        ("DB_PASSWORD", &weak, Some(("assigned-secret", &weak))),
        ("apiKey", &random, Some(("assigned-secret", &random))),
        ("client_secret", &random, Some(("assigned-secret", &random))),
        ("token", &github, Some(("github-pat", &github))),
        ("Authorization", &bearer, Some(("authorization-header", &random))),
        ("password", &mixed, Some(("assigned-secret", &mixed))),
        ("--password", &weak, Some(("assigned-secret", &weak))),
        ("--password", &phrase, Some(("assigned-secret", &phrase))),
        ("--api-key", &random, Some(("assigned-secret", &random))),
        ("--password", "--oauth2", None),
        ("--no-password", "inventory", None),
        ("--user=secret", &random, None),
        ("password", "Enter a password", None),
        ("password", "${PASSWORD}", None),
        ("password", "[masked:assigned-secret]", None),
        ("password", "", None),
        ("nextPageToken", &random, None),
        ("key", &random, None),
        ("signature", &random, None),
        ("apiKeySource", "ANTHROPIC_API_KEY", None),
        ("pwd", "/srv/app1", None),
        ("", &random, None),
    ];
    for (key, value, expected) in cases {
        let got = assigned(key, value).map(|found| (found.kind, &value[found.range]));
        assert_eq!(got, expected, "{key}");
    }
}

/// Any of these would take hours if the work were quadratic.
#[test]
fn repeated_triggers_finish() {
    let begin = pem_line("BEGIN");
    let end = pem_line("END");
    let units = [
        "curl ",
        "curl -u a",
        "token=",
        "TOKEN=",
        "password:\"",
        "key",
        "://a:",
        "eyJ-",
        "Bearer ",
        "facebook",
        "sk-ant-",
        "mysql ",
        "://a:b/",
        "ENV TOKEN ",
        "machine h login u password ",
        "name: TOKEN\nvalue: ",
        "\x1b[0m",
        "authorization:",
        "ZXlKaGJHY2lPaU+",
        "é",
        &begin,
        &end,
    ];
    for unit in units {
        let text = unit.repeat((1 << 20) / unit.len());
        let all = find(&text);
        assert!(all.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
    }
}

#[test]
fn any_cut_of_a_text_gives_valid_ranges() {
    let text =
        format!("é→PASSWORD=\\\"ü{0}é\\\" x://é:{0}é@h 'token': '{1}\\\\", weak(), token("", 20));
    let cuts: Vec<_> = (0..=text.len()).filter(|&at| text.is_char_boundary(at)).collect();
    for (index, &start) in cuts.iter().enumerate() {
        for &end in &cuts[index..] {
            assert!(found(&text[start..end]).iter().all(|(_, value)| !value.is_empty()));
        }
    }
}

#[test]
fn a_whole_settings_file_is_covered() {
    let values = [
        token("sk-ant-api03-", 60),
        weak(),
        token("", 40),
        token("SG.", 22) + "." + &token("", 43),
        draw(HEX, 32),
    ];
    let names =
        ["ANTHROPIC_API_KEY", "SMTP_PASS", "AWS_SECRET_ACCESS_KEY", "MAILER", "TWILIO_AUTH_TOKEN"];
    let lines = names.iter().zip(&values).enumerate();
    let file: String =
        lines.map(|(n, (name, value))| format!("{n:6}→{name}={value}\r\n")).collect();
    for text in [escaped(&file), file] {
        let got: Vec<_> = found(&text).into_iter().map(|(_, value)| value).collect();
        assert_eq!(got, values.each_ref());
    }
}
