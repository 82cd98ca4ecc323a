//! Reading files for an upload, and saving what a tool made.

use super::Folders;
use crate::home::{self, Home};
use base64::{Engine, prelude::BASE64_STANDARD};
use std::{
    fs,
    io::{self, ErrorKind, Read},
    path::{Path, PathBuf},
};
use tabwire_protocol::link::File;

/// The most that the files of one call may hold together.
const MAX_READ_BYTES: u64 = 50 << 20;
pub const MAX_PATH_BYTES: usize = 4096;
const MAX_FILES: usize = 1000;
const MAX_NAME_CHARS: usize = 60;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{path:?} is outside the allowed folders ({allowed}). The user can allow another with `--files DIR`.")]
    Outside { path: String, allowed: String },
    #[error("{0:?} is a dot-file or in a dot-folder, which tabwire never reads or writes.")]
    Hidden(String),
    #[error("A path has at most {MAX_PATH_BYTES} bytes. Give a shorter one.")]
    LongPath,
    #[error("{0:?} does not exist. Check the path.")]
    Missing(String),
    #[error("{0:?} is not a regular file. Name the files one by one.")]
    NotAFile(String),
    #[error("One call may send at most {MAX_FILES} files and {} MiB. Send fewer or smaller files.", MAX_READ_BYTES >> 20)]
    TooMuch,
    #[error("{0:?} already exists, and tabwire never overwrites a file. Choose another name.")]
    Exists(String),
    #[error("{:?}: {}{}", .0, .1, crate::error::advice(.1))]
    Io(String, io::Error),
}

pub fn read(paths: &[String], folders: &Folders, home: &Home) -> Result<Vec<File>, FileError> {
    if paths.len() > MAX_FILES {
        return Err(FileError::TooMuch);
    }
    let mut room = MAX_READ_BYTES;
    let mut read_one = |given: &String| {
        let path = folders.resolve(given, home)?;
        let failed = |error: io::Error| match error.kind() {
            ErrorKind::NotFound => FileError::Missing(given.clone()),
            _ => FileError::Io(given.clone(), error),
        };
        let found = path.metadata().map_err(failed)?;
        if !found.is_file() {
            return Err(FileError::NotAFile(given.clone()));
        }
        room = room.checked_sub(found.len()).ok_or(FileError::TooMuch)?;
        let mut bytes = Vec::new();
        fs::File::open(&path).and_then(|file| file.take(found.len()).read_to_end(&mut bytes)).map_err(failed)?;
        let name = Path::new(given).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mime = mime_guess::from_path(&name).first_or_octet_stream().to_string();
        Ok(File { name, mime, data_base64: BASE64_STANDARD.encode(bytes) })
    };
    paths.iter().map(&mut read_one).collect()
}

pub fn write(
    path: Option<&str>,
    name: &str,
    data_base64: &str,
    folders: &Folders,
    home: &Home,
) -> Result<PathBuf, FileError> {
    let failed = |error: io::Error| match error.kind() {
        ErrorKind::AlreadyExists => FileError::Exists(path.unwrap_or(name).to_owned()),
        _ => FileError::Io(path.unwrap_or(name).to_owned(), error),
    };
    let bytes = BASE64_STANDARD.decode(data_base64).map_err(|error| failed(io::Error::other(error)))?;
    match path {
        Some(given) => create(folders.resolve(given, home)?, &bytes),
        None => create_free(&home.files(), name, &bytes),
    }
    .map_err(failed)
}

/// The file appears whole or not at all. It comes from a signed-in browser, so it is for its owner alone.
pub(super) fn create(path: PathBuf, bytes: &[u8]) -> io::Result<PathBuf> {
    if path.symlink_metadata().is_ok() {
        return Err(ErrorKind::AlreadyExists.into());
    }
    match home::draft(&path, bytes)?.persist_noclobber(&path) {
        // Some file systems have only the rename that overwrites.
        Err(refusal) if refusal.error.kind() != ErrorKind::AlreadyExists => refusal.file.persist(&path)?,
        made => made?,
    };
    Ok(path)
}

/// `name` may come from a page's title, so only its plain characters are kept.
fn create_free(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    home::make_private_dir(folder).map_err(io::Error::other)?;
    let plain = |text: &str, most: usize| {
        let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|w| !w.is_empty()).collect();
        words.join("-").chars().take(most).collect::<String>()
    };
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, "bin"));
    let stem = Some(plain(stem, MAX_NAME_CHARS)).filter(|stem| !stem.is_empty()).unwrap_or_else(|| "file".into());
    let mut suffix = String::new();
    for number in 2.. {
        match create(folder.join(format!("{stem}{suffix}")).with_extension(plain(extension, 8)), bytes) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => suffix = format!("-{number}"),
            created => return created,
        }
    }
    Err(ErrorKind::AlreadyExists.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Disk {
        _guard: tempfile::TempDir,
        root: PathBuf,
        folders: Folders,
        home: Home,
    }

    fn disk() -> Disk {
        let guard = tempfile::Builder::new().prefix("files").tempdir().unwrap();
        let root = guard.path().canonicalize().unwrap();
        for file in ["work/a.txt", "work/.env", "work/.git/config", "work/state/private/x", "other/b.png", "workshop/c"]
        {
            create(root.join(file), b"hi").unwrap();
        }
        let folders = Folders::new(Some(root.join("work")), Some(&root), &[]).unwrap();
        Disk { _guard: guard, home: Home(root.join("work/state")), root, folders }
    }

    impl Disk {
        fn read(&self, path: &str) -> Result<Vec<File>, FileError> {
            read(&[path.to_owned()], &self.folders, &self.home)
        }

        fn write(&self, path: Option<&str>, name: &str) -> Result<PathBuf, FileError> {
            write(path, name, "bmV3", &self.folders, &self.home)
        }
    }

    #[test]
    fn reads_from_the_current_folder_and_named_ones() {
        let mut disk = disk();
        let file = File { name: "a.txt".into(), mime: "text/plain".into(), data_base64: "aGk=".into() };
        assert_eq!(disk.read("./a.txt").unwrap(), [file]);
        disk.folders = Folders::new(Some(disk.root.join("work")), None, &[disk.root.join("other")]).unwrap();
        assert_eq!(disk.read("../other/b.png").unwrap()[0].mime, "image/png");
    }

    #[test]
    fn refuses_what_is_outside_whether_or_not_it_exists() {
        let disk = disk();
        let own = ["state/private/x", "state/backups/x", "state/audit/x", "state/extension/launch.json"];
        for path in
            ["../other/b.png", "../other/none", "../workshop/c", "none/../../other/b.png"].into_iter().chain(own)
        {
            assert!(matches!(disk.read(path), Err(FileError::Outside { .. })), "{path}");
            assert!(matches!(disk.write(Some(path), ""), Err(FileError::Outside { .. })), "{path}");
        }
        for path in [".env", ".git/config", ".git/hooks/new"] {
            assert!(matches!(disk.read(path), Err(FileError::Hidden(_))), "{path}");
            assert!(matches!(disk.write(Some(path), ""), Err(FileError::Hidden(_))), "{path}");
        }
        assert!(matches!(disk.read("none.txt"), Err(FileError::Missing(_))));
        assert!(matches!(disk.read("state"), Err(FileError::NotAFile(_))));
    }

    #[cfg(unix)]
    #[test]
    fn follows_links_only_within_the_folder() {
        let disk = disk();
        for (link, target) in [("out", "../other"), ("secret", ".env"), ("same.txt", "a.txt"), ("loose", "../new")] {
            std::os::unix::fs::symlink(target, disk.root.join("work").join(link)).unwrap();
        }
        assert!(matches!(disk.read("out/b.png"), Err(FileError::Outside { .. })));
        assert!(matches!(disk.write(Some("out/new.txt"), ""), Err(FileError::Outside { .. })));
        assert!(matches!(disk.write(Some("loose"), ""), Err(FileError::Outside { .. })));
        assert!(matches!(disk.read("secret"), Err(FileError::Hidden(_))));
        assert_eq!(disk.read("same.txt").unwrap()[0].name, "same.txt");
    }

    #[test]
    fn a_broad_or_hidden_current_folder_is_not_allowed() {
        let mut disk = disk();
        let user_home = disk.root.join("work");
        let top = disk.root.ancestors().last().unwrap().to_owned();
        for current in [top, disk.root.clone(), user_home.clone(), user_home.join(".git")] {
            disk.folders = Folders::new(Some(current), Some(&user_home), &[]).unwrap();
            for file in ["a.txt", ".git/config"] {
                assert!(matches!(disk.read(user_home.join(file).to_str().unwrap()), Err(FileError::Outside { .. })));
            }
        }
    }

    #[test]
    fn refuses_too_many_bytes() {
        let disk = disk();
        fs::File::create(disk.root.join("work/big")).unwrap().set_len(MAX_READ_BYTES + 1).unwrap();
        assert!(matches!(disk.read("big"), Err(FileError::TooMuch)));
    }

    #[test]
    fn never_overwrites() {
        let disk = disk();
        assert!(matches!(disk.write(Some("a.txt"), ""), Err(FileError::Exists(_))));
        assert_eq!(fs::read(disk.root.join("work/a.txt")).unwrap(), b"hi");
        assert_eq!(fs::read(disk.write(Some("out/new.txt"), "").unwrap()).unwrap(), b"new");
        for expected in ["My-page.pdf", "My-page-2.pdf"] {
            assert_eq!(disk.write(None, "../My: page.pdf").unwrap(), disk.home.files().join(expected));
        }
    }
}
