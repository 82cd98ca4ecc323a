//! Reading and saving a file of any size, a part at a time.

use super::{
    Folders,
    files::{FileError, create},
};
use crate::home::Home;
use base64::{Engine, prelude::BASE64_STANDARD};
use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::PathBuf,
};
use tabwire_protocol::toolbox::PART_BYTES;

pub fn read(given: &str, offset: u64, folders: &Folders, home: &Home) -> Result<String, FileError> {
    let path = folders.resolve(given, home)?;
    if !path.is_file() {
        return Err(if path.exists() { FileError::NotAFile } else { FileError::Missing }(given.into()));
    }
    let mut bytes = Vec::new();
    let reading = File::open(path).and_then(|mut file| {
        file.seek(SeekFrom::Start(offset))?;
        file.take(PART_BYTES as u64).read_to_end(&mut bytes)
    });
    reading.map(|_| BASE64_STANDARD.encode(bytes)).map_err(|error| FileError::Io(given.into(), error))
}

pub fn write(
    given: &str,
    offset: u64,
    data_base64: &str,
    is_last: bool,
    folders: &Folders,
    home: &Home,
) -> Result<PathBuf, FileError> {
    let path = folders.resolve(given, home)?;
    // A dot-file, which no tool can name.
    let draft = path.with_file_name(format!(".{}.tabwire-part", path.file_name().unwrap_or_default().display()));
    if offset == 0 || path.exists() {
        let _ = fs::remove_file(&draft);
    }
    if path.exists() {
        return Err(FileError::Exists(given.into()));
    }
    let adding = || {
        let bytes = BASE64_STANDARD.decode(data_base64).map_err(io::Error::other)?;
        match offset {
            0 => drop(create(draft.clone(), &bytes)?),
            _ if draft.metadata()?.len() == offset => {
                let added = File::options().append(true).open(&draft)?.write_all(&bytes);
                // It would go on filling the disk, out of sight.
                added.inspect_err(|_| drop(fs::remove_file(&draft)))?;
            }
            _ => return Err(io::Error::other("another call is saving to it")),
        }
        if is_last { fs::rename(&draft, &path) } else { Ok(()) }
    };
    adding().map_err(|error| FileError::Io(given.into(), error))?;
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_appears_with_its_last_part_and_replaces_none() {
        let guard = tempfile::Builder::new().prefix("parts").tempdir().unwrap();
        let root = guard.path().canonicalize().unwrap();
        let (folders, home) = (Folders::new(Some(root.clone()), None, &[]).unwrap(), Home(root.join("state")));
        write("a", 0, "b25l", false, &folders, &home).unwrap();
        assert!(matches!(read("a", 0, &folders, &home), Err(FileError::Missing(_))));
        assert!(matches!(write("a", 9, "dHdv", true, &folders, &home), Err(FileError::Io(..))));
        write("a", 3, "dHdv", true, &folders, &home).unwrap();
        assert_eq!(read("a", 3, &folders, &home).unwrap(), "dHdv");
        assert!(matches!(write("a", 0, "", true, &folders, &home), Err(FileError::Exists(_))));
        assert!(matches!(read("../a", 0, &folders, &home), Err(FileError::Outside { .. })));
        assert_eq!(fs::read_dir(&root).unwrap().count(), 1);
    }
}
