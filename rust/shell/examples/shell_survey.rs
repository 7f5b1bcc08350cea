//! Prints the touches of each distinct shell command in JSON Lines transcripts (effect, path and
//! whether it is only possible), the share that parses and the time per command.

use agentspoor_shell::touches;
use serde_json::Value;
use std::{collections::BTreeSet, env, fs, io, time::Instant};

fn main() -> io::Result<()> {
    let mut commands = BTreeSet::new();
    for path in env::args_os().skip(1) {
        for line in fs::read(path)?.split(|&byte| byte == b'\n') {
            collect(&serde_json::from_slice(line).unwrap_or_default(), &mut commands);
        }
    }
    let start = Instant::now();
    let results: Vec<_> = commands.iter().map(|command| touches(command, Some("/cwd"))).collect();
    let each = start.elapsed().div_f64(commands.len().max(1) as f64);
    for (command, result) in commands.iter().zip(&results) {
        let shown = result
            .as_ref()
            .map(|all| all.iter().map(|t| (t.effect, &t.path, t.possible)).collect::<Vec<_>>());
        println!("{command:?}\t{shown:?}");
    }
    let parsed = results.iter().flatten().count();
    println!("{parsed} of {} commands parse; {each:.1?} each", commands.len());
    Ok(())
}

fn collect(value: &Value, out: &mut BTreeSet<String>) {
    let Some(members) = value.as_object() else {
        return value.as_array().into_iter().flatten().for_each(|item| collect(item, out));
    };
    for (key, member) in members {
        match (key.as_str(), member) {
            ("command" | "cmd", Value::String(command)) => _ = out.insert(command.clone()),
            ("command" | "cmd", Value::Array(argv)) if argv.len() == 3 && argv[1] == "-lc" => {
                out.extend(argv[2].as_str().map(String::from));
            }
            ("arguments", Value::String(json)) => {
                collect(&serde_json::from_str(json).unwrap_or_default(), out)
            }
            _ => collect(member, out),
        }
    }
}
