//! Programs that run a command as another user, in another terminal or on another host.
//!
//! Only a shell with a trail follows them: its touches can say where they happen.

use crate::Result;
use crate::activity::HOME;
use crate::options::{Options, listed};
use crate::scripts::Language;
use crate::shell::{Scope, Shell};
use crate::word::Arg;

const SSH_VALUED: &str = "B b c D E e F I i J L l m O o P p Q R S W w";

fn joined(words: &[Arg]) -> String {
    words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ")
}

fn after_dashes(args: &[Arg]) -> &[Arg] {
    args.iter().position(|arg| arg.text == "--").map_or(&[], |at| &args[at + 1..])
}

impl Shell<'_> {
    /// Says whether `name` is such a program.
    pub fn elsewhere(&mut self, name: &str, args: &[Arg], stdin: Option<&str>) -> Result<bool> {
        if self.trail.is_none() {
            return Ok(false);
        }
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
            "pkexec" | "run0" | "gsudo" | "sshpass" | "wsl" | "systemd-run" | "proxychains" => {
                self.words(&leading("p f u d user distribution"), stdin)?
            }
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
