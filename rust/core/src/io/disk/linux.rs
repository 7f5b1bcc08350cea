//! A folder held open, so that the kernel resolves one name for each file instead of a whole
//! path. On a store of small files, path look-up is a large share of a scan.

use std::ffi::OsStr;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, RawDir};
use rustix::io::Errno;

use super::{EntryKind, Opened, Stat, nanos, not_regular};

const FOLDER: OFlags = OFlags::DIRECTORY.union(OFlags::CLOEXEC);

pub struct Folder {
    fd: OwnedFd,
    /// Access times are evidence too, but only a file's owner may ask to leave them alone.
    keep_atime: AtomicBool,
}

#[allow(clippy::unnecessary_cast)] // The fields' types differ between architectures.
fn convert(stat: &fs::Stat) -> Stat {
    Stat {
        size: stat.st_size as u64,
        device: stat.st_dev as u64,
        inode: stat.st_ino as u64,
        modified: nanos(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
        changed: nanos(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
    }
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { fd: fs::open(path, FOLDER, Mode::empty())?, keep_atime: true.into() })
    }

    pub fn child(&self, name: &OsStr) -> io::Result<Self> {
        let fd = fs::openat(&self.fd, name, FOLDER | OFlags::NOFOLLOW, Mode::empty())?;
        Ok(Self { fd, keep_atime: self.keep_atime.load(Relaxed).into() })
    }

    pub fn list(&self, mut each: impl FnMut(&OsStr, EntryKind)) -> io::Result<()> {
        let mut buffer = [MaybeUninit::uninit(); 32 << 10];
        let mut entries = RawDir::new(&self.fd, &mut buffer);
        while let Some(entry) = entries.next() {
            let entry = entry?;
            let name = OsStr::from_bytes(entry.file_name().to_bytes());
            let file_type = match entry.file_type() {
                // If this fails too, opening the file reports why.
                FileType::Unknown => fs::statat(&self.fd, name, AtFlags::SYMLINK_NOFOLLOW)
                    .map_or(FileType::RegularFile, |stat| FileType::from_raw_mode(stat.st_mode)),
                known => known,
            };
            match file_type {
                FileType::RegularFile => each(name, EntryKind::File),
                FileType::Directory if name == "." || name == ".." => {}
                FileType::Directory => each(name, EntryKind::Folder),
                FileType::Symlink => each(name, EntryKind::Link),
                _ => each(name, EntryKind::Special),
            }
        }
        Ok(())
    }

    pub fn stat(&self, name: &OsStr) -> io::Result<Stat> {
        Ok(convert(&fs::statat(&self.fd, name, AtFlags::SYMLINK_NOFOLLOW)?))
    }

    pub fn file(&self, name: &OsStr) -> io::Result<Opened> {
        let mut flags = OFlags::CLOEXEC | OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::NOCTTY;
        flags.set(OFlags::NOATIME, self.keep_atime.load(Relaxed));
        let fd = match fs::openat(&self.fd, name, flags, Mode::empty()) {
            Err(Errno::PERM) if flags.contains(OFlags::NOATIME) => {
                self.keep_atime.store(false, Relaxed);
                fs::openat(&self.fd, name, flags - OFlags::NOATIME, Mode::empty())?
            }
            other => other?,
        };
        let stat = fs::fstat(&fd)?;
        if FileType::from_raw_mode(stat.st_mode) != FileType::RegularFile {
            return Err(not_regular());
        }
        Ok(Opened { file: fd.into(), stat: convert(&stat) })
    }
}
