//! One write to one path. It is atomic, and happens only if the path is still as it was read.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf, is_separator};

use anyhow::{Context, Result};

use super::fault;
use crate::base::{digest, files};
use crate::document::Format;
use crate::model::artifact::{Blob, Slot};

/// Ends the name of a write in progress. The rest follows from the path, so recovery knows it.
const TEMPORARY: &str = ".adapters-tmp";

/// When a change is made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    DeleteFiles,
    DeleteFolders,
    Write,
    /// A lock or manifest, which tells of all the rest.
    Record,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub path: PathBuf,
    pub before: Option<Blob>,
    pub after: Option<Blob>,
    /// The file may hold what exists nowhere else, so it is synced before it replaces another.
    pub durable: bool,
    /// For an edit within a file: its format and the artifacts that were touched.
    pub format: Option<Format>,
    pub slots: Vec<Slot>,
}

/// Another program changed a path between our read and our write.
#[derive(Debug)]
pub struct Overtaken(pub PathBuf);

impl std::fmt::Display for Overtaken {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "another program keeps changing {}; try again when it is done", self.0.display())
    }
}

impl std::error::Error for Overtaken {}

/// What stands at `path`, without following a link there.
pub fn observe(path: &Path) -> Result<Option<Blob>> {
    let metadata = match fs::symlink_metadata(path) {
        Err(error) if files::is_absent(&error) => return Ok(None),
        metadata => metadata?,
    };
    Ok(Some(if metadata.is_symlink() {
        Blob::Link(fs::read_link(path)?)
    } else if metadata.is_dir() {
        Blob::Folder(files::mode(&metadata))
    } else {
        Blob::File {
            bytes: files::read_known(path, &metadata, files::MAX_FILE_BYTES)?.into(),
            mode: files::mode(&metadata),
        }
    }))
}

impl Change {
    pub fn new(path: PathBuf, before: Option<Blob>, after: Option<Blob>) -> Change {
        Change { path, before, after, durable: false, format: None, slots: Vec::new() }
    }

    /// The folder's mode is noted, for `undo` to give it back.
    pub fn remove_folder(path: PathBuf) -> Change {
        let mode = path.symlink_metadata().ok().filter(|it| it.is_dir()).and_then(|it| files::mode(&it));
        Change::new(path, Some(Blob::Folder(mode)), None)
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.after.as_ref().or(self.before.as_ref()), Some(Blob::Folder(_)))
    }

    pub fn stage(&self) -> Stage {
        match (&self.before, &self.after) {
            (Some(Blob::Folder(_)), None) => Stage::DeleteFolders,
            (_, Some(Blob::Folder(_))) => Stage::Write,
            _ if self.durable && self.slots.is_empty() => Stage::Record,
            (_, None) => Stage::DeleteFiles,
            _ => Stage::Write,
        }
    }

    /// Folders go deepest first, and come before what they hold.
    pub fn order(&self) -> (Stage, isize) {
        let length = self.path.as_os_str().len() as isize;
        match (self.stage(), &self.after) {
            (Stage::DeleteFolders, _) => (Stage::DeleteFolders, -(self.depth() as isize)),
            (stage, Some(Blob::Folder(_))) => (stage, length),
            (stage, _) => (stage, isize::MAX),
        }
    }

    fn depth(&self) -> usize {
        self.path
            .as_os_str()
            .as_encoded_bytes()
            .iter()
            .filter(|byte| is_separator(char::from(**byte)))
            .count()
    }

    fn temporary(&self) -> PathBuf {
        let name = digest::of_bytes(self.path.file_name().unwrap_or_default().as_encoded_bytes());
        self.path.with_file_name(format!(".{name}{TEMPORARY}"))
    }

    pub fn make(&self) -> Result<()> {
        self.make_with(&[])
    }

    /// `inside` are the changes that fill the folder which this one creates.
    pub fn make_with(&self, inside: &[&Change]) -> Result<()> {
        fault::point()?;
        let overtaken = || Overtaken(self.path.clone()).into();
        let done = match (&self.before, &self.after) {
            (_, Some(Blob::Folder(mode))) if !inside.is_empty() => {
                return self.make_tree(*mode, inside).inspect_err(|_| drop(self.tidy()));
            }
            (_, Some(Blob::Folder(_))) if self.path.is_dir() => Ok(()),
            (_, Some(folder @ Blob::Folder(_))) => create(&self.path, folder, 0).map(drop),
            // A folder that holds something of the user's stays.
            (Some(Blob::Folder(_)), None) => fs::remove_dir(&self.path).or(Ok(())),
            (before, None) if observe(&self.path)? != *before => return Err(overtaken()),
            (_, None) => {
                fs::remove_file(&self.path).or_else(|error| fs::remove_dir(&self.path).or(Err(error)))
            }
            (before, Some(after)) => {
                let staged = self.write_aside(after)?;
                fault::point()?;
                match before {
                    None => staged.persist_noclobber(&self.path).map_err(|error| error.error),
                    Some(_) if observe(&self.path)? != *before => return Err(overtaken()),
                    Some(before) => self.replace(staged, before),
                }
            }
        };
        done.map_err(
            |error| if error.kind() == io::ErrorKind::AlreadyExists { overtaken() } else { error.into() },
        )
    }

    /// The folder is filled under another name, so that one rename makes all of it appear.
    fn make_tree(&self, mode: Option<u32>, inside: &[&Change]) -> Result<()> {
        let (staged, _) = self.create_aside(&Blob::FOLDER)?;
        // A folder asks for every permission, so it shows which of them the umask lets through.
        let unmasked = files::mode(&staged.metadata()?).unwrap_or(0);
        set_folder_mode(&staged, mode)?;
        for Change { path, after, .. } in inside {
            fault::point()?;
            let (Some(blob), below) = (after, path.strip_prefix(&self.path)?) else { continue };
            let write = |mut file: fs::File| file.write_all(blob.bytes());
            create(&staged.join(below), blob, unmasked)
                .and_then(|file| file.map_or(Ok(()), write))
                .with_context(|| below.display().to_string())?;
        }
        fault::point()?;
        fs::rename(&staged, &self.path).map_err(|error| match self.path.symlink_metadata() {
            Ok(found) if found.is_dir() => Overtaken(self.path.clone()).into(),
            _ => error.into(),
        })
    }

    fn create_aside(&self, blob: &Blob) -> Result<(PathBuf, Option<fs::File>)> {
        let path = self.temporary();
        // One left by a run whose journal is elsewhere is only in the way.
        let attempt = || create(&path, blob, 0);
        let file = attempt().or_else(|_| self.tidy().and_then(|()| attempt()))?;
        Ok((path, file))
    }

    fn write_aside(&self, blob: &Blob) -> Result<tempfile::TempPath> {
        let (path, file) = self.create_aside(blob)?;
        let staged = tempfile::TempPath::try_from_path(path)?;
        if let Some(mut file) = file {
            file.write_all(blob.bytes())?;
            if self.durable && self.before.is_some() {
                keep_owner(&file, &self.path);
                file.sync_all()?;
            }
        }
        Ok(staged)
    }

    /// Where the system can swap two files, the one that comes out is checked, so that not even a
    /// write in the last instant is lost.
    fn replace(&self, staged: tempfile::TempPath, before: &Blob) -> io::Result<()> {
        fault::point()?;
        if exchange(&staged, &self.path).is_err() {
            return staged.persist(&self.path).map_err(|error| error.error);
        }
        fault::point()?;
        if observe(&staged).is_ok_and(|found| found.as_ref() == Some(before)) {
            return Ok(());
        }
        staged.persist(&self.path).map_err(|error| error.error)?;
        Err(io::ErrorKind::AlreadyExists.into())
    }

    /// Clears what an interrupted [`Change::make`] left behind.
    pub fn tidy(&self) -> io::Result<()> {
        let temporary = self.temporary();
        match temporary.symlink_metadata() {
            Ok(found) if found.is_dir() => fs::remove_dir_all(temporary),
            Ok(_) => fs::remove_file(temporary),
            Err(_) => Ok(()),
        }
    }
}

/// A file is returned empty, for its bytes to be written.
fn create(path: &Path, blob: &Blob, unmasked: u32) -> io::Result<Option<fs::File>> {
    match blob {
        Blob::Link(target) => link(target, path).map(|()| None),
        Blob::Folder(mode) => fs::create_dir(path).and_then(|()| set_folder_mode(path, *mode)).map(|()| None),
        _ => open_new(path, blob.mode(), unmasked).map(Some),
    }
}

/// Its owner keeps every right, or it could not be filled.
fn set_folder_mode(_path: &Path, _mode: Option<u32>) -> io::Result<()> {
    #[cfg(unix)]
    if let Some(mode) = _mode {
        use std::os::unix::fs::PermissionsExt;
        // The bits above the permissions are inherited, and give new files their group.
        let inherited = fs::metadata(_path)?.permissions().mode() & !0o777;
        fs::set_permissions(_path, PermissionsExt::from_mode(inherited | mode | 0o700))?;
    }
    Ok(())
}

/// The mode is exact, whatever the umask; without one the umask decides.
pub fn create_new(path: &Path, mode: Option<u32>) -> io::Result<fs::File> {
    open_new(path, mode, 0)
}

/// `unmasked` are the permissions that the umask is known to let through.
fn open_new(path: &Path, mode: Option<u32>, unmasked: u32) -> io::Result<fs::File> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode.unwrap_or(0o666));
    let file = options.write(true).create_new(true).open(path)?;
    #[cfg(unix)]
    if let Some(mode) = mode.filter(|mode| mode & !unmasked != 0) {
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode))?;
    }
    #[cfg(not(unix))]
    let _ = (mode, unmasked);
    Ok(file)
}

/// Only root can, and only root needs to: a file that it edits must stay its owner's.
fn keep_owner(_new: &fs::File, _old: &Path) {
    #[cfg(unix)]
    if let Ok(old) = fs::metadata(_old) {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(_new, Some(old.uid()), Some(old.gid()));
    }
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(windows)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_dir(target, path)
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
