//! URLs as input. Nothing else in the crate uses the network.

mod download;
mod link;
mod run;

use std::io::{self, Read};

use super::Reading;
use super::stream::{Receiver, Stream, without_credentials};
use download::Client;
use link::Link;

pub fn fetch(url: &str, reading: &Reading, receiver: &mut Receiver<'_>) -> io::Result<()> {
    let storage = reading.storage_url.trim_end_matches('/');
    let client = Client::new();
    let whole = Stream::whole(without_credentials(url));
    let link = Link::parse(url, storage);
    let streams = match &link {
        Link::Direct if url.starts_with("gs://") => {
            return Err(io::Error::other("this URL names only a bucket; pass a link to one run or one file"));
        }
        Link::Direct => vec![(whole, url.to_owned())],
        Link::Object(object) => vec![(whole, object.url(storage))],
        Link::Folder(folder) => run::evidence(&client, storage, folder, reading)?,
    };
    receiver.take_all(streams, |stream, url, receiver| match client.download(&url) {
        Ok(mut body) => (receiver.take)(stream, Ok(&mut body as &mut dyn Read)),
        Err(error) => (receiver.take)(stream, Err(run::explain_refusal(error, &url))),
    })
}
