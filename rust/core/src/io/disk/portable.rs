//! A folder by its path, for systems other than Linux.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{EntryKind, Opened, Stat};

pub struct Folder(PathBuf);

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(path.to_owned()))
    }

    pub fn child(&self, name: &OsStr) -> io::Result<Self> {
        Ok(Self(self.0.join(name)))
    }

    pub fn list(&self, mut each: impl FnMut(&OsStr, EntryKind)) -> io::Result<()> {
        for entry in fs::read_dir(&self.0)? {
            let entry = entry?;
            let kind = match entry.file_type()? {
                kind if kind.is_file() => EntryKind::File,
                kind if kind.is_dir() => EntryKind::Folder,
                kind if kind.is_symlink() => EntryKind::Link,
                _ => EntryKind::Special,
            };
            each(&entry.file_name(), kind);
        }
        Ok(())
    }

    pub fn stat(&self, name: &OsStr) -> io::Result<Stat> {
        Ok((&fs::symlink_metadata(self.0.join(name))?).into())
    }

    pub fn file(&self, name: &OsStr) -> io::Result<Opened> {
        super::open_checked(&self.0.join(name))
    }
}
