//! The calls to Fluss, against a server that knows a few requests by heart.

use std::io::{self, Read, Write};
use std::net::TcpListener;
use std::thread;

use paimonmaint::*;

use crate::support::*;

/// The table `db.t`, as a request names it.
const PATH: &[u8] = b"\x0a\x07\x0a\x02db\x12\x01t";

fn answer(key: u16, request: &[u8]) -> Vec<u8> {
    let offer = |key: u16| [10, 5, 8, key as u8 | 128, (key >> 7) as u8, 16, 0];
    let snapshot = |id: u8| vec![8, 7, 16, id, 26, 4, 16, 1, 24, 42];

    match (key, request.strip_prefix(PATH)) {
        (1000, _) => [1003, 1007, 1008, 1032].map(offer).concat(),
        (1003, _) => b"\x0a\x02db".into(),
        (1008, _) if request == b"\x0a\x02db" => b"\x0a\x01t".into(),
        (1007, Some([])) => b"\x08\x07\x10\x02\x1a\x19{\"schema\":{\"columns\":[]}} \0(\0".into(),
        (1032, Some([])) => snapshot(5),
        (1032, Some([24, 1])) => snapshot(4),
        (1032, Some([16, id])) => snapshot(*id),
        _ => panic!("unknown request {key}: {request:?}"),
    }
}

fn serve(listener: TcpListener) -> io::Result<()> {
    let (mut client, mut length) = (listener.accept()?.0, [0; 4]);

    while client.read_exact(&mut length).is_ok() {
        let mut frame = vec![0; u32::from_be_bytes(length) as usize];
        client.read_exact(&mut frame)?;

        let body = answer(u16::from_be_bytes([frame[0], frame[1]]), &frame[8..]);
        let length = (body.len() as u32 + 5).to_be_bytes();
        client.write_all(&[&length[..], &[0], &frame[4..8], &body].concat())?;
    }
    Ok(())
}

#[test]
fn each_call_sends_its_own_request() -> Result<()> {
    let (listener, call) = (TcpListener::bind("127.0.0.1:0")?, &Call::new());
    let address = listener.local_addr()?.to_string();
    let server = thread::spawn(|| serve(listener));
    let fluss = Context::new()?.open_fluss([("bootstrap.servers", address)])?;

    assert_eq!(fluss.databases(call)?, ["db"]);
    assert_eq!(fluss.tables("db", call)?, ["t"]);
    assert_eq!(fluss.schema("db", "t", call)?.rows().next().unwrap().integer("schema_id"), Some(2));
    for (which, id) in
        [(LakeSnapshot::Latest, 5), (LakeSnapshot::Readable, 4), (LakeSnapshot::Id(3), 3)]
    {
        let snapshot = fluss.lake_snapshot("db", "t", which, call)?;

        assert_eq!(snapshot.totals().integer("snapshot_id"), Some(id));
        assert_eq!(snapshot.rows().next().unwrap().integer("log_offset"), Some(42));
    }
    let negative = fluss.lake_snapshot("db", "t", LakeSnapshot::Id(-1), call);
    assert_fails(negative, ErrorKind::InvalidInput, "negative");
    drop(fluss);
    Ok(server.join().unwrap()?)
}
