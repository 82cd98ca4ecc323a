//! Native Messaging's framing, which the relay's own sockets use too: a 32-bit length, then that many bytes of JSON.

use serde::Serialize;
use std::io::{self, ErrorKind};
use tabwire_protocol::chunks::MAX_MESSAGE_BYTES;
use tokio::io::{AsyncRead, AsyncReadExt};

const HEADER: usize = size_of::<u32>();

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    let mut frame = Vec::with_capacity(512);
    frame.extend([0; HEADER]);
    serde_json::to_writer(&mut frame, message).expect("messages are plain data");
    let length = u32::try_from(frame.len() - HEADER).unwrap_or(u32::MAX);
    frame[..HEADER].copy_from_slice(&length.to_ne_bytes());
    frame
}

/// The next frame's JSON. The end of the stream is an `UnexpectedEof`.
pub async fn read(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut header = [0; HEADER];
    stream.read_exact(&mut header).await?;
    let length = u32::from_ne_bytes(header) as usize;
    if length > MAX_MESSAGE_BYTES {
        return Err(io::Error::new(ErrorKind::InvalidData, tabwire_protocol::chunks::TooLarge));
    }
    let mut json = vec![0; length];
    stream.read_exact(&mut json).await?;
    Ok(json)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_damaged_stream_gives_its_sound_frames_and_then_an_error() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let sent: Vec<_> = (0..4).map(|_| encode(&"é".repeat(random.usize(..20)))).collect();
            let mut stream = sent.concat();
            stream.truncate(random.usize(..=stream.len()));
            let sound = stream.len();
            stream.extend((0..random.u8(..6)).map(|_| random.u8(0x10..)));
            let (mut rest, mut passed) = (&stream[..], 0);
            for frame in &sent {
                passed += frame.len();
                let got = read(&mut rest).await;
                match passed {
                    _ if passed <= sound => assert_eq!(got.unwrap(), frame[HEADER..]),
                    _ if passed > stream.len() => assert!(got.is_err()),
                    _ => {}
                }
            }
        }
    }
}
