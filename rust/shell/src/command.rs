//! One simple command, and the ways to look at its words.

use crate::options::listed;

/// Programs for which a word with a space is a message, a pattern or a prompt.
const TAKE_PROSE: &str = "echo printf write-host write-output logger say notify-send \
    grep egrep fgrep zgrep rg ag ack pgrep select-string sls findstr sed awk jq \
    git gh glab hg jj svn claude codex gemini copilot cursor-agent";

/// Unknown values keep their spelling, and the home folder is `~`.
#[derive(Clone, Debug, Default)]
pub struct Command {
    /// In lower case, without its folder or `.exe`.
    pub program: String,
    pub typed: String,
    /// Prose, and a script that was followed, are `…`.
    pub args: Vec<String>,
    pub cwd: Option<String>,
    /// The index of the command that ran it.
    pub parent: Option<usize>,
    /// Each as `NAME=value`.
    pub environment: Vec<String>,
    /// The code that it runs, if that is in another language than a shell's.
    pub code: Option<String>,
    pub stdin: Option<String>,
    pub stdin_file: Option<String>,
    /// Such as `> log`, for each file that its output goes to.
    pub outputs: Vec<String>,
    /// The programs before it in a pipe.
    pub stdin_from: Vec<String>,
    /// The programs whose output it runs as code.
    pub code_from: Vec<String>,
    /// The host or container that it runs on, if that is not the agent's own.
    pub host: Option<String>,
    /// The script that shows it, if an earlier call wrote that.
    pub script: Option<String>,
    /// An exit status of 0 does not show that it worked, or even that it ran.
    pub unchecked: bool,
    pub(crate) runs_others: bool,
}

/// The options that take a value: before the first operand, and anywhere.
fn valued(program: &str) -> (&'static str, &'static str) {
    match program {
        "git" => ("-C -c --git-dir --work-tree --namespace", "-m --message"),
        "kubectl" | "oc" | "helm" => {
            ("-s --server", "-n --namespace --context --kube-context --kubeconfig --cluster --as")
        }
        "docker" | "podman" | "docker-compose" => {
            ("-H --host -c --context --config -f --file -p --project-name --env-file", "")
        }
        "aws" | "gcloud" | "az" => {
            ("", "--profile --region --endpoint-url --output --project --account --subscription")
        }
        "gh" | "glab" => ("", "-R --repo"),
        "npm" | "pnpm" | "yarn" => ("-C -F --dir --cwd --prefix --filter --workspace", ""),
        "systemctl" => ("-H --host -M --machine", ""),
        "pulumi" => ("-C --cwd", "-s --stack"),
        _ => ("", ""),
    }
}

impl Command {
    /// So that a rule for a command does not take words about that command for the deed.
    pub(crate) fn drop_prose(&mut self) {
        let has_space = |arg: &String| arg.contains(char::is_whitespace);
        if !self.args.iter().any(has_space) {
            return;
        }
        let is_code = match &*self.program {
            "git" => self.operands().first() == Some(&"config"),
            "awk" => self.args.iter().any(|arg| arg.contains("system(")),
            _ => false,
        };
        if self.runs_others && self.code.is_none() || listed(TAKE_PROSE, &self.program) && !is_code
        {
            self.args.iter_mut().filter(|arg| has_space(arg)).for_each(|arg| *arg = "…".into());
        }
    }

    pub fn line(&self) -> String {
        let mut line = self.typed.clone();
        for arg in &self.args {
            let quote = if arg.is_empty() || arg.contains(char::is_whitespace) { "'" } else { "" };
            line.extend([" ", quote, arg, quote]);
        }
        line.extend(self.stdin_file.iter().flat_map(|file| [" < ", file]));
        line.extend(self.outputs.iter().flat_map(|output| [" ", output]));
        line
    }

    /// Each option as it was typed, and also each letter of a cluster and each name of a pair.
    pub fn options(&self) -> Vec<String> {
        let mut options = Vec::new();
        let given = self.args.iter().take_while(|arg| *arg != "--");
        for arg in given.filter(|arg| arg.len() > 1 && arg.starts_with('-')) {
            options.push(arg.clone());
            if let Some((name, _)) = arg.split_once('=') {
                options.push(name.to_owned());
            } else if arg.len() > 2 && !arg.starts_with("--") {
                let letters = arg[1..].chars().take_while(char::is_ascii_alphanumeric).take(64);
                options.extend(letters.map(|letter| format!("-{letter}")));
            }
        }
        options
    }

    pub fn operands(&self) -> Vec<&str> {
        let (leading, anywhere) = valued(&self.program);
        let (mut operands, mut args) = (Vec::new(), self.args.iter().map(String::as_str));
        while let Some(arg) = args.next() {
            if arg == "--" {
                break;
            } else if arg.len() < 2 || !arg.starts_with('-') {
                operands.push(arg);
            } else if listed(anywhere, arg)
                || matches!(operands[..], [] | ["compose"]) && listed(leading, arg)
            {
                args.next();
            }
        }
        operands.extend(args);
        operands
    }
}
