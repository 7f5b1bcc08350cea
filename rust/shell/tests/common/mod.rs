//! A short spelling of touches, for tables of cases.

use agentspoor_shell::{Dialect, Setting, Touch, touches_in};

/// Each touch as its effect's initial (`X` if it is run) and its path, then `+` for a tree, `!`
/// for a glob and `?` if it is only possible. `@` stands for `/w/` or `C:/w/`.
pub fn spell(all: &[Touch]) -> String {
    let shown = all.iter().map(|touch| {
        let effect = if touch.runs { "X".into() } else { format!("{:?}", touch.effect) };
        let path = touch.path.replace("C:/w/", "@").replace("/w/", "@");
        let signs = [(touch.tree, "+"), (touch.glob, "!"), (touch.possible, "?")];
        let signs: String = signs.iter().filter(|sign| sign.0).map(|sign| sign.1).collect();
        format!("{effect:.1}:{path}{signs}")
    });
    shown.collect::<Vec<_>>().join(" ")
}

pub fn setting(cwd: Option<&str>, dialect: Dialect) -> Setting<'_> {
    Setting { cwd, dialect, script: &|_| None }
}

/// Compares what `wrap` makes of each case with what is expected, and reports all that differ.
pub fn check_in(setting: &Setting, wrap: impl Fn(&str) -> String, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(case, expected)| {
        let got = touches_in(&wrap(case), setting).map_or("unparsed".into(), |all| spell(&all));
        (got != *expected).then(|| format!("{case}\n  got  {got}\n  want {expected}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "\n{wrong}");
}

/// Runs each command in `/w`.
pub fn check(cases: &[(&str, &str)]) {
    check_in(&setting(Some("/w"), Dialect::Posix), str::to_owned, cases);
}
