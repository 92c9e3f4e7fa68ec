//! A loopback SOCKS5 proxy that leads to one server only, whatever address it is asked for.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
};

const VERSION: u8 = 5;
const NO_AUTHENTICATION: u8 = 0;
const SUCCEEDED: u8 = 0;
const IPV4: u8 = 1;
const DOMAIN_NAME: u8 = 3;

/// Starts a proxy to the server of `api`, and returns its URL.
pub fn start(api: &crate::Api) -> String {
    let address = api.url.trim_start_matches("https://");
    let server: SocketAddr = address.parse().expect("an address");
    let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
    let url = format!("socks5://{}", listener.local_addr().expect("an address"));
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            std::thread::spawn(move || relay(&client, server));
        }
    });
    url
}

/// The handshake is that of RFC 1928.
fn relay(mut client: &TcpStream, server: SocketAddr) -> io::Result<()> {
    let method_count = read(client, 2)?[1];
    read(client, method_count.into())?;
    client.write_all(&[VERSION, NO_AUTHENTICATION])?;
    let address_length = match read(client, 4)?[3] {
        IPV4 => 4,
        DOMAIN_NAME => read(client, 1)?[0].into(),
        _ => 16,
    };
    read(client, address_length + size_of::<u16>())?;
    let server = TcpStream::connect(server)?;
    client.write_all(&[VERSION, SUCCEEDED, 0, IPV4, 0, 0, 0, 0, 0, 0])?;
    std::thread::scope(|scope| {
        scope.spawn(|| pipe(client, &server));
        pipe(&server, client)
    })
}

fn read(mut stream: &TcpStream, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    stream.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn pipe(mut from: &TcpStream, mut to: &TcpStream) -> io::Result<()> {
    io::copy(&mut from, &mut to).ok();
    to.shutdown(Shutdown::Both)
}
