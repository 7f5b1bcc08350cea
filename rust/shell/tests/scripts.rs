mod common;

use agentspoor_shell::{Dialect, Setting, touches, touches_in, touches_of_script};
use common::{check, check_in, spell};

fn earlier(path: &str) -> Option<String> {
    let text = match path {
        "/w/s/a.sh" => "cd \"$(dirname \"$0\")/..\"\nrm \"$1\"",
        "/w/b" => "#!/usr/bin/env python3\nimport os\nos.remove(os.path.dirname(__file__) + '/x')",
        "/w/c.py" => {
            "import argparse\np = argparse.ArgumentParser()\np.add_argument('file')\n\
            p.add_argument('-o', '--out-file', default='z')\na = p.parse_args()\nopen(a.file)\nopen(a.out_file, 'w')"
        }
        "/w/d.ps1" => {
            "param([string]$Name, $Other = 'o')\nRemove-Item $PSScriptRoot\\$Name, $Other"
        }
        "/w/env.sh" => "cd d; F=f",
        "/w/loop.sh" => "rm x; ./loop.sh",
        "/w/bad.sh" => "if rm 'a.c'",
        _ => return None,
    };
    Some(text.into())
}

const SETTING: Setting = Setting { cwd: Some("/w"), dialect: Dialect::Posix, script: &earlier };

#[test]
fn running_is_seen_without_the_text() {
    check(&[
        (
            "bash a.sh; ./b; source c; node d.js; uv run e.py; pwsh -File f.ps1",
            "X:@a.sh X:@b X:@c X:@d.js X:@e.py X:@f.ps1",
        ),
        (
            "/usr/bin/git status; .venv/bin/pytest; bash -n a.sh; node --check b.js; python -m pytest c.py",
            "",
        ),
    ]);
}

#[test]
fn written_by_the_same_command() {
    check(&[
        ("cat > x.py <<E\nopen('a', 'w')\nE\npython x.py", "W:@x.py X:@x.py W:@a"),
        ("echo 'rm a' > x; echo 'rm $1' >> x; chmod +x x; ./x b", "W:@x W:@x W:@x X:@x D:@a D:@b"),
        ("echo 'rm a' > x.sh", "W:@x.sh"),
        ("echo 'rm a' > x.sh; date > x.sh; sh x.sh", "W:@x.sh W:@x.sh X:@x.sh"),
        ("echo 'rm a' > x.sh; cp y.sh x.sh; sh x.sh", "W:@x.sh R:@y.sh W:@x.sh X:@x.sh"),
        ("sh <(echo 'rm a')", "D:@a"),
        ("t=$(mktemp); echo 'rm a' | tee $t; bash < $t", "D:@a"),
        ("printf -- '--- a/x\\n+++ b/x\\n' > p; git apply p", "W:@p R:@p W:@x"),
    ]);
}

#[test]
fn written_earlier() {
    check_in(
        &SETTING,
        str::to_owned,
        &[
            ("cd s && ./a.sh x; rm y", "X:@s/a.sh D:@x D:@s/y"),
            ("cd /; /w/b", "X:@b D:@x"),
            ("python c.py a; python -m c b -o y", "X:@c.py R:@a W:@z R:@b W:@y"),
            ("pwsh d.ps1 -Name x", "X:@d.ps1 D:@x D:@o"),
            ("python - a < c.py", "R:@c.py X:@c.py R:@a W:@z"),
            (". env.sh; rm $F", "X:@env.sh D:@d/f"),
            ("sh loop.sh", "X:@loop.sh D:@x X:@loop.sh"),
            ("sh bad.sh; rm b", "X:@bad.sh W:@a.c? D:@b"),
            ("echo : > loop.sh; sh loop.sh", "W:@loop.sh X:@loop.sh"),
        ],
    );
}

#[test]
fn a_touch_names_the_earlier_script_that_shows_it() {
    let all = touches_in("./b; echo 'rm y' > z; sh z", &SETTING).unwrap();
    let shown: Vec<_> = all.iter().filter_map(|t| Some((&*t.path, t.script.as_deref()?))).collect();
    assert_eq!(shown, [("/w/x", "/w/b")]);
}

#[test]
fn a_script_alone() {
    let of = |path, text| touches_of_script(path, text, None).map(|all| spell(&all));
    assert_eq!(of("/w/x.sh", "rm a \"$1\"").unwrap(), "D:a D:.+?");
    assert_eq!(of("/w/x", "#!/usr/bin/env node\nfs.unlinkSync(__dirname + '/a')").unwrap(), "D:@a");
    assert_eq!(of("/w/x.bat", "@echo off\r\nrem del b\r\ndel %~dp0a").unwrap(), "D:@a");
    assert_eq!(of("/w/x.md", "rm a"), None);
}

#[test]
fn appending() {
    let all = touches("echo a > f; echo b >> f; echo c | tee -a f", None).unwrap();
    assert_eq!(all.iter().map(|touch| touch.appends).collect::<Vec<_>>(), [false, true, true]);
}
