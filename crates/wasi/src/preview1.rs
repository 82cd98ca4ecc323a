//! WASI preview 1, over one agent's folder. There is no environment, network or link.

use crate::{
    disk::{Disk, FileId, LONGEST_PATH, normal},
    error::Error,
    js,
};
use js_sys::{Date, Uint8Array, WebAssembly};
use std::collections::BTreeMap;

const STDERR_BYTES: usize = 64 << 10;
const MOST_OPEN: usize = 1000;
const MOST_PIECES: u64 = 1024;

enum Fault {
    Errno(u16),
    /// It ends the call.
    Fatal(Error),
}

const BAD_DESCRIPTOR: Fault = Fault::Errno(8);
const EXISTS: Fault = Fault::Errno(20);
const BAD_ADDRESS: Fault = Fault::Errno(21);
const INVALID: Fault = Fault::Errno(28);
const IS_FOLDER: Fault = Fault::Errno(31);
const TOO_MANY_OPEN: Fault = Fault::Errno(33);
const NAME_TOO_LONG: Fault = Fault::Errno(37);
const MISSING: Fault = Fault::Errno(44);
const UNSUPPORTED: Fault = Fault::Errno(52);
const NOT_FOLDER: Fault = Fault::Errno(54);
const NOT_EMPTY: Fault = Fault::Errno(55);
const CANNOT_SEEK: Fault = Fault::Errno(70);

const FOLDER_TYPE: u64 = 3;
const FILE_TYPE: u64 = 4;
const RIGHT_TO_WRITE: u64 = 1 << 6;

impl From<Error> for Fault {
    fn from(error: Error) -> Fault {
        if matches!(error, Error::BadName(_)) { INVALID } else { Fault::Fatal(error) }
    }
}

type Did<T = ()> = Result<T, Fault>;

enum Open {
    Stderr,
    Folder(String),
    File(Cursor),
}

struct Cursor {
    id: FileId,
    at: u64,
    writes: bool,
    appends: bool,
}

pub struct System<'a> {
    disk: &'a mut Disk,
    memory: WebAssembly::Memory,
    args: Vec<String>,
    open: BTreeMap<u64, Open>,
    pub stderr: Vec<u8>,
}

impl<'a> System<'a> {
    pub fn new(
        disk: &'a mut Disk,
        memory: WebAssembly::Memory,
        args: Vec<String>,
        stdin: FileId,
        stdout: FileId,
    ) -> Self {
        let stream = |id, writes| Open::File(Cursor { id, at: 0, writes, appends: writes });
        let open = (0..).zip([stream(stdin, false), stream(stdout, true), Open::Stderr, Open::Folder(String::new())]);
        System { disk, memory, args, open: open.collect(), stderr: Vec::new() }
    }

    /// Gives the call's error number.
    pub async fn call(&mut self, name: &str, args: &[u64]) -> Result<u16, Error> {
        match self.dispatch(name, args).await {
            Ok(()) => Ok(0),
            Err(Fault::Errno(errno)) => Ok(errno),
            Err(Fault::Fatal(error)) => Err(error),
        }
    }

    async fn dispatch(&mut self, name: &str, args: &[u64]) -> Did {
        match (name, args) {
            ("args_sizes_get", &[count, size]) => {
                self.put_size(count, self.args.len() as u64)?;
                self.put_size(size, self.args.iter().map(|arg| arg.len() as u64 + 1).sum())
            }
            ("args_get", &[pointers, mut at]) => (0..).zip(&self.args).try_for_each(|(index, arg)| {
                self.put_size(pointers + 4 * index, at)?;
                self.put(at, &[arg.as_bytes(), &[0]].concat()).map(|()| at += arg.len() as u64 + 1)
            }),
            ("environ_sizes_get", &[count, size]) => self.put_size(count, 0).and(self.put_size(size, 0)),
            ("environ_get" | "sched_yield" | "fd_advise" | "fd_sync" | "fd_datasync" | "fd_fdstat_set_flags", _) => {
                Ok(())
            }
            ("clock_res_get", &[_, to]) => self.put_words(to, &[1_000_000]),
            ("clock_time_get", &[clock, _, to]) => self.put_words(to, &[now_ns(clock)]),
            ("random_get", &[at, length]) => {
                let all = self.view(at, length)?;
                (0..all.length())
                    .step_by(1 << 16)
                    .for_each(|from| js::fill_randomly(&all.subarray(from, from + (1 << 16))));
                Ok(())
            }
            ("poll_oneoff", &[from, to, count @ 1..=MOST_PIECES, done]) => self.poll(from, to, count, done).await,

            ("fd_prestat_get", &[3, to]) => self.put_words(to, &[1 << 32]),
            ("fd_prestat_get", _) => Err(BAD_DESCRIPTOR),
            ("fd_prestat_dir_name", &[3, to, _]) => self.put(to, b"/"),
            ("fd_close", &[fd]) => self.open.remove(&fd).map(drop).ok_or(BAD_DESCRIPTOR),
            ("fd_renumber", &[from, to]) => {
                self.open.remove(&from).map(|open| drop(self.open.insert(to, open))).ok_or(BAD_DESCRIPTOR)
            }
            ("fd_fdstat_get", &[fd, to]) => self.put_words(to, &[self.status(fd)?[2], u64::MAX, u64::MAX]),
            ("fd_filestat_get", &[fd, to]) => self.put_words(to, &self.status(fd)?),
            ("fd_read", &[fd, pieces, count, done]) => self.transfer(fd, (pieces, count), None, false, done).await,
            ("fd_write", &[fd, pieces, count, done]) => self.transfer(fd, (pieces, count), None, true, done).await,
            ("fd_pread", &[fd, pieces, count, at, done]) => {
                self.transfer(fd, (pieces, count), Some(at), false, done).await
            }
            ("fd_pwrite", &[fd, pieces, count, at, done]) => {
                self.transfer(fd, (pieces, count), Some(at), true, done).await
            }
            ("fd_seek", &[fd, by, whence, to]) => self.seek(fd, by as i64, whence, to),
            ("fd_tell", &[fd, to]) => self.seek(fd, 0, 1, to),
            ("fd_filestat_set_size", &[fd, size]) => {
                let id = Some(self.cursor(fd)?).filter(|cursor| cursor.writes).ok_or(BAD_DESCRIPTOR)?.id;
                Ok(self.disk.resize(id, size).await?)
            }
            ("fd_filestat_set_times", &[fd, _, modified, which]) => {
                self.cursor(fd).map(|cursor| cursor.id).map(|id| self.set_time(id, modified, which))
            }
            ("fd_readdir", &[fd, to, room, skip, done]) => self.list(fd, to, room, skip, done),

            ("path_open", &[fd, _, at, length, how, rights, _, flags, to]) => {
                let open = self
                    .open_path(self.path(fd, at, length)?, how, rights & RIGHT_TO_WRITE != 0, flags & 1 != 0)
                    .await?;
                let fd = (4..).find(|fd| !self.open.contains_key(fd)).unwrap_or_default();
                self.open.insert(fd, open);
                self.put_size(to, fd)
            }
            ("path_filestat_get", &[fd, _, at, length, to]) => {
                self.put_words(to, &self.status_of(self.look_up(&self.path(fd, at, length)?)?))
            }
            ("path_filestat_set_times", &[fd, _, at, length, _, modified, which]) => {
                self.look_up(&self.path(fd, at, length)?)?
                    .into_iter()
                    .for_each(|id| self.set_time(id, modified, which));
                Ok(())
            }
            ("path_create_directory", &[fd, at, length]) => {
                let path = self.path(fd, at, length)?;
                if self.look_up(&path).is_ok() {
                    return Err(EXISTS);
                }
                self.disk.folders.insert(path);
                Ok(self.disk.spend(0)?)
            }
            ("path_remove_directory", &[fd, at, length]) => {
                let path = self.path(fd, at, length)?;
                match self.look_up(&path)? {
                    Some(_) => Err(NOT_FOLDER),
                    None if self.disk.children(&path).is_empty() => {
                        self.disk.folders.take(&path).map(drop).ok_or(INVALID)
                    }
                    None => Err(NOT_EMPTY),
                }
            }
            ("path_unlink_file", &[fd, at, length]) => {
                let path = self.path(fd, at, length)?;
                self.look_up(&path)?.and(self.disk.names.remove(&path)).map(drop).ok_or(IS_FOLDER)
            }
            ("path_rename", &[fd, at, length, new_fd, new_at, new_length]) => {
                let (old, new) = (self.path(fd, at, length)?, self.path(new_fd, new_at, new_length)?);
                let id = self.look_up(&old)?.ok_or(UNSUPPORTED)?;
                if self.disk.name(id, &new)? != old {
                    self.disk.names.remove(&old);
                }
                Ok(())
            }
            ("path_readlink", _) => Err(INVALID),
            _ => Err(UNSUPPORTED),
        }
    }

    fn view(&self, at: u64, length: u64) -> Did<Uint8Array> {
        let all = Uint8Array::new(&self.memory.buffer());
        let end = at.checked_add(length).filter(|end| *end <= all.length().into()).ok_or(BAD_ADDRESS)?;
        Ok(all.subarray(at as u32, end as u32))
    }

    fn words(&self, at: u64, count: u64) -> Did<Vec<u64>> {
        Ok(self.view(at, 8 * count)?.to_vec().as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)).collect())
    }

    fn put(&self, at: u64, bytes: &[u8]) -> Did {
        self.view(at, bytes.len() as u64).map(|view| view.copy_from(bytes))
    }

    fn put_size(&self, at: u64, size: u64) -> Did {
        self.put(at, &(size as u32).to_le_bytes())
    }

    fn put_words(&self, at: u64, words: &[u64]) -> Did {
        self.put(at, &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
    }

    fn folder(&self, fd: u64) -> Did<&str> {
        if let Open::Folder(path) = self.open.get(&fd).ok_or(BAD_DESCRIPTOR)? { Ok(path) } else { Err(NOT_FOLDER) }
    }

    fn cursor(&mut self, fd: u64) -> Did<&mut Cursor> {
        if let Some(Open::File(cursor)) = self.open.get_mut(&fd) { Ok(cursor) } else { Err(BAD_DESCRIPTOR) }
    }

    fn path(&self, fd: u64, at: u64, length: u64) -> Did<String> {
        let folder = self.folder(fd)?;
        if length.saturating_add(folder.len() as u64) > LONGEST_PATH as u64 {
            return Err(NAME_TOO_LONG);
        }
        Ok(normal(&format!("{folder}/{}", String::from_utf8_lossy(&self.view(at, length)?.to_vec()))))
    }

    /// `None` is a folder.
    fn look_up(&self, path: &str) -> Did<Option<FileId>> {
        let file = self.disk.names.get(path).copied();
        if file.is_some() || self.disk.is_folder(path) { Ok(file) } else { Err(MISSING) }
    }

    fn status_of(&self, id: Option<FileId>) -> [u64; 8] {
        let Some(id) = id else { return [0, 1, FOLDER_TYPE, 1, 0, 0, 0, 0] };
        let file = &self.disk.files[id];
        let time = (file.modified_ms as u64).saturating_mul(1_000_000);
        [0, id as u64 + 2, FILE_TYPE, 1, file.bytes, time, time, time]
    }

    fn status(&self, fd: u64) -> Did<[u64; 8]> {
        Ok(match self.open.get(&fd).ok_or(BAD_DESCRIPTOR)? {
            Open::Stderr => [0; 8],
            Open::Folder(_) => self.status_of(None),
            Open::File(cursor) => self.status_of(Some(cursor.id)),
        })
    }

    fn set_time(&mut self, id: FileId, given_ns: u64, which: u64) {
        let (to_given, to_now) = (which & 4 != 0, which & 8 != 0);
        if to_given || to_now {
            self.disk.files[id].modified_ms = if to_now { Date::now() } else { (given_ns / 1_000_000) as f64 };
        }
    }

    async fn open_path(&mut self, path: String, how: u64, writes: bool, appends: bool) -> Did<Open> {
        let [creates, wants_folder, must_be_new, truncates] = [1, 2, 4, 8].map(|bit| how & bit != 0);
        let id = match self.look_up(&path) {
            _ if self.open.len() >= MOST_OPEN => return Err(TOO_MANY_OPEN),
            Ok(_) if creates && must_be_new => return Err(EXISTS),
            Ok(None) if creates || truncates => return Err(IS_FOLDER),
            Ok(None) => return Ok(Open::Folder(path)),
            Ok(Some(_)) if wants_folder => return Err(NOT_FOLDER),
            Ok(Some(id)) => id,
            Err(_) if creates => {
                let id = self.disk.make();
                self.disk.name(id, &path).map(|_| id)?
            }
            Err(fault) => return Err(fault),
        };
        if truncates {
            self.disk.resize(id, 0).await?;
        }
        Ok(Open::File(Cursor { id, at: 0, writes, appends }))
    }

    /// Reads or writes a list of pieces of the module's memory, at `offset` or else at the cursor.
    async fn transfer(
        &mut self,
        fd: u64,
        (pieces, count): (u64, u64),
        offset: Option<u64>,
        writes: bool,
        done: u64,
    ) -> Did {
        let mut total = 0;
        for piece in self.words(pieces, count.min(MOST_PIECES))? {
            let view = self.view(piece & 0xffff_ffff, piece >> 32)?;
            let mut moved = view.length();
            match self.open.get_mut(&fd) {
                Some(Open::Stderr) if writes => {
                    self.stderr.extend(view.subarray(0, (STDERR_BYTES - self.stderr.len()) as u32).to_vec())
                }
                Some(Open::File(cursor)) if cursor.writes || !writes => {
                    let at = offset.map_or(cursor.at, |offset| offset.saturating_add(total));
                    let at = if writes && cursor.appends { self.disk.files[cursor.id].bytes } else { at };
                    if writes {
                        self.disk.write(cursor.id, at, &view).await?
                    } else {
                        moved = self.disk.read(cursor.id, at, &view).await?
                    }
                    if offset.is_none() {
                        cursor.at = at.saturating_add(moved.into());
                    }
                }
                _ => return Err(BAD_DESCRIPTOR),
            }
            total += u64::from(moved);
        }
        self.put_size(done, total)
    }

    fn seek(&mut self, fd: u64, by: i64, whence: u64, to: u64) -> Did {
        let size = self.status(fd)?[4];
        let cursor = self.cursor(fd).or(Err(CANNOT_SEEK))?;
        let at =
            [0, cursor.at, size].get(whence as usize).and_then(|from| from.checked_add_signed(by)).ok_or(INVALID)?;
        cursor.at = at;
        self.put_words(to, &[at])
    }

    fn list(&self, fd: u64, to: u64, room: u64, skip: u64, done: u64) -> Did {
        let mut bytes = Vec::new();
        for (next, (name, id)) in (1u64..).zip(self.disk.children(self.folder(fd)?)).filter(|(next, _)| *next > skip) {
            let [_, inode, kind, ..] = self.status_of(id);
            bytes.extend([next, inode, name.len() as u64 | kind << 32].map(u64::to_le_bytes).as_flattened());
            bytes.extend(name.bytes());
        }
        bytes.truncate(room as usize);
        self.put(to, &bytes).and(self.put_size(done, bytes.len() as u64))
    }

    /// A file is always ready, so the first event is one of those, or else the earliest timer.
    async fn poll(&mut self, from: u64, to: u64, count: u64, done: u64) -> Did {
        let wait_ns = |&[_, kind, clock, time, _, flags]: &[u64; 6]| match kind & 0xff {
            0 if flags & 1 != 0 => time.saturating_sub(now_ns(clock & 0xffff_ffff)),
            0 => time,
            _ => 0,
        };
        let words = self.words(from, 6 * count)?;
        let first = words.as_chunks().0.iter().min_by_key(|wanted| wait_ns(wanted)).ok_or(INVALID)?;
        js::sleep(wait_ns(first).div_ceil(1_000_000) as f64).await;
        self.put_words(to, &[first[0], (first[1] & 0xff) << 16, 0, 0]).and(self.put_size(done, 1))
    }
}

fn now_ns(clock: u64) -> u64 {
    if clock == 0 { Date::now() as u64 * 1_000_000 } else { (js::running_ms() * 1e6) as u64 }
}
