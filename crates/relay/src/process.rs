//! This process: its runtime, its standard streams, the signals that end it and the children that outlive it.

use std::{env, ffi::OsString, io, path::PathBuf, process::Command, time::Duration};
use tokio::io::{AsyncRead, AsyncWrite};

/// Runs everything on this thread: a message that changes threads costs more than its handling does.
pub fn block_on<T>(work: impl Future<Output = T>) -> io::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    // A read of a terminal cannot be cancelled, so it must not be waited for.
    runtime.shutdown_background();
    Ok(result)
}

pub type Input = Box<dyn AsyncRead + Send + Unpin>;
pub type Output = Box<dyn AsyncWrite + Send + Unpin>;

/// Standard input and output. Pipes and sockets are polled; anything else goes through tokio's helper threads.
pub fn stdio() -> (Input, Output) {
    #[cfg(unix)]
    {
        use tokio::net::unix::pipe::{Receiver, Sender};
        let input = pollable(io::stdin()).and_then(|file| Receiver::from_file_unchecked(file).ok());
        let output = pollable(io::stdout()).and_then(|file| Sender::from_file_unchecked(file).ok());
        (
            input.map_or_else(|| Box::new(tokio::io::stdin()) as Input, |pipe| Box::new(pipe)),
            output.map_or_else(|| Box::new(tokio::io::stdout()) as Output, |pipe| Box::new(pipe)),
        )
    }
    #[cfg(windows)]
    (Box::new(tokio::io::stdin()), Box::new(tokio::io::stdout()))
}

#[cfg(unix)]
fn pollable(stream: impl std::os::fd::AsFd) -> Option<std::fs::File> {
    use std::os::{fd::AsRawFd, unix::fs::FileTypeExt};
    let file = std::fs::File::from(stream.as_fd().try_clone_to_owned().ok()?);
    let kind = file.metadata().ok()?.file_type();
    // SAFETY: the descriptor is open, and FIONBIO reads one int.
    let polled =
        (kind.is_fifo() || kind.is_socket()) && unsafe { libc::ioctl(file.as_raw_fd(), libc::FIONBIO, &1) } == 0;
    polled.then_some(file)
}

/// Ends when the process is asked to stop, so that it can tidy up first.
pub async fn stop_signal() -> io::Result<()> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let (mut terminate, mut hangup) = (signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
        tokio::select! {
            _ = terminate.recv() => Ok(()),
            _ = hangup.recv() => Ok(()),
            interrupt = tokio::signal::ctrl_c() => interrupt,
        }
    }
    #[cfg(windows)]
    tokio::signal::ctrl_c().await
}

/// Linux marks the path of a binary that an update has replaced since this process began.
pub fn own_program() -> io::Result<PathBuf> {
    let path = env::current_exe()?;
    Ok(path.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map(PathBuf::from).unwrap_or(path))
}

/// A browser that was started from the desktop lacks the folders where such programs are installed.
pub fn program_path() -> OsString {
    let path = env::var_os("PATH").unwrap_or_default();
    let in_home = env::home_dir().into_iter().flat_map(|home| [home.join(".local/bin"), home.join(".claude/local")]);
    let usual = ["/opt/homebrew/bin", "/usr/local/bin"].map(PathBuf::from);
    env::join_paths(env::split_paths(&path).chain(in_home).chain(usual)).unwrap_or(path)
}

/// Lets a child outlive this process and its terminal.
pub fn detach(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    // SAFETY: `setsid` is async-signal-safe.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, || {
            libc::setsid();
            Ok(())
        })
    }
    #[cfg(windows)]
    {
        use std::os::windows::io::AsRawHandle;
        const DETACHED_PROCESS_IN_NEW_GROUP: u32 = 0x208;
        // Otherwise the child keeps our streams open, and whoever reads them waits for it.
        for stream in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
            let _ = set_inheritable(stream, false);
        }
        std::os::windows::process::CommandExt::creation_flags(command, DETACHED_PROCESS_IN_NEW_GROUP)
    }
}

#[cfg(windows)]
pub fn set_inheritable(handle: std::os::windows::io::RawHandle, inheritable: bool) -> io::Result<()> {
    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    // SAFETY: a handle that is not valid only makes the call fail.
    let set = unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, u32::from(inheritable)) };
    if set == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// The user's own limit on every wait for a browser, in seconds, or else `usual`.
pub fn limit_or(usual: Duration) -> Duration {
    let seconds = std::env::var("TABWIRE_TIMEOUT").ok().and_then(|seconds| seconds.parse::<u32>().ok());
    seconds.map_or(usual, |seconds| Duration::from_secs(seconds.into()))
}

/// How often to look again for something that sends no event, such as another process's socket.
pub const POLL: Duration = Duration::from_millis(10);

/// Blocks until `done` holds, and says whether it did in time.
pub fn wait_until(limit: Duration, mut done: impl FnMut() -> bool) -> bool {
    let began = std::time::Instant::now();
    while !done() {
        if began.elapsed() > limit {
            return false;
        }
        std::thread::sleep(POLL);
    }
    true
}
