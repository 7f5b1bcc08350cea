//! The command line of `powershell` and `pwsh`.

use crate::Result;
use crate::scripts::Language;
use crate::shell::Shell;
use crate::word::{Arg, CLOSE, OPEN};

const VALUED: [&str; 6] = [
    "executionpolicy",
    "windowstyle",
    "inputformat",
    "outputformat",
    "version",
    "configurationname",
];

pub fn launch(shell: &mut Shell, args: &[Arg], stdin: Option<&str>) -> Result<()> {
    shell.subshell(|shell| {
        let mut rest = args;
        while let [first, after @ ..] = rest
            && let Some(name) = first.text.strip_prefix('-').filter(|name| !name.is_empty())
        {
            let name = name.trim_start_matches('-').to_ascii_lowercase();
            rest = after;
            if "command".starts_with(&name) {
                return command(shell, after, stdin);
            } else if "file".starts_with(&name) {
                return file(shell, after, stdin);
            } else if "encodedcommand".starts_with(&name) || name == "ec" {
                let code = after.first().and_then(|arg| decode(&arg.text)).unwrap_or_default();
                return shell.run_code(Language::PowerShell, &code, &[]);
            } else if name == "wd" || name.len() > 1 && "workingdirectory".starts_with(&name) {
                rest.split_off_first().map(|folder| shell.change_folder(folder)).transpose()?;
            } else if name == "ep" || VALUED.iter().any(|valued| valued.starts_with(&name)) {
                rest.split_off_first();
            }
        }
        match rest.first().and_then(|first| Language::of_name(&first.text)) {
            Some(Language::PowerShell) if !rest[0].text.contains(' ') => file(shell, rest, stdin),
            _ => command(shell, rest, stdin),
        }
    })
}

fn command(shell: &mut Shell, words: &[Arg], stdin: Option<&str>) -> Result<()> {
    let line = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
    let is_piped = matches!(line.as_str(), "" | "-");
    if is_piped && stdin.is_none() {
        shell.runs_its_input();
    }
    let code = if is_piped { stdin.unwrap_or_default() } else { &line };
    shell.run_code(Language::PowerShell, code, &[])
}

fn file(shell: &mut Shell, words: &[Arg], stdin: Option<&str>) -> Result<()> {
    match words {
        [file, args @ ..] if file.text != "-" => {
            let file = file.with_text(super::as_path(&file.text));
            shell.run_file(&file, Some(Language::PowerShell), args, None).map(drop)
        }
        _ => command(shell, &[], stdin),
    }
}

/// UTF-16 text in base64.
fn decode(encoded: &str) -> Option<String> {
    const ALPHABET: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let (mut bytes, mut bits, mut count) = (Vec::new(), 0usize, 0);
    for c in encoded.trim_end_matches('=').chars() {
        (bits, count) = (bits << 6 | ALPHABET.find(c)?, count + 6);
        if count >= 8 {
            count -= 8;
            bytes.push((bits >> count) as u8);
        }
    }
    let units: Vec<_> =
        bytes.chunks_exact(2).map(|pair| u16::from_le_bytes([pair[0], pair[1]])).collect();
    String::from_utf16(&units).ok().filter(|text| !text.contains([OPEN, CLOSE]))
}
