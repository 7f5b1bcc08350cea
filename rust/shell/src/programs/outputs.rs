//! Programs that name their output with an option.

use super::Call;
use crate::Result;
use crate::options::listed;
use crate::word::Arg;

pub fn output(name: &str, call: &mut Call) -> Result<()> {
    let verb = call.args.first().map_or("", |arg| &arg.text);
    let flags = match name {
        "gcc" | "g++" | "cc" | "c++" | "clang" | "clang++" | "rustc" | "swiftc" | "nvcc" | "ld"
        | "dot" | "mmdc" => "-o",
        "go" if verb == "build" => "-o",
        "pandoc" | "gpg" | "age" | "iconv" | "shuf" | "base64" | "xmllint" | "zstd" => {
            "-o --output"
        }
        "pip-compile" => "-o --output-file",
        "uv" | "poetry" if listed("export pip", verb) => "-o --output --output-file",
        "docker" | "podman" if listed("save export", verb) => "-o --output",
        "openssl" => "-out -keyout",
        "esbuild" => "--outfile",
        "pg_dump" => "-f --file",
        "ssh-keygen" if call.args.iter().any(|arg| arg.text == "-t") => "-f",
        "ffmpeg" | "convert" | "magick" if call.args.len() > 1 && verb != "identify" => {
            return call
                .writes(call.args.last().filter(|arg| crate::code::looks_like_path(&arg.text)));
        }
        _ => return Ok(()),
    };
    let args = call.args;
    for (at, arg) in args.iter().enumerate() {
        let file: Option<Arg> = match arg.text.split_once('=') {
            Some((flag, file)) if listed(flags, flag) => Some(arg.with_text(file)),
            _ => args.get(at + 1).filter(|_| listed(flags, &arg.text)).cloned(),
        };
        call.writes(&file)?;
    }
    Ok(())
}
