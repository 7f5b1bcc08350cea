//! Package managers that run a program from a project's environment, such as `uv run` and `npx`.

use crate::Result;
use crate::options::{Options, listed};
use crate::scripts::Language;
use crate::shell::Shell;
use crate::word::Arg;

const UV_VALUED: &str = "p w python with with-editable with-requirements from project directory \
    package extra group only-group env-file index index-url extra-index-url";
/// Tools that `yarn` and `pnpm` run when they are given as a command.
const NODE_TOOLS: &str = "prettier eslint biome stylelint oxlint dprint tsx ts-node node";

/// The words that come before the program, and the options that take a value.
fn syntax(name: &str) -> Option<(&'static str, &'static str)> {
    Some(match name {
        "uv" => ("run", UV_VALUED),
        "uvx" => ("", UV_VALUED),
        "poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "pipx" | "pixi" => {
            ("run", "C e directory spec python environment")
        }
        "conda" | "mamba" | "micromamba" => ("run", "n p name prefix cwd"),
        "npx" | "bunx" | "pnpx" => ("", "p package"),
        "npm" | "pnpm" | "yarn" | "bun" => ("exec dlx x", "p C F package dir cwd filter"),
        "bundle" => ("exec", ""),
        _ => return None,
    })
}

impl Shell<'_> {
    /// Says whether the command ran another.
    pub fn launcher(&mut self, name: &str, args: &[Arg], stdin: Option<&str>) -> Result<bool> {
        let Some((verbs, valued)) = syntax(name) else { return Ok(false) };
        let outer = Options::leading(args, valued);
        let rest = match outer.operands.as_slice() {
            all if verbs.is_empty() => all,
            [verb, rest @ ..] if listed(verbs, &verb.text) => rest,
            [tool, run, rest @ ..] if tool.text == "tool" && run.text == "run" => rest,
            all @ [tool, ..] if verbs.contains("dlx") && listed(NODE_TOOLS, &tool.text) => all,
            _ => return Ok(false),
        };
        let inner = Options::leading(rest, valued);
        let mut command = inner.operands.clone();
        let Some(program) = command.first_mut() else { return Ok(true) };
        let is_python = program.text == "-"
            || inner.has("script")
            || Language::of_name(&program.text) == Some(Language::Python);
        if inner.has("m module") {
            command.splice(..0, [Arg::new("python"), Arg::new("-m")]);
        } else if is_python {
            command.insert(0, Arg::new("python"));
        } else if !program.text.starts_with(['.', '/']) {
            // As in `@biomejs/biome@1.9` or `black==24`.
            let package = program.text.rsplit('/').next().filter(|_| program.text.starts_with('@'));
            let package = package.unwrap_or(&program.text);
            program.text = package.split(['@', '=']).next().unwrap_or(package).into();
        }
        self.subshell(|shell| {
            let moves = "C directory dir cwd";
            outer
                .values(moves)
                .chain(inner.values(moves))
                .try_for_each(|to| shell.change_folder(to))?;
            shell.run(&command, stdin).map(|_| true)
        })
    }
}
