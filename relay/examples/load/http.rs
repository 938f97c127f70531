//! As little of an HTTP client as the relay needs, since the two share the machine.

use std::net::SocketAddr;
use std::time::Duration;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::Semaphore;
use tokio::time::Instant;

use crate::Result;

const MAX_CONNECTIONS: usize = 1000;
/// After longer, the relay may be closing it.
const REUSE_WITHIN: Duration = Duration::from_secs(3);

pub struct Http {
    pub address: SocketAddr,
    idle: Mutex<Vec<(TcpStream, Instant)>>,
    room: Semaphore,
}

impl Http {
    pub fn new(address: SocketAddr) -> Self {
        Self {
            address,
            idle: Mutex::default(),
            room: Semaphore::new(MAX_CONNECTIONS),
        }
    }

    /// `target` is a method and a path. A refusal's error is its code.
    pub async fn send<T: DeserializeOwned>(
        &self,
        target: &str,
        key: &str,
        body: &str,
    ) -> Result<T> {
        let _room = self.room.acquire().await?;
        let mut stream = match self.reusable() {
            Some(stream) => stream,
            None => connect(self.address).await?,
        };
        let request = format!(
            "{target} HTTP/1.1\r\nhost: {}\r\nauthorization: Bearer {key}\r\n\
             content-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
            self.address,
            body.len()
        );
        stream.write_all(request.as_bytes()).await?;
        let (status, body) = read_response(&mut stream).await?;
        self.idle.lock().push((stream, Instant::now()));
        if status == 200 {
            return Ok(serde_json::from_slice(&body)?);
        }
        let refusal: Value = serde_json::from_slice(&body).unwrap_or_default();
        Err(refusal["error"]["code"]
            .as_str()
            .map_or(status.to_string(), str::to_owned)
            .into())
    }

    fn reusable(&self) -> Option<TcpStream> {
        let mut idle = self.idle.lock();
        let stale = idle.partition_point(|(_, since)| since.elapsed() > REUSE_WITHIN);
        idle.drain(..stale);
        idle.pop().map(|(stream, _)| stream)
    }
}

pub async fn connect(address: SocketAddr) -> Result<TcpStream> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    Ok(stream)
}

async fn read_response(stream: &mut TcpStream) -> Result<(u16, Vec<u8>)> {
    let mut bytes = Vec::with_capacity(1024);
    while stream.read_buf(&mut bytes).await? > 0 {
        let mut headers = [httparse::EMPTY_HEADER; 32];
        let mut response = httparse::Response::new(&mut headers);
        let httparse::Status::Complete(start) = response.parse(&bytes)? else {
            continue;
        };
        let length = response
            .headers
            .iter()
            .find(|header| header.name == "content-length");
        let length: usize = str::from_utf8(length.ok_or("no length")?.value)?.parse()?;
        if bytes.len() >= start + length {
            return Ok((response.code.unwrap_or_default(), bytes.split_off(start)));
        }
    }
    Err("the relay hung up".into())
}
