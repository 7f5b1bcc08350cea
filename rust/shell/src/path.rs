//! Paths as text. The file system that they refer to may be on another machine.

/// Joins `path` to `cwd` and removes `.` and `..`. The result uses `/`, and stays relative if
/// `cwd` is unknown.
///
/// A backslash separates folders, unless the path lies under a POSIX root. Where `cwd` has a
/// drive letter, Git Bash's `/c/x` is `C:/x`.
pub fn resolve(cwd: Option<&str>, path: &str) -> String {
    let cwd = cwd.filter(|cwd| !cwd.is_empty());
    let joined = match cwd {
        Some(cwd) if has_drive(cwd) && path.starts_with('\\') && !is_absolute(path) => {
            format!("{}{path}", &cwd[..2])
        }
        Some(cwd) if has_drive(cwd) && mounted_drive(path).is_some() => {
            let rest = mounted_drive(path).unwrap_or(path);
            format!("{}:/{}", &rest[..1], &rest[1..])
        }
        Some(cwd) if !is_absolute(path) => format!("{cwd}/{path}"),
        _ => path.to_owned(),
    };
    if is_tidy(&joined) {
        return joined;
    } else if joined.starts_with('/') {
        return normalise("/", &joined);
    }
    let joined = joined.replace('\\', "/");
    let joined = joined.strip_prefix("//?/").filter(|rest| has_drive(rest)).unwrap_or(&joined);
    if has_drive(joined) {
        normalise(&format!("{}/", joined[..2].to_ascii_uppercase()), &joined[2..])
    } else {
        let slashes = joined.bytes().take(2).take_while(|&b| b == b'/').count();
        normalise(&joined[..slashes], joined)
    }
}

/// Whether this is a POSIX path that `resolve` would leave as it is.
pub fn is_tidy(path: &str) -> bool {
    let is_odd = |pair: &[u8]| (pair[0] == b'/') & matches!(pair[1], b'.' | b'/');
    // Without a branch for each byte, the compiler compares many at once.
    let may_be_odd = path.as_bytes().windows(2).fold(false, |any, pair| any | is_odd(pair));
    let mut names = path.as_bytes().split(|&byte| byte == b'/').skip(1);
    path.starts_with('/')
        && !path.ends_with('/')
        && !(may_be_odd && names.any(|name| matches!(name, b"" | b"." | b"..")))
}

/// The path from its drive letter on, if it is spelled as Git Bash, Cygwin or WSL spell it.
fn mounted_drive(path: &str) -> Option<&str> {
    let rest = ["/cygdrive/", "/mnt/", "/"].iter().find_map(|root| path.strip_prefix(root))?;
    matches!(rest.as_bytes(), [letter] | [letter, b'/', ..] if letter.is_ascii_alphabetic())
        .then_some(rest)
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.starts_with(r"\\") || has_drive(path)
}

pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

fn normalise(root: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            ".." if !root.is_empty() => {}
            _ => parts.push(part),
        }
    }
    if root.is_empty() && parts.is_empty() {
        ".".into()
    } else {
        root.to_owned() + &parts.join("/")
    }
}

pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// The end of the name, without its dot.
pub fn extension(path: &str) -> Option<&str> {
    file_name(path).trim_start_matches('.').rsplit_once('.').map(|(_, end)| end)
}

pub fn is_folder(path: &str) -> bool {
    path.ends_with('/') || matches!(file_name(path), "." | "..")
}

/// A name with an extension is taken for a file.
pub fn may_be_folder(path: &str) -> bool {
    is_folder(path)
        || extension(path).is_none_or(|end| end == "d" || end.bytes().all(|b| b.is_ascii_digit()))
}

pub fn is_disk_or_socket(path: &str) -> bool {
    let kinds =
        ["tcp/", "udp/", "sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "mapper/"];
    path.strip_prefix("/dev/").is_some_and(|name| kinds.iter().any(|kind| name.starts_with(kind)))
}

pub fn is_device(path: &str) -> bool {
    (path.starts_with("/dev/") && !path.starts_with("/dev/shm/"))
        || path.starts_with("/proc/self/fd/")
        || has_drive(path) && file_name(path).eq_ignore_ascii_case("nul")
}
