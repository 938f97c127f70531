//! Plays the relay's end of the bridge with no gate and no checks, so that tests can see what the
//! extension refuses by itself.
//!
//! Run it with the address to listen on. The first line of standard input is the pairing's secret.
//! Each further line is a [`Step`] in JSON, and is answered by one line on standard output:
//! `{"Ok": result}`, `{"Err": error}`, or `"dropped"` if the extension hung up.

use std::error::Error;
use std::net::{TcpListener, TcpStream};
use std::time::Instant;
use std::{env, io};

use extension_core::Millis;
use extension_core::bridge::{ToExtension, ToRelay};
use extension_core::frame::Channel;
use extension_core::secret::Secret;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, Bytes, Message, WebSocket};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Step {
    Call {
        tool: String,
        arguments: Value,
        /// Change one bit of the frame's signature.
        #[serde(default)]
        tamper: bool,
    },
    /// Send the previous frame again.
    Repeat,
}

fn main() -> Result<()> {
    let listener = TcpListener::bind(env::args().nth(1).ok_or("give the address to listen on")?)?;
    let mut lines = io::stdin().lines();
    let secret = Secret::from(lines.next().ok_or("give the secret")??.as_str());
    let mut extension = Extension::accept(&listener, &secret)?;
    let mut frame = Vec::new();
    for (id, line) in (1..).zip(lines) {
        if let Step::Call {
            tool,
            arguments,
            tamper,
        } = serde_json::from_str(&line?)?
        {
            frame = extension.encrypt(&ToExtension::Call {
                id,
                tool,
                arguments,
            });
            *frame.last_mut().ok_or("empty frame")? ^= u8::from(tamper);
        }
        extension.socket.send(Message::binary(frame.clone()))?;
        match extension.reply()? {
            Some(reply) => println!("{reply}"),
            None => {
                extension = Extension::accept(&listener, &secret)?;
                println!("{}", json!("dropped"));
            }
        }
    }
    Ok(())
}

struct Extension {
    socket: WebSocket<TcpStream>,
    channel: Channel,
    connected: Instant,
}

impl Extension {
    fn accept(listener: &TcpListener, secret: &Secret) -> Result<Self> {
        let mut socket = tungstenite::accept(listener.accept()?.0)?;
        let hello = read_frame(&mut socket).ok_or("the extension sent no hello")?;
        let (channel, answer) = Channel::accept(secret, &hello, 0)?;
        socket.send(Message::binary(answer))?;
        Ok(Self {
            socket,
            channel,
            connected: Instant::now(),
        })
    }

    fn encrypt(&mut self, message: &ToExtension) -> Vec<u8> {
        self.channel.encrypt_message(message, self.now())
    }

    /// The next reply to a call, or nothing if the connection ends first.
    fn reply(&mut self) -> Result<Option<Value>> {
        while let Some(frame) = read_frame(&mut self.socket) {
            if let ToRelay::Reply { result, .. } = self.channel.open_message(&frame, self.now())? {
                return Ok(Some(json!(result)));
            }
        }
        Ok(None)
    }

    fn now(&self) -> Millis {
        self.connected.elapsed().as_millis() as Millis
    }
}

fn read_frame(socket: &mut WebSocket<TcpStream>) -> Option<Bytes> {
    match socket.read() {
        Ok(Message::Binary(frame)) => Some(frame),
        _ => None,
    }
}
