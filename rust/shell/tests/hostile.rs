//! Input built to crash or stall a parser. These tests pass by returning.

use agentspoor_shell::{Dialect, Setting, Touch, Unparsed, activity};
use std::thread;

/// Follows the command with a trail too, which goes on where `touches` gives up.
fn touches(command: &str, cwd: Option<&str>) -> Result<Vec<Touch>, Unparsed> {
    let setting = Setting { cwd, dialect: Dialect::Posix, script: &|_| None };
    activity(command, &setting, &|_| Vec::new());
    agentspoor_shell::touches(command, cwd)
}

fn on_a_worker(test: impl FnOnce() + Send + 'static) {
    thread::Builder::new().stack_size(8 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn nesting() {
    let pairs = [
        ("(", ")"),
        ("( ", " )"),
        ("$(", ")"),
        ("\"$(", ")\""),
        ("${a:-", "}"),
        ("$((", "))"),
        ("{ ", "; }"),
        ("if a; then ", "; fi"),
        ("while ", "; do a; done"),
        ("f() { ", "; }; f"),
        ("case a in a) ", "; esac"),
        ("case a in a) :;; esac) ", "; esac"),
        ("a <(", ")"),
        ("a < <(", ")"),
        ("coproc ", ""),
        ("sudo ", ""),
        ("eval ", ""),
        ("a[", "]"),
        ("{a,", "}"),
        ("! ", ""),
        ("a && ", ""),
        ("( ", ""),
        ("a=(", ")"),
        ("cat <<E\n$(", ")\nE\n"),
        ("find -exec ", ""),
        ("xargs ", ""),
        ("for a in 1 2 3; do ", "; done"),
    ];
    on_a_worker(move || {
        for (open, close) in pairs {
            for depth in [5, 10, 23, 60, 399, 5000, 100_000] {
                let (open, close) = (open.repeat(depth), close.repeat(depth));
                for command in [format!("{open}a=b{close}"), format!("[[ {open}a{close} ]]"), open]
                {
                    _ = touches(&command, Some("/w"));
                }
            }
        }
        // Each limit at once: the walk is at its deepest when it parses the deepest script.
        let braces = |inner: &str, n| format!("{}{inner}{}", "{ ".repeat(n), "; }".repeat(n));
        let script = format!("{}{}{}", "$(".repeat(23), braces("a", 399), ")".repeat(23));
        _ = touches(&braces(&format!("eval '{script}'"), 58), None);
    });
}

#[test]
fn growth() {
    let calls: String = (0..40).map(|n| format!("f{n}() {{ f{0}; f{0}; }}\n", n + 1)).collect();
    let commands = [
        format!("a=x; {}", "a=$a$a; ".repeat(100)),
        format!("a=(x); {}", "a=(${a[@]} ${a[@]}); ".repeat(100)),
        format!("{calls}f0"),
        "x='eval \"$x\"'; eval \"$x\"".into(),
        "a 99999999999999999999> b".into(),
        "echo \u{1}0\u{2}".into(),
        "a".repeat(70 << 20),
    ];
    on_a_worker(move || {
        // Edits the mark of an unknown value, so that a quoted string can come to contain itself.
        for index in 0..8 {
            _ = touches(&format!(r#"x=$y; echo {index} | xargs -I _0 sh -c "a \"$x\"""#), None);
        }
        for command in commands {
            assert_eq!(touches(&command, None), Err(Unparsed), "{command:.60}");
        }
        _ = touches(&format!("touch {} {{1..999999999}}", "{a,b}".repeat(100)), None);
    });
}

#[test]
fn a_large_here_document_still_parses() {
    let body = "if (a) { `${b}` > $(c) }\n".repeat(80_000);
    let all = touches(&format!("cat > f <<'E'\n{body}E"), None).unwrap();
    assert_eq!(all[0].text.as_ref(), Some(&body));
}

/// Texts of fewer than `most` fragments each, the same in every run.
fn jumbles(fragments: &[&str], most: usize) -> impl Iterator<Item = String> {
    let mut state = 1u64;
    let mut below = move |limit: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    std::iter::repeat_with(move || {
        (0..below(most)).map(|_| fragments[below(fragments.len())]).collect()
    })
}

#[test]
fn random_fragments() {
    let fragments: Vec<_> = "$(¦)¦(¦((¦))¦${¦}¦{¦`¦'¦\"¦\\¦\n¦\n¦ ¦ ¦ ¦ ¦;¦;;¦&¦|¦|&¦<¦>¦<<¦<<-¦<<<¦>&¦$¦$'¦#¦=¦\
        a¦a¦é¦1¦-¦--¦/¦..¦,¦*¦[¦]¦[[ ¦ ]]¦~¦%¦@¦:¦C:\\¦\r¦\0¦if ¦then ¦fi¦for ¦ in ¦do ¦done¦case ¦esac¦\
        function ¦coproc ¦time ¦! ¦eval ¦sh -c ¦printf ¦echo -e ¦sed -i ¦mv ¦find ¦-exec ¦xargs -I ¦\
        git checkout ¦patch ¦cd ¦pushd ¦popd¦perl -¦\\x¦a=¦$a¦a() "
        .split('¦')
        .collect();
    for command in jumbles(&fragments, 14).take(100_000) {
        let run = std::panic::catch_unwind(|| touches(&command, Some("/w")));
        for touch in run.unwrap_or_else(|_| panic!("{command:?}")).unwrap_or_default() {
            assert!(
                !touch.path.is_empty() && !touch.path.contains(['\u{1}', '\u{2}']),
                "{command:?}"
            );
        }
    }
}

/// Ways to start code in each other language.
const INTERPRETERS: [&str; 6] = ["python", "node", "perl", "ruby", "php", "pwsh"];

fn fed(interpreter: &str, code: &str) -> String {
    format!("{interpreter} <<'END'\n{code}\nEND\nrm last")
}

/// Whatever the code does to its reader, the rest of the command is still followed.
fn assert_survives(interpreter: &str, code: &str) {
    let all = touches(&fed(interpreter, code), Some("/w"));
    let last = all.as_ref().ok().and_then(|all| all.last()).map(|touch| touch.path.as_str());
    assert!(last.is_some_and(|path| path.ends_with("last")), "{interpreter} {code:.200}");
    assert!(
        all.unwrap().iter().all(|touch| !touch.path.contains(['\u{1}', '\u{2}'])),
        "{code:.200}"
    );
}

#[test]
fn nested_code() {
    let pairs = [
        ("(", ")"),
        ("[", "]"),
        ("{", "}"),
        ("f(", ")"),
        ("a+", ""),
        ("a.", ""),
        ("a=", ""),
        ("", "()"),
        ("-", ""),
        ("lambda:", ""),
        ("x=>", ""),
        ("await ", ""),
        ("unlink ", ""),
        ("f'{", "}'"),
        ("`${", "}`"),
        ("\"$(", ")\""),
        ("@{a=", "}"),
        ("[a]::b(", ")"),
        ("[a for a in ", "]"),
        ("if(a){", "}"),
        ("#\n", ""),
        ("iex ", ""),
        ("cmd /c ", ""),
        ("a;\n", ""),
    ];
    on_a_worker(move || {
        for interpreter in INTERPRETERS {
            for (open, close) in pairs {
                for depth in [30, 150, 20_000] {
                    assert_survives(
                        interpreter,
                        &format!("{}a{}", open.repeat(depth), close.repeat(depth)),
                    );
                }
            }
        }
        let blocks: String =
            (0..600).map(|depth| format!("{}if 'a':\n", " ".repeat(depth))).collect();
        assert_survives("python", &format!("{blocks}{}'a'", " ".repeat(600)));
    });
}

#[test]
fn growing_code() {
    let chain = |each: &dyn Fn(usize) -> String| (0..60).map(each).collect::<String>();
    let cases = [
        ("python", format!("a='x'\n{}", "a=a+a\n".repeat(100))),
        ("python", format!("a=['x']\n{}", "a=[*a,*a]\n".repeat(100))),
        ("python", format!("a='x'\n{}", "a=f'{a}{a}'.replace('x',a)\n".repeat(100))),
        ("python", "a=[a]\n".repeat(30_000)),
        ("python", chain(&|n| format!("def f{n}(): f{0}(); f{0}()\n", n + 1)) + "f0()"),
        ("python", "s='exec(s);exec(s)'\nimport os\nos.environ['S']='python -c \"$S\"'\nos.system('eval $S')".into()),
        ("node", format!("a='x'\n{}", "a=a+a\n".repeat(100))),
        ("node", format!("a='x'\n{}", "a=[a,a]\n".repeat(100))),
        ("node", chain(&|n| format!("function f{n}() {{ f{0}(); f{0}() }}\n", n + 1)) + "f0()"),
        ("pwsh", format!("$a='x'\n{}", "$a=$a,$a\n".repeat(100))),
        ("pwsh", format!("$a='x'\n{}", "$a=\"$a$a\"\n".repeat(100))),
        ("pwsh", "$env:A='iex $env:A; iex $env:A'; iex $env:A".into()),
    ];
    on_a_worker(move || {
        cases.iter().for_each(|(interpreter, code)| assert_survives(interpreter, code))
    });
}

#[test]
fn random_code() {
    let fragments: Vec<_> = "(¦)¦[¦]¦{¦}¦'¦\"¦`¦\\¦\n¦ ¦ ¦;¦,¦.¦=¦+¦/¦%¦$¦@¦#¦|¦>¦<<¦:¦-¦*¦é¦a¦a¦1¦'a/é.b'¦\"$a\"¦$a¦()¦=>¦\
        open(¦,'w')¦Path(a)¦.parent¦.with_suffix(a)¦.format(a)¦f'{a}'¦ for a in ¦def a(¦lambda ¦class a:¦os.rename(a,¦\
        fs.rmSync(¦function ¦unlink ¦File.write(¦qw¦s¦rm ¦mv ¦ls ¦ -Path ¦cmd /c ¦param¦foreach ¦[IO.File]::Move(¦@'\n¦\n'@"
        .split('¦')
        .collect();
    for code in jumbles(&fragments, 10).take(10_000) {
        INTERPRETERS.iter().for_each(|interpreter| assert_survives(interpreter, &code));
    }
}
