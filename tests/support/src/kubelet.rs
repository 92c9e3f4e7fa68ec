//! A Node whose kubelet is a loopback server that serves logs and nothing else.

use crate::{Api, pki};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::json;
use std::{
    error::Error,
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::Arc,
};

/// Registers the Node. Each log is one line: `POD/CONTAINER`, and the query that asked for it.
pub fn register(api: &Api, node: &str) {
    let config = pki::Ca::default().server_config();
    let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
    let status = json!({
        "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": listener.local_addr().expect("an address").port()}},
    });
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            if let Err(error) = serve(socket, config.clone()) {
                eprintln!("the kubelet failed a request: {error}");
            }
        }
    });
    let node = json!({"metadata": {"name": node}, "status": status});
    api.post("/api/v1/nodes", &node).expect_success();
}

fn serve(socket: TcpStream, config: Arc<ServerConfig>) -> Result<(), Box<dyn Error>> {
    let mut stream = BufReader::new(StreamOwned::new(ServerConnection::new(config)?, socket));
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head)? > 0 {}
    // The path is /containerLogs/NAMESPACE/POD/CONTAINER.
    let path = head.split(' ').nth(1).ok_or("no path")?;
    let log = path.splitn(4, '/').nth(3).ok_or("not a log")?;
    let length = log.len() + 1;
    let stream = stream.get_mut();
    write!(
        stream,
        "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{log}\n"
    )?;
    Ok(stream.flush()?)
}
