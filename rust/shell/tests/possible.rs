//! Commands that may change files without naming them, and rarer ones that do name them.

mod common;

use agentspoor_shell::Dialect;
use common::{check, check_in, setting};

#[test]
fn the_whole_work_tree() {
    let changing = [
        "reset --hard HEAD~1",
        "stash",
        "stash pop",
        "stash push -m a.c",
        "checkout main",
        "checkout -b a b",
        "switch -",
        "merge a",
        "pull",
        "rebase --abort",
        "cherry-pick a",
        "revert a",
        "am a",
        "checkout -- .",
        "restore :/",
    ];
    let harmless = [
        "reset HEAD a",
        "stash list",
        "switch -c a",
        "fetch",
        "clean -nd",
        "submodule status",
        "config user.name",
    ];
    let cases =
        [changing.map(|it| (it, "W:/w+?")).as_slice(), &harmless.map(|it| (it, ""))].concat();
    check_in(&setting(Some("/w"), Dialect::Posix), |words| format!("git {words}"), &cases);
    check_in(&setting(None, Dialect::Posix), str::to_owned, &[("git pull", "W:.+?")]);
}

#[test]
fn parts_of_it() {
    check(&[
        (
            "git -C d clean -fdx; git restore e/ '*.c'; git stash -- a.c",
            "D:@d+? W:@e+? W:@**/*.c!? W:@a.c",
        ),
        ("git clone -b x git@h:o/r.git; gh repo clone o/r d", "W:@r+? W:@d+?"),
        ("git submodule update d; sqlite3 -json a .tables", "W:@d+? R:@a W:@a?"),
        ("git apply p; patch -d d -p1 < q", "R:@p W:/w+? R:@q W:@d+?"),
    ]);
}

#[test]
fn formatters() {
    check(&[
        (
            "black -l 100 a.py; uv run ruff check --fix --select I b.py; python -m isort c.py",
            "W:@a.py W:@b.py W:@c.py",
        ),
        (
            "black --check .; ruff check .; npx prettier a.js; cargo fmt -- --check; terraform fmt -check",
            "R:@a.js",
        ),
        (
            "cargo +nightly fmt -p a; go fmt ./...; gofmt -w d",
            "W:@**/*.rs!? W:@**/*.go!? W:@d/**/*.go!?",
        ),
        ("npx -y prettier@3 --write 'd/**/*.{js,ts}' e", "W:@d/**/*.js!? W:@d/**/*.ts!? W:@e+?"),
        ("pnpm exec eslint --fix a.js; clang-format -style=file -i b.c", "W:@a.js W:@b.c"),
        ("npm run lint:fix; make -C d fmt; npm run format:check; make test", "W:/w+? W:@d+?"),
        ("pre-commit run --all-files", "W:/w+?"),
    ]);
}

#[test]
fn archives_and_packages() {
    check(&[
        (
            "tar xzf a -C d; tar -tf b; tar czf c e; tar -xf a f.c",
            "R:@a W:@d+? R:@b R:@e+ W:@c W:@f.c",
        ),
        (
            "unzip -o a -d d; unzip -l b; 7z x c -oe; zip -r f g",
            "R:@a W:@d+? R:@b R:@c W:@e+? R:@g+ W:@f.zip",
        ),
        (
            "npm i; npm i -g a; cargo add b",
            "W:@package-lock.json? W:@node_modules+? W:@Cargo.toml? W:@Cargo.lock?",
        ),
        ("npm test; cargo build; unknown-tool --fix .", ""),
    ]);
}

#[test]
fn unknown_names() {
    check(&[
        ("while read n; do echo > config/$n.env; done", "W:@config/*.env!?"),
        ("sed -i p \"$f\"; rm d/$f; ls | xargs rm; touch ~/.c/$f", "W:/w+? D:@d+? D:/w+? W:.c+?"),
        ("find d -name '*.c' -print0 | xargs -0 sed -i p", "W:@d/**/*.c!?"),
        ("grep -rl x d | sort | while read -r f; do rm \"$f\"; done", "R:@d+ D:@d+?"),
        ("t=$(mktemp); x > $t; rm -f $t $TMPDIR/$y; cat $z >&$fd", ""),
        ("cd $(mktemp -d); git pull; rm a", "D:/tmp/tmp*/a!"),
    ]);
}

#[test]
fn named_outputs() {
    check(&[
        ("gcc -o a b.c; go build -o c; pandoc --output=d e; grep -o f", "W:@a W:@c W:@d"),
        (
            "git config a.b c; git config --global --unset a.b; git config --get a b",
            "W:@.git/config W:.gitconfig",
        ),
        (
            "printf '1d\\nw\\n' | ed -s a; vim -c '%s/x/y/|wq' b; echo p | ed c; sd x y d",
            "W:@a W:@b R:@c W:@d",
        ),
        (r#"awk '$1 > "a" { print $1, "x" > "b"; print > "d/" $2 }'"#, "W:@b W:@d+?"),
    ]);
}
