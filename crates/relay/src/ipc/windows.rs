//! Named pipes that only their owner can open. The endpoint is a file that holds the pipe's name and its secret.

use super::challenge::{Side, prove};
use crate::{home, process};
use serde::{Deserialize, Serialize};
use std::{
    io::{self, ErrorKind},
    os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle},
    path::Path,
    ptr::null_mut,
    time::Duration,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::windows::named_pipe::{ClientOptions, NamedPipeServer, ServerOptions},
    task::JoinSet,
};
use windows_sys::Win32::{
    Foundation::{ERROR_PIPE_BUSY, LocalFree},
    Security::{
        Authorization::{
            ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
        },
        GetTokenInformation, SECURITY_ATTRIBUTES, TOKEN_QUERY, TOKEN_USER, TokenUser,
    },
    System::Threading::{GetCurrentProcess, OpenProcessToken},
};

const CHALLENGE_LIMIT: Duration = Duration::from_secs(5);

pub trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}
pub type Stream = Box<dyn Duplex>;

#[derive(Serialize, Deserialize)]
struct Address {
    pipe: String,
    secret: String,
}

pub struct Listener {
    address: Address,
    /// The instance that the next client will get.
    next: NamedPipeServer,
    challenges: JoinSet<io::Result<NamedPipeServer>>,
}

impl Listener {
    pub fn bind(path: &Path) -> io::Result<Self> {
        let pipe = format!(r"\\.\pipe\tabwire-{}", home::random_hex::<16>());
        let address = Address { pipe, secret: home::random_hex::<32>() };
        let next = create(&address.pipe, true)?;
        home::store(path, &address).map_err(io::Error::other)?;
        Ok(Self { address, next, challenges: JoinSet::new() })
    }

    /// It may be cancelled at any point without losing a client.
    pub async fn accept(&mut self) -> io::Result<Stream> {
        loop {
            tokio::select! {
                connected = self.next.connect() => {
                    let mut pipe = std::mem::replace(&mut self.next, create(&self.address.pipe, false)?);
                    let secret = self.address.secret.clone();
                    self.challenges.spawn(async move {
                        connected?;
                        tokio::time::timeout(CHALLENGE_LIMIT, prove(&mut pipe, Side::Host, &secret)).await??;
                        Ok(pipe)
                    });
                }
                Some(challenged) = self.challenges.join_next() => {
                    if let Ok(Ok(pipe)) = challenged {
                        return Ok(Box::new(pipe));
                    }
                }
            }
        }
    }
}

/// Sets an endpoint's time to now.
pub fn touch(path: &Path) -> io::Result<()> {
    std::fs::File::options().write(true).open(path)?.set_modified(std::time::SystemTime::now())
}

pub async fn connect(path: &Path) -> io::Result<Stream> {
    let address: Address = home::load(path).map_err(io::Error::other)?.ok_or(ErrorKind::NotFound)?;
    loop {
        match ClientOptions::new().open(&address.pipe) {
            Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY as i32) => {
                tokio::time::sleep(process::POLL).await
            }
            pipe => {
                let mut pipe = pipe?;
                prove(&mut pipe, Side::Client, &address.secret).await?;
                return Ok(Box::new(pipe));
            }
        }
    }
}

fn checked(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn create(name: &str, first: bool) -> io::Result<NamedPipeServer> {
    let only_us: Vec<u16> = format!("D:P(A;;GA;;;{})\0", user_sid()?).encode_utf16().collect();
    let mut attributes = SECURITY_ATTRIBUTES {
        nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
        lpSecurityDescriptor: null_mut(),
        bInheritHandle: 0,
    };
    let mut options = ServerOptions::new();
    options.first_pipe_instance(first).reject_remote_clients(true);
    // SAFETY: the text ends in a NUL, and the descriptor is freed only after the pipe has copied it.
    unsafe {
        let descriptor = &raw mut attributes.lpSecurityDescriptor;
        checked(ConvertStringSecurityDescriptorToSecurityDescriptorW(
            only_us.as_ptr(),
            SDDL_REVISION_1,
            descriptor,
            null_mut(),
        ))?;
        let pipe = options.create_with_security_attributes_raw(name, (&raw mut attributes).cast());
        LocalFree(attributes.lpSecurityDescriptor);
        pipe
    }
}

fn user_sid() -> io::Result<String> {
    // Aligned for `TOKEN_USER`, with room for the longest SID after it.
    let mut buffer = [0u64; 32];
    let (mut token, mut text, mut used) = (null_mut(), null_mut(), 0);
    // SAFETY: every out-pointer is valid, each result is checked before it is read, and `text` ends in a NUL.
    unsafe {
        checked(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let token = OwnedHandle::from_raw_handle(token);
        let room = size_of_val(&buffer) as u32;
        checked(GetTokenInformation(token.as_raw_handle(), TokenUser, buffer.as_mut_ptr().cast(), room, &mut used))?;
        checked(ConvertSidToStringSidW((*buffer.as_ptr().cast::<TOKEN_USER>()).User.Sid, &mut text))?;
        let units: Vec<u16> = (0..).map(|at| *text.add(at)).take_while(|&unit| unit != 0).collect();
        LocalFree(text.cast());
        Ok(String::from_utf16_lossy(&units))
    }
}
