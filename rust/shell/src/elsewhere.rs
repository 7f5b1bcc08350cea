//! Programs that run a command as another user, or in another terminal, environment or host.
//!
//! Only a shell with a trail follows them: its touches can say where they happen.

use crate::Result;
use crate::activity::HOME;
use crate::options::{Options, listed};
use crate::programs::GIT_VALUED;
use crate::scripts::Language;
use crate::shell::{Scope, Shell};
use crate::word::{Arg, UNKNOWN};

const SSH_VALUED: &str = "B b c D E e F I i J L l m O o P p Q R S W w";

fn joined(words: &[Arg]) -> String {
    words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ")
}

fn after_dashes(args: &[Arg]) -> &[Arg] {
    args.iter().position(|arg| arg.text == "--").map_or(&[], |at| &args[at + 1..])
}

/// The command that a line of AppleScript hands to the shell.
fn shell_script_in(code: &str) -> Option<String> {
    let mut rest = code.split_once("do shell script")?.1.trim_start().strip_prefix('"')?.chars();
    let mut script = String::new();
    loop {
        match rest.next()? {
            '"' => return Some(script),
            '\\' => script.push(rest.next()?),
            plain => script.push(plain),
        }
    }
}

impl Shell<'_> {
    /// Says whether `name` is such a program.
    pub fn elsewhere(&mut self, name: &str, args: &[Arg], stdin: Option<&str>) -> Result<bool> {
        if self.trail.is_none() {
            return Ok(false);
        }
        // Their success does not show that the command worked, or even that it ran.
        let waits = !listed("watch trap screen tmux systemd-run git", name);
        self.checked_if(waits, |shell| shell.relayed(name, args, stdin))
    }

    fn relayed(&mut self, name: &str, args: &[Arg], stdin: Option<&str>) -> Result<bool> {
        let leading = |valued| Options::leading(args, valued).operands;
        match name {
            "ssh" | "autossh" => self.ssh(args, stdin)?,
            "docker" | "podman" | "docker-compose" => self.container(args, stdin)?,
            "kubectl" | "oc" => {
                let options = Options::parse(args, "n c namespace context container kubeconfig");
                if let [verb, pod, ..] = &options.operands[..]
                    && verb.text == "exec"
                {
                    self.on_host(pod, None, |shell| shell.words(after_dashes(args), stdin))?;
                }
            }
            "su" | "runuser" | "script" => {
                let options = Options::parse(args, "c s u g command shell user group");
                match options.value("c command") {
                    Some(script) => self.script(&script.text, stdin)?,
                    None => self.words(after_dashes(args), stdin)?,
                }
            }
            "pkexec" | "run0" | "gsudo" | "sshpass" | "wsl" | "proxychains" => {
                self.words(&leading("p f u d user distribution"), stdin)?
            }
            "systemd-run" => self.words(&leading("u p E M unit property setenv uid gid"), stdin)?,
            "nsenter" | "unshare" => self.words(&leading("t S G target setuid setgid"), stdin)?,
            "sg" => self.option_as_script(args, "c", stdin)?,
            "fish" | "csh" | "tcsh" => self.option_as_script(args, "c command", stdin)?,
            "nix-shell" => self.option_as_script(args, "run command", stdin)?,
            "nix" | "direnv" => {
                let start = match (name, args) {
                    ("direnv", [verb, _, ..]) if verb.text == "exec" => Some(1),
                    ("nix", _) => args.iter().position(|arg| listed("-c --command", &arg.text)),
                    _ => None,
                };
                let Some(start) = start else { return Ok(false) };
                self.words(&args[start + 1..], stdin)?
            }
            "gcloud" | "vagrant" => return self.managed_ssh(name, args, stdin),
            "osascript" => {
                for code in Options::leading(args, "e l s").values("e") {
                    shell_script_in(&code.text)
                        .map_or(Ok(()), |script| self.script(&script, None))?;
                }
            }
            // Its own changes are still to be read.
            "git" => return self.for_git(args).map(|()| false),
            "chroot" | "gosu" => self.words(leading("").get(1..).unwrap_or_default(), stdin)?,
            "aws-vault" | "op" | "doppler" | "dotenv" | "dotenvx" | "infisical" | "mise" => {
                self.words(after_dashes(args), stdin)?
            }
            "watch" => self.script(&joined(&leading("n interval")), None)?,
            "trap" => self.script(&joined(leading("").get(..1).unwrap_or_default()), None)?,
            "screen" => self.words(&leading("S c t"), None)?,
            "tmux" => {
                if let [verb, rest @ ..] = &leading("L S f")[..]
                    && listed("new new-session new-window split-window send send-keys", &verb.text)
                {
                    let mut words = Options::leading(rest, "s n t c e x y").operands;
                    words.retain(|word| !listed("Enter C-m", &word.text));
                    self.script(&joined(&words), None)?;
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn words(&mut self, words: &[Arg], stdin: Option<&str>) -> Result<()> {
        self.subshell(|shell| shell.run(words, stdin)).map(drop)
    }

    fn script(&mut self, script: &str, stdin: Option<&str>) -> Result<()> {
        self.subshell(|shell| shell.interpret(Language::Shell, script, stdin))
    }

    fn option_as_script(&mut self, args: &[Arg], names: &str, stdin: Option<&str>) -> Result<()> {
        let options = Options::parse(args, names);
        options.value(names).map_or(Ok(()), |script| self.script(&script.text, stdin))
    }

    fn for_git(&mut self, args: &[Arg]) -> Result<()> {
        if !args.iter().any(|arg| matches!(&*arg.text, "rebase" | "bisect" | "foreach")) {
            return Ok(());
        }
        let options = Options::leading(args, GIT_VALUED);
        let Some((verb, rest)) = options.operands.split_first() else { return Ok(()) };
        self.subshell(|shell| {
            options.values("C").try_for_each(|folder| shell.change_folder(folder))?;
            match (&*verb.text, &Options::leading(rest, "").operands[..]) {
                ("rebase", _) => shell.option_as_script(rest, "x exec", None),
                ("bisect", [verb, command @ ..]) if verb.text == "run" => {
                    shell.words(command, None)
                }
                ("submodule", [verb, rest @ ..]) if verb.text == "foreach" => {
                    shell.change_folder(&Arg::new(UNKNOWN))?;
                    shell.script(&joined(&Options::leading(rest, "").operands), None)
                }
                _ => Ok(()),
            }
        })
    }

    /// `gcloud compute ssh` and `vagrant ssh`.
    fn managed_ssh(&mut self, name: &str, args: &[Arg], stdin: Option<&str>) -> Result<bool> {
        let options = Options::parse(args, "c command zone project account ssh-key-file");
        let mut from_verb = options.operands.iter().skip_while(|word| word.text != "ssh");
        let (Some(_), Some(script)) = (from_verb.next(), options.value("c command")) else {
            return Ok(false);
        };
        let host = from_verb.next().cloned().unwrap_or_else(|| Arg::new(name));
        self.on_host(&host, Some(HOME), |shell| shell.script(&script.text, stdin)).map(|()| true)
    }

    fn on_host(
        &mut self,
        host: &Arg,
        cwd: Option<&str>,
        run: impl FnOnce(&mut Shell) -> Result<()>,
    ) -> Result<()> {
        let host = self.spell(host.text.rsplit('@').next().unwrap_or_default())?;
        self.subshell(|shell| {
            shell.scope = Scope {
                cwd: cwd.map(Into::into),
                host: Some(host.into()),
                upstream: shell.scope.upstream.clone(),
                input: shell.scope.input.take(),
                ..Scope::default()
            };
            run(shell)
        })
    }

    fn ssh(&mut self, args: &[Arg], stdin: Option<&str>) -> Result<()> {
        let operands = Options::leading(args, SSH_VALUED).operands;
        let Some((host, rest)) = operands.split_first() else { return Ok(()) };
        let command = joined(&Options::leading(rest, SSH_VALUED).operands);
        self.on_host(host, Some(HOME), |shell| match stdin {
            Some(script) if command.is_empty() => shell.script(script, None),
            None if command.is_empty() => shell.run_input(Language::Shell, &[]),
            _ => shell.script(&command, stdin),
        })
    }

    fn container(&mut self, args: &[Arg], stdin: Option<&str>) -> Result<()> {
        let valued = "H c f p host context file project-name env-file profile";
        let mut operands = Options::leading(args, valued).operands;
        if operands.first().is_some_and(|verb| listed("compose container", &verb.text)) {
            operands = Options::leading(&operands[1..], valued).operands;
        }
        if let [verb, rest @ ..] = &operands[..]
            && verb.text == "exec"
            && let [name, command @ ..] =
                &Options::leading(rest, "e u w env env-file user workdir index").operands[..]
        {
            self.on_host(name, None, |shell| shell.words(command, stdin))?;
        }
        Ok(())
    }
}
