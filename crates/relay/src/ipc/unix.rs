//! Unix sockets, in a folder that only the owner can enter, and refused to any other user.

use std::{
    fs, io,
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
};
use tokio::net::{UnixListener, UnixStream};

pub type Stream = UnixStream;

/// The room in a socket address on macOS. Linux has four bytes more.
const ADDRESS_BYTES: usize = 104;

pub struct Listener(UnixListener);

impl Listener {
    pub fn bind(path: &Path) -> io::Result<Self> {
        // A socket that is bound but not yet listening looks dead, so it gets its name last.
        let unready = path.with_extension("new");
        let listener = by_short_path(&unready, |path| UnixListener::bind(path))?;
        fs::set_permissions(&unready, fs::Permissions::from_mode(0o600))?;
        fs::rename(unready, path)?;
        Ok(Self(listener))
    }

    pub async fn accept(&mut self) -> io::Result<Stream> {
        loop {
            if let Ok(stream) = same_user(self.0.accept().await?.0) {
                return Ok(stream);
            }
        }
    }
}

pub async fn connect(path: &Path) -> io::Result<Stream> {
    let (_link, path) = short_path(path)?;
    loop {
        match UnixStream::connect(&path).await {
            // The host's queue of new connections is full.
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => tokio::time::sleep(crate::process::POLL).await,
            stream => return same_user(stream?),
        }
    }
}

/// Sets an endpoint's time to now. A socket cannot be opened for that.
pub fn touch(path: &Path) -> io::Result<()> {
    let path = std::ffi::CString::new(path.as_os_str().as_encoded_bytes())?;
    // SAFETY: the path ends in a zero byte, and null times mean now.
    if unsafe { libc::utimes(path.as_ptr(), std::ptr::null()) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

fn same_user(stream: Stream) -> io::Result<Stream> {
    // SAFETY: `geteuid` cannot fail.
    let ours = stream.peer_cred()?.uid() == unsafe { libc::geteuid() };
    if ours { Ok(stream) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

fn by_short_path<T>(path: &Path, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let (_link, path) = short_path(path)?;
    open(&path)
}

/// A path too long for a socket address is reached through a link to its folder, which lasts as long as the guard.
fn short_path(path: &Path) -> io::Result<(Option<tempfile::TempDir>, std::path::PathBuf)> {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if path.as_os_str().len() >= ADDRESS_BYTES => {
            let guard = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o700)).tempdir_in("/tmp")?;
            let link = guard.path().join("d");
            symlink(folder, &link)?;
            Ok((Some(guard), link.join(name)))
        }
        _ => Ok((None, path.to_owned())),
    }
}
