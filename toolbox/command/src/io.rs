//! Input and output in large blocks, since each call to the host is dear.

use crate::{About, Failure, Result, fail};
use std::{
    fs::File,
    io::{self, Read, Write},
    os::fd::FromRawFd,
    sync::atomic::{AtomicBool, Ordering},
};

pub const BLOCK: usize = 256 << 10;

/// A file, or standard input for `-`.
pub fn open(name: &str) -> Result<File> {
    static IS_TAKEN: AtomicBool = AtomicBool::new(false);
    if name == "-" || name == "/dev/stdin" {
        if IS_TAKEN.swap(true, Ordering::Relaxed) {
            fail!("standard input can be read only once");
        }
        // SAFETY: the descriptor is open at the start, and this is its only owner.
        return Ok(unsafe { File::from_raw_fd(0) });
    }
    let file = File::open(name).about(name)?;
    if file.metadata()?.is_dir() {
        fail!("{name}: Is a directory");
    }
    Ok(file)
}

pub fn read(name: &str) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    open(name)?.read_to_end(&mut all).about(name)?;
    Ok(all)
}

/// Gives all of the input, in blocks that are full but for the last.
pub fn blocks(mut from: impl Read, size: usize, mut work: impl FnMut(&mut [u8]) -> Result<()>) -> Result<()> {
    let mut block = vec![0; size];
    loop {
        let mut filled = 0;
        while filled < size {
            match from.read(&mut block[filled..])? {
                0 => return if filled > 0 { work(&mut block[..filled]) } else { Ok(()) },
                read => filled += read,
            }
        }
        crate::hot(|| work(&mut block))?;
    }
}

#[inline]
pub fn chomp(line: &[u8], end: u8) -> &[u8] {
    line.strip_suffix(&[end]).unwrap_or(line)
}

/// Each line, with its end if it has one.
#[inline]
pub fn lines_of(mut text: &[u8], end: u8) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let line;
        (line, text) = text.split_at(memchr::memchr(end, text).map_or(text.len(), |at| at + 1));
        (!line.is_empty()).then_some(line)
    })
}

/// Reads lines without copying them.
pub struct Lines {
    from: File,
    /// What ends a line.
    pub end: u8,
    buffer: Vec<u8>,
    start: usize,
    filled: usize,
}

impl Lines {
    pub fn new(from: File, end: u8) -> Lines {
        Lines { from, end, buffer: vec![0; BLOCK], start: 0, filled: 0 }
    }

    /// What has been read and not yet taken.
    #[inline]
    pub fn waiting(&self) -> &[u8] {
        &self.buffer[self.start..self.filled]
    }

    /// Adds to [`Self::waiting`], unless the input has ended.
    pub fn read_more(&mut self) -> Result<bool> {
        self.buffer.copy_within(self.start..self.filled, 0);
        (self.start, self.filled) = (0, self.filled - self.start);
        if self.filled == self.buffer.len() {
            self.buffer.resize(self.filled * 2, 0);
        }
        let read = self.from.read(&mut self.buffer[self.filled..])?;
        self.filled += read;
        Ok(read > 0)
    }

    #[inline]
    pub fn take(&mut self, count: usize) -> &[u8] {
        self.start += count;
        &self.buffer[self.start - count..self.start]
    }

    pub fn has_ended(&mut self) -> Result<bool> {
        Ok(self.start == self.filled && !self.read_more()?)
    }

    #[inline]
    fn until(&mut self, find: impl Fn(u8, &[u8]) -> Option<usize>) -> Result<Option<&[u8]>> {
        let count = loop {
            match find(self.end, self.waiting()) {
                Some(at) => break at + 1,
                None if self.read_more()? => {}
                None => break self.waiting().len(),
            }
        };
        Ok((count > 0).then(|| self.take(count)))
    }

    /// The next line, with its end if it has one.
    #[inline]
    pub fn line(&mut self) -> Result<Option<&[u8]>> {
        self.until(memchr::memchr)
    }

    /// As many whole lines as are at hand.
    pub fn many(&mut self) -> Result<Option<&[u8]>> {
        self.until(memchr::memrchr)
    }
}

/// Buffered output. A write that fails ends the program, so callers need not check each one.
pub struct Out {
    to: File,
    buffer: Vec<u8>,
}

impl Out {
    pub(crate) fn stdout() -> Out {
        // SAFETY: the descriptor is open at the start, and `main` calls this once.
        Out::to(unsafe { File::from_raw_fd(1) })
    }

    pub fn to(to: File) -> Out {
        Out { to, buffer: Vec::new() }
    }

    pub fn create(name: &str) -> Result<Out> {
        File::create(name).about(name).map(Out::to)
    }

    #[inline]
    pub fn put(&mut self, bytes: impl AsRef<[u8]>) {
        let bytes = bytes.as_ref();
        if self.buffer.len() + bytes.len() >= BLOCK {
            self.send(bytes);
        } else {
            self.buffer.extend_from_slice(bytes);
        }
    }

    #[inline]
    pub fn line(&mut self, bytes: impl AsRef<[u8]>) {
        self.ended(bytes.as_ref(), b'\n');
    }

    #[inline]
    pub fn ended(&mut self, bytes: &[u8], end: u8) {
        self.put(bytes);
        self.buffer.push(end);
    }

    /// A number, padded on the left to `width`.
    pub fn number(&mut self, mut number: u64, width: usize) {
        let (mut digits, mut start) = ([b' '; 24], 24);
        while number > 0 || start == 24 {
            start -= 1;
            digits[start] = b'0' + (number % 10) as u8;
            number /= 10;
        }
        self.put(&digits[start.min(24 - width.min(24))..]);
    }

    #[cold]
    fn send(&mut self, more: &[u8]) {
        if let Err(error) = self.to.write_all(&self.buffer).and_then(|()| self.to.write_all(more)) {
            eprintln!("write error: {}", Failure::from(error).0);
            std::process::exit(2);
        }
        self.buffer.clear();
    }
}

impl Write for Out {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.put(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.send(&[]);
        Ok(())
    }
}

impl Drop for Out {
    fn drop(&mut self) {
        self.send(&[]);
    }
}
