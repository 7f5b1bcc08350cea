//! Package managers and task runners: their manifests, their lock files, and tasks that format.

use super::Call;
use crate::Result;
use crate::options::listed;
use crate::word::Arg;

const NODE_CHANGES: &str = "install i add remove rm uninstall un update up upgrade dedupe init \
    version link prune import";

struct Manager {
    /// The commands that may rewrite the files.
    changing: &'static str,
    manifest: &'static str,
    /// Written by those commands, and by the ones in `locking`.
    lock: &'static str,
    locking: &'static str,
    /// The folder that installed packages go to.
    installed: &'static str,
}

fn manager(name: &str) -> Option<Manager> {
    let node = |lock| (NODE_CHANGES, "package.json", lock, "", "node_modules");
    let python =
        |lock, locking| ("add remove init version", "pyproject.toml", lock, locking, ".venv");
    let (changing, manifest, lock, locking, installed) = match name {
        "npm" => node("package-lock.json"),
        "pnpm" => node("pnpm-lock.yaml"),
        "yarn" => node("yarn.lock"),
        "bun" => node("bun.lock bun.lockb"),
        "uv" => python("uv.lock", "lock sync"),
        "poetry" => python("poetry.lock", "lock install update"),
        "pdm" => python("pdm.lock", "lock install update"),
        "pipenv" => ("install uninstall", "Pipfile", "Pipfile.lock", "lock update", ""),
        "cargo" => (
            "add remove rm init upgrade",
            "Cargo.toml",
            "Cargo.lock",
            "update generate-lockfile",
            "",
        ),
        "go" => ("get mod", "go.mod", "go.sum", "", ""),
        "bundle" => ("add remove init", "Gemfile", "Gemfile.lock", "install update lock", ""),
        "composer" => {
            ("require remove init", "composer.json", "composer.lock", "install update", "vendor")
        }
        _ => return None,
    };
    Some(Manager { changing, manifest, lock, locking, installed })
}

pub fn manage(name: &str, call: &mut Call) -> Result<()> {
    let manager = manager(name);
    let runs_tasks = listed("npm pnpm yarn bun deno make just task mise rake tox nox", name);
    if manager.is_none() && !runs_tasks {
        return Ok(());
    }
    let options = call.options("C F f prefix cwd dir directory project filter workspace");
    if options.has("g global dry-run n help check") {
        return Ok(());
    }
    let here = Arg::new(".");
    let folder = options.value("C prefix cwd dir directory project").unwrap_or(&here);
    let words: Vec<_> = options.operands.iter().map(|arg| arg.text.as_str()).collect();
    let fixes = options.has("fix write") || words.iter().any(|word| is_fixing_task(word));
    let verb = words.first().copied().unwrap_or(if name == "yarn" { "install" } else { "" });
    let changes = manager.as_ref().is_some_and(|manager| listed(manager.changing, verb));
    if runs_tasks && fixes && !changes && verb != "audit" && (name, verb) != ("deno", "fmt") {
        return call.may_write_below(folder);
    }
    let Some(manager) = manager else { return Ok(()) };
    let changes = match words[..] {
        ["mod", "why" | "graph" | "verify", ..] => false,
        ["audit", "fix"] | ["pkg", "set" | "delete", ..] => true,
        _ => changes,
    };
    let locks = changes || listed(manager.locking, verb);
    // A bare `install` follows the manifest.
    if changes && !matches!(words[..], [] | ["install" | "i"]) && !options.has("no-save") {
        call.may_write(folder, manager.manifest)?;
    }
    if locks && !options.has("frozen frozen-lockfile locked immutable no-save") {
        call.may_write(folder, manager.lock)?;
    }
    if (locks || verb == "ci") && !manager.installed.is_empty() {
        call.may_write_below(&folder.join(&Arg::new(manager.installed)))?;
    }
    Ok(())
}

/// As in `format`, `lint:fix` or `fmt-go`, but not `format:check`.
fn is_fixing_task(name: &str) -> bool {
    let has = |words| name.split([':', '-', '_']).any(|word| listed(words, word));
    has("format fmt fix prettier prettify autofix tidy") && !has("check verify test ci")
}
