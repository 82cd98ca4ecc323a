//! Keys under `HKCU`, by which Windows browsers find a native host. Other platforms have none.

pub use platform::{read, remove, write};

#[cfg(windows)]
mod platform {
    use std::io;
    use windows_registry::CURRENT_USER;

    pub fn read(key: &str) -> Option<String> {
        CURRENT_USER.open(key).and_then(|key| key.get_string("")).ok()
    }

    pub fn write(key: &str, value: &str) -> io::Result<()> {
        CURRENT_USER.create(key).and_then(|key| key.set_string("", value)).map_err(io::Error::other)
    }

    pub fn remove(key: &str) -> io::Result<()> {
        CURRENT_USER.remove_tree(key).map_err(io::Error::other)
    }
}

#[cfg(not(windows))]
mod platform {
    use std::io;

    pub fn read(_: &str) -> Option<String> {
        None
    }

    pub fn write(_: &str, _: &str) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn remove(_: &str) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
