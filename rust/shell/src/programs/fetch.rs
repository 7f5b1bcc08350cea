//! Programs that download to a file.

use super::Call;
use crate::Result;
use crate::options::Options;
use crate::word::Arg;

pub fn curl(call: &mut Call) -> Result<()> {
    let options = call.options(
        "o D c b d F H X u A e m w x T K r C E U Y y z output output-dir dump-header cookie-jar \
         cookie data data-raw data-binary data-urlencode json form header request user user-agent \
         referer max-time write-out proxy upload-file config",
    );
    let uploads = options.values("d data data-binary json F form").filter_map(|data| {
        let file = data.text.strip_prefix('@').or_else(|| Some(data.text.split_once("=@")?.1))?;
        Some(Arg::new(file.split(';').next()?))
    });
    call.reads(&uploads.collect::<Vec<_>>())?;
    call.reads(options.values("T K upload-file config"))?;
    let mut files: Vec<_> = options.values("o output").cloned().collect();
    if options.has("O remote-name remote-name-all") {
        files.extend(remote_names(&options));
    }
    save(call, options.value("output-dir"), &files)?;
    call.writes(options.values("D c dump-header cookie-jar"))
}

pub fn wget(call: &mut Call) -> Result<()> {
    let options = call.options(
        "O o a P i t T U e w output-document output-file append-output directory-prefix \
         input-file header user-agent post-data post-file body-file",
    );
    call.reads(options.values("post-file body-file"))?;
    call.writes(options.values("o a output-file append-output"))?;
    match options.value("O output-document") {
        Some(file) => save(call, None, std::slice::from_ref(file)),
        None if options.has("spider r m recursive mirror") => Ok(()),
        None => save(call, options.value("P directory-prefix"), &remote_names(&options)),
    }
}

fn save(call: &mut Call, folder: Option<&Arg>, files: &[Arg]) -> Result<()> {
    files.iter().try_for_each(|file| {
        let file = folder.map_or(file.clone(), |dir| dir.join(file));
        call.shell.remember(&file, None, false)?;
        call.writes([&file])
    })
}

/// The last part of each URL's path.
fn remote_names(options: &Options) -> Vec<Arg> {
    let name = |url: &Arg| {
        let path = url.text.split_once("://")?.1.split(['?', '#']).next()?;
        Some(Arg::new(path.rsplit_once('/')?.1)).filter(|name| !name.text.is_empty())
    };
    options.operands.iter().filter_map(name).collect()
}
