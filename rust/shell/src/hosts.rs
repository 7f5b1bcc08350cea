//! The hosts that a command names as the other end of a connection.

use crate::command::Command;
use crate::options::{Options, listed};
use crate::word::Arg;

/// Programs that connect to any URL among their operands.
const TAKE_URLS: &str = "aria2c axel lynx w3m lftp ftp svn hg pip pip3 pipx uv uvx npm npx pnpm \
    yarn bun deno cargo go gem helm kubectl psql pg_dump mongosh redis-cli websocat open xdg-open \
    invoke-webrequest invoke-restmethod iwr irm start-bitstransfer certutil bitsadmin";
/// Programs whose first operand is a host, with the options of any of them that take a value.
const TAKE_HOST: (&str, &str) = (
    "ssh autossh mosh sftp ssh-copy-id nc ncat netcat telnet ping ping6 traceroute",
    "B b c D E e F I i J L m O o P p Q R S W w",
);
const CURL_VALUED: &str = "o D c b d F H X u A e m w x T K r C E U Y y z output output-dir \
    dump-header cookie-jar cookie data data-raw data-binary data-urlencode json form header request \
    user user-agent referer max-time connect-timeout retry write-out proxy upload-file config \
    cacert cert key resolve url unix-socket";
const WGET_VALUED: &str = "O o a P i t T U e w output-document output-file directory-prefix \
    input-file header user-agent referer post-data post-file body-file";
/// Code that has one of these words, and a URL, is taken to connect to it.
const CONNECTS: &[&str] =
    &["requests.", "urlopen", "urlretrieve", "httpx", "aiohttp", "fetch(", "axios", "https.get"];

fn valid(host: &str) -> Option<String> {
    let is_plain = |c: char| c.is_alphanumeric() || ".-_:".contains(c);
    (host.starts_with(|c: char| c.is_alphanumeric() || c == ':') && host.chars().all(is_plain))
        .then(|| host.trim_end_matches('.').to_owned())
}

/// The host in `user@host:port/path`.
fn of_address(address: &str) -> Option<String> {
    let place = address.split(['/', '\\', '?', '#']).next()?.rsplit('@').next()?;
    match place.strip_prefix('[') {
        Some(bracketed) => valid(bracketed.split(']').next()?),
        None => valid(place.split(':').next()?),
    }
}

/// The host of a URL, as it is written. None if it has none, or a variable stands for it.
pub fn host_of(url: &str) -> Option<String> {
    let (scheme, address) = url.split_once("://")?;
    (scheme != "file").then(|| of_address(address))?
}

/// The host in `user@host:path`, as scp and git spell another machine's file.
pub fn host_of_remote(word: &str) -> Option<String> {
    if word.contains("://") {
        return host_of(word);
    }
    // A single letter is a drive.
    let (place, _) = word.split_once(':').filter(|(place, _)| place.len() > 1)?;
    (!place.contains('/')).then(|| of_address(place))?
}

/// For programs that take `example.com/page` as a URL too.
fn of_loose_url(word: &str) -> Option<String> {
    match word.contains("://") {
        true => host_of(word),
        false => of_address(word).filter(|host| {
            host.eq_ignore_ascii_case("localhost")
                || host.contains('.') && host.parse::<f64>().is_err()
        }),
    }
}

/// The host in a path such as `/dev/tcp/HOST/PORT`, which bash opens as a connection.
pub fn host_of_socket(path: &str) -> Option<String> {
    let place = path.strip_prefix("/dev/tcp/").or(path.strip_prefix("/dev/udp/"))?;
    valid(place.split('/').next()?)
}

fn in_code(code: &str) -> Vec<String> {
    let connects = CONNECTS.iter().any(|word| code.contains(word));
    let literals = code.split(['"', '\'', '`']).filter(|_| connects);
    literals.filter(|text| text.starts_with("http")).filter_map(host_of).collect()
}

impl Command {
    /// A default registry or a git remote's name is no host, since the command does not show it.
    pub fn hosts(&self) -> Vec<String> {
        let args: Vec<_> = self.args.iter().map(Arg::new).collect();
        let each = |words: &[Arg], read: fn(&str) -> Option<String>| -> Vec<_> {
            words.iter().filter_map(|word| read(&word.text)).collect()
        };
        let mut hosts = match &*self.program {
            "curl" => {
                let options = Options::parse(&args, CURL_VALUED);
                let mut urls = options.operands.clone();
                urls.extend(options.values("url x proxy").cloned());
                // Through a socket, the URL's host is only a label.
                urls.retain(|_| !options.has("unix-socket"));
                each(&urls, of_loose_url)
            }
            "wget" => each(&Options::parse(&args, WGET_VALUED).operands, of_loose_url),
            "http" | "https" | "xh" => {
                let operands = Options::parse(&args, "a o auth output").operands;
                each(&operands, of_loose_url).into_iter().take(1).collect()
            }
            "scp" | "rsync" => {
                let valued = "c e F i J o P S rsh exclude include filter chown";
                each(&Options::parse(&args, valued).operands, host_of_remote)
            }
            "git" => match self.operands()[..] {
                ["clone" | "fetch" | "pull" | "push" | "ls-remote", ref rest @ ..]
                | ["submodule", "add", ref rest @ ..] => {
                    // `main:main` is a pair of branches.
                    let remotes =
                        rest.iter().filter(|word| word.contains("://") || word.contains('@'));
                    remotes.filter_map(|word| host_of_remote(word)).collect()
                }
                _ => Vec::new(),
            },
            "docker" | "podman" => match self.operands()[..] {
                ["pull" | "push", .., image] => {
                    image.split_once('/').and_then(|own| of_loose_url(own.0)).into_iter().collect()
                }
                ["login", .., registry] => of_loose_url(registry).into_iter().collect(),
                _ => Vec::new(),
            },
            "npm" | "pnpm" | "yarn" | "pip" | "pip3" | "go" | "kubectl"
                if matches!(self.operands().first(), Some(&("config" | "env"))) =>
            {
                Vec::new()
            }
            program if listed(TAKE_HOST.0, program) => {
                let is_ssh = program.contains("ssh");
                let valued = format!("{} {}", TAKE_HOST.1, if is_ssh { "l" } else { "" });
                let options = Options::leading(&args, &valued);
                let host = options.operands.first().filter(|_| is_ssh || !options.has("l listen"));
                let read = |word: &Arg| host_of(&word.text).or_else(|| of_address(&word.text));
                let jumps = options.values("J").filter(|_| is_ssh);
                let jumps = jumps.flat_map(|list| list.text.split(',')).filter_map(of_address);
                jumps.chain(host.and_then(read)).collect()
            }
            program if listed(TAKE_URLS, program) => {
                let words = self.args.iter().filter(|word| !word.contains(char::is_whitespace));
                words.filter_map(|word| host_of(word)).collect()
            }
            _ => Vec::new(),
        };
        if listed("psql pg_dump pg_restore mysql mysqldump redis-cli mongosh", &self.program) {
            hosts.extend(
                Options::parse(&args, "h host").values("h host").filter_map(|own| valid(&own.text)),
            );
        }
        hosts.extend(self.code.iter().flat_map(|code| in_code(code)));
        hosts
    }
}
