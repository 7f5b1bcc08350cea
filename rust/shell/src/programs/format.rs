//! Formatters and fixers. They rewrite the files that they are given, and some of those in a folder.

use super::{Call, Use};
use crate::options::{Options, listed};
use crate::path::may_be_folder;
use crate::word::Arg;
use crate::{Effect, Result, braces};

const PYTHON: &str = "py pyi ipynb";
const JAVASCRIPT: &str = "js jsx mjs cjs ts tsx mts cts vue svelte";
/// For a tool that knows too many languages to list.
const ANY: &str = "";
/// Options with which no tool writes.
const CHECKING: &str = "check check-only dry-run verify-no-changes help version stdin-filepath";
/// Long options that take a value in whichever tool has them.
const VALUED: &str = "config config-path exclude extend-exclude include line-length select ignore \
    extend-select target-version profile skip ignore-path ignore-pattern ext parser plugin rule \
    log-level max-warnings format output-format edition style package manifest-path tab-width \
    print-width trailing-comma max-line-length settings-path only except";

struct Tool<'a> {
    /// One of these options must be given, if there are any.
    needs: &'a str,
    /// With one of these, it only reports.
    reports: &'a str,
    /// Its own options that take a value.
    valued: &'a str,
    extensions: &'a str,
    /// How many words name the command.
    verbs: usize,
    /// Its operands are not paths.
    whole_project: bool,
}

fn tool<'a>(name: &str, verb: &str) -> Option<Tool<'a>> {
    let plain = |needs, reports, valued, extensions| Tool {
        needs,
        reports,
        valued,
        extensions,
        verbs: 0,
        whole_project: false,
    };
    let command =
        |needs, reports, extensions| Tool { verbs: 1, ..plain(needs, reports, "", extensions) };
    let project =
        |needs, extensions| Tool { whole_project: true, ..command(needs, "", extensions) };
    Some(match (name, verb) {
        ("black" | "blue", _) => plain("", "diff c", "l t c", PYTHON),
        ("isort", _) => plain("", "diff c d", "l p", PYTHON),
        ("pyupgrade", _) => plain("", "", "", PYTHON),
        ("autopep8" | "yapf" | "autoflake" | "docformatter", _) => {
            plain("i in-place", "", "", PYTHON)
        }
        ("ruff", "format") => command("", "diff", PYTHON),
        ("ruff", "check") => command("fix fix-only", "diff", PYTHON),
        ("ruff", _) => plain("fix", "diff", "", PYTHON),
        ("prettier", _) => plain("w write", "", "", ANY),
        ("eslint" | "oxlint" | "standard" | "xo", _) => plain("fix", "", "c f", JAVASCRIPT),
        ("stylelint", _) => plain("fix", "", "c", "css scss less"),
        ("markdownlint" | "markdownlint-cli2", _) => plain("f fix", "", "c", "md"),
        ("mdformat", _) => plain("", "", "wrap", "md"),
        ("biome", "format" | "check" | "lint") => command("write fix apply apply-unsafe", "", ANY),
        ("deno" | "dprint", "fmt") => command("", "", ANY),
        ("gofmt" | "goimports" | "gofumpt" | "golines", _) => plain("w", "", "r", "go"),
        ("go", "fmt" | "fix") => command("", "n", "go"),
        ("golangci-lint", "run") => command("fix", "", "go"),
        ("cargo", "fmt" | "fix") => project("", "rs"),
        ("cargo", "clippy") => project("fix", "rs"),
        ("rustfmt", _) => plain("", "", "emit", "rs"),
        ("clang-format", _) => plain("i", "n", "", "c h cc cpp hpp m mm"),
        ("terraform" | "tofu", "fmt") => command("", "", "tf tfvars"),
        ("shfmt", _) => plain("w write", "", "i ln indent", "sh bash"),
        ("rubocop" | "standardrb", _) => {
            plain("a A x fix autocorrect autocorrect-all auto-correct", "", "c", "rb rake")
        }
        ("dotnet", "format") => project("", "cs vb"),
        ("dart" | "flutter", "format") => command("", "o output", "dart"),
        ("mix", "format") => command("", "check-formatted", "ex exs"),
        ("zig", "fmt") => command("", "", "zig"),
        ("taplo", "fmt" | "format") => command("", "", "toml"),
        ("stylua", _) => plain("", "c", "", "lua"),
        ("swiftformat", _) => plain("", "lint dryrun", "", "swift"),
        ("swiftlint", _) => plain("fix", "", "", "swift"),
        ("ktlint", _) => plain("F", "", "", "kt kts"),
        ("php-cs-fixer", "fix") => command("", "", "php"),
        ("codespell" | "typos", _) => plain("w write-changes", "", "L S", ANY),
        ("pre-commit" | "prek" | "lefthook", "run") => project("", ANY),
        _ => return None,
    })
}

pub fn format(name: &str, call: &mut Call) -> Result<()> {
    let name = if name.starts_with("clang-format") { "clang-format" } else { name };
    let name = if name == "pre_commit" { "pre-commit" } else { name };
    // Rust's `+nightly` comes before the command.
    let args = &call.args[call.args.iter().take_while(|arg| arg.text.starts_with('+')).count()..];
    let Some(tool) = tool(name, args.first().map_or("", |arg| &arg.text)) else { return Ok(()) };
    // These spell long options with one dash.
    let one_dash = listed("terraform tofu clang-format shfmt goimports", name);
    let long = |arg: &Arg| match arg.text.strip_prefix('-') {
        Some(word) if one_dash && word.len() > 1 && !word.starts_with('-') => {
            Arg::new(format!("--{word}"))
        }
        _ => arg.clone(),
    };
    let args: Vec<_> = args[tool.verbs..].iter().map(long).collect();
    let options = Options::parse(&args, &format!("{VALUED} {}", tool.valued));
    let writes = (tool.needs.is_empty() || options.has(tool.needs))
        && !options.has(CHECKING)
        && !options.has(tool.reports)
        && !args.iter().any(|arg| listed("--check -write=false --write=false stdout", &arg.text));
    let paths = if tool.whole_project { &[] } else { options.operands.as_slice() };
    if !writes {
        return call.reads(paths.iter().filter(|path| !may_be_folder(&path.text)));
    }
    if paths.is_empty() {
        // Given no file, `rustfmt` formats its input.
        return if name == "rustfmt" { Ok(()) } else { rewrite(call, &Arg::new("."), &tool) };
    }
    for path in paths.iter().filter(|path| path.text != "-") {
        for text in braces::expand(&path.text) {
            rewrite(call, &path.with_text(text.replace("/...", "/")), &tool)?;
        }
    }
    Ok(())
}

fn rewrite(call: &mut Call, path: &Arg, tool: &Tool) -> Result<()> {
    if !may_be_folder(&path.text) || path.text.ends_with("/**") {
        // These tools expand wildcards themselves, and leave files that are in order alone.
        let file = Arg { text: path.text.clone(), glob: path.text.contains('*') };
        return call.shell.record(Use { possible: file.glob, ..Use::new(&file, Effect::Write) });
    }
    if tool.extensions == ANY {
        return call.may_write_below(path);
    }
    tool.extensions.split(' ').try_for_each(|end| call.may_write(path, &format!("**/*.{end}")))
}
