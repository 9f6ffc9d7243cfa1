//! A download that times out, retries a few times, and resumes where it broke.

use std::io::{self, Read};
use std::time::Duration;

use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};

const CONNECT: Duration = Duration::from_secs(20);
const SILENCE: Duration = Duration::from_secs(60);
/// The pause before each retry. One download gets these and no more, unless it makes progress between them.
const PAUSES: [Duration; 3] = [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(3)];

/// A server that asks for a longer pause is given up on.
const LONGEST_PAUSE: Duration = Duration::from_secs(120);

pub struct Client(ureq::Agent);

pub struct Download<'c> {
    client: &'c Client,
    url: String,
    body: Box<dyn Read>,
    /// The entity tag, or else the date, of the first answer; a resumed one must match it.
    version: Option<String>,
    received: u64,
    retries: usize,
}

impl Client {
    /// ureq takes its proxy from `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY`.
    pub fn new() -> Client {
        let config = ureq::Agent::config_builder()
            .user_agent(concat!("mustread/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .timeout_resolve(Some(CONNECT))
            .timeout_connect(Some(CONNECT))
            .timeout_recv_response(Some(SILENCE))
            .timeout_per_read(Some(SILENCE))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .build();
        Client(config.new_agent())
    }

    pub fn download(&self, url: &str) -> io::Result<Download<'_>> {
        let body = Box::new(io::empty());
        let mut download =
            Download { client: self, url: url.to_owned(), body, version: None, received: 0, retries: 0 };
        download.connect()?;
        Ok(download)
    }
}

impl Download<'_> {
    fn connect(&mut self) -> io::Result<()> {
        loop {
            // Asking for gzip gets stored bytes as they are, for which ranges work. Packing is sniffed.
            let mut request = self.client.0.get(&self.url).header("Accept-Encoding", "gzip");
            if self.received > 0 {
                request = request.header("Range", format!("bytes={}-", self.received));
            }
            let (error, asked) = match request.call() {
                Ok(response) if response.status().as_u16() < 400 => return self.resume(response),
                Ok(response) => (ureq::Error::StatusCode(response.status().as_u16()), retry_after(&response)),
                Err(error) => (error, None),
            };
            if let Some(asked) = asked.filter(|asked| *asked > LONGEST_PAUSE) {
                let message = format!("the server says to retry in {} s ({error})", asked.as_secs());
                return Err(io::Error::new(io::ErrorKind::QuotaExceeded, message));
            }
            if !(is_passing(&error) && self.pause(asked)) {
                return Err(describe(&error, self.retries + 1));
            }
        }
    }

    fn resume(&mut self, response: Response<ureq::Body>) -> io::Result<()> {
        let header = |name: &str| {
            response.headers().get(name).and_then(|value| value.to_str().ok()).map(str::to_owned)
        };
        let version = header("etag").or_else(|| header("last-modified"));
        if self.received > 0 && version != self.version {
            return Err(io::Error::new(io::ErrorKind::NotFound, "the file changed on the server"));
        }
        self.version = version;
        let resumed = header("content-range")
            .is_some_and(|range| range.starts_with(&format!("bytes {}-", self.received)));
        if response.status() == 206 && !resumed {
            return Err(io::Error::other("the server sent a different byte range than was requested"));
        }
        self.body = Box::new(response.into_body().into_reader());
        let repeated = if resumed { 0 } else { self.received };
        if io::copy(&mut (&mut self.body).take(repeated), &mut io::sink())? < repeated {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(())
    }

    /// Waits before a retry, and says whether one is left.
    fn pause(&mut self, asked: Option<Duration>) -> bool {
        let Some(&pause) = PAUSES.get(self.retries) else { return false };
        std::thread::sleep(pause.max(asked.unwrap_or_default()));
        self.retries += 1;
        true
    }
}

impl Read for Download<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let mut result = self.body.read(into);
        while result.as_ref().is_err_and(|error| !is_final(error)) && self.pause(None) {
            result = self.connect().and_then(|()| self.body.read(into));
        }
        let count = result.map_err(|error| {
            let (received, retries) = (self.received, self.retries);
            let tried =
                if is_final(&error) { String::new() } else { format!(", and {retries} retries failed") };
            let message = format!("the download was interrupted after {received} bytes{tried}: {error}");
            io::Error::new(io::ErrorKind::ConnectionAborted, message)
        })?;
        self.received += count as u64;
        if count > 0 {
            self.retries = 0;
        }
        Ok(count)
    }
}

/// What was being read is no longer to be had, so asking again cannot help.
fn is_final(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied | io::ErrorKind::QuotaExceeded
    )
}

/// Seconds, or a date.
fn retry_after(response: &Response<ureq::Body>) -> Option<Duration> {
    let value = response.headers().get("retry-after")?.to_str().ok()?.trim();
    let until = || {
        let date = std::time::SystemTime::from(chrono::DateTime::parse_from_rfc2822(value).ok()?);
        date.duration_since(std::time::SystemTime::now()).ok()
    };
    value.parse().ok().map(Duration::from_secs).or_else(until)
}

fn is_passing(error: &ureq::Error) -> bool {
    use ureq::Error::{ConnectionFailed, Io, StatusCode, Timeout};
    matches!(error, StatusCode(408 | 429 | 500..) | Io(_) | Timeout(_) | ConnectionFailed)
}

fn describe(error: &ureq::Error, attempts: usize) -> io::Error {
    match error {
        ureq::Error::StatusCode(status @ (401 | 403)) => io::Error::new(
            io::ErrorKind::PermissionDenied,
            format!(
                "it is private (HTTP {status}), and mustread sends no credentials; download it yourself and pass its path"
            ),
        ),
        ureq::Error::StatusCode(status @ (404 | 410)) => {
            io::Error::new(io::ErrorKind::NotFound, format!("the server has no such file (HTTP {status})"))
        }
        _ if attempts > 1 => io::Error::other(format!("the download failed {attempts} times: {error}")),
        _ => io::Error::other(format!("the download failed: {error}")),
    }
}
