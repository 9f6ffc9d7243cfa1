//! The kinds of input: a file, a folder, standard input or a URL.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::stream::{Receiver, Stream, Take, without_credentials};
use super::walk::{Entry, Fault, Walker};
use super::{Reading, Region};
use crate::error::Error;
use crate::model::Loss;

#[derive(Clone, Debug)]
pub enum Input {
    Path(PathBuf),
    Stdin,
    Url(String),
    /// Streams as they were received, so that they can be read twice.
    Kept {
        name: String,
        files: Vec<(Stream, Arc<File>)>,
    },
}

impl Input {
    pub fn from_argument(argument: &Path) -> Input {
        match argument.to_str() {
            Some("-") => Input::Stdin,
            Some(url) if ["http://", "https://", "gs://"].iter().any(|scheme| url.starts_with(scheme)) => {
                Input::Url(url.to_owned())
            }
            _ => Input::Path(argument.to_owned()),
        }
    }

    /// The size of a plain file.
    pub fn size(&self) -> Option<u64> {
        let Input::Path(path) = self else { return None };
        fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len())
    }

    pub fn check_exists(&self) -> Result<(), Error> {
        let Input::Path(path) = self else { return Ok(()) };
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_file() && metadata.len() == 0 => {
                Err(Error::input(self, "the file is empty"))
            }
            Ok(metadata) if metadata.is_file() => {
                File::open(path).map(drop).map_err(|error| Error::input(self, error))
            }
            Ok(_) => Ok(()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err(Error::input(self, "no such file or folder"))
            }
            Err(error) => Err(Error::input(self, error)),
        }
    }

    /// The same input in a form that can be read again.
    pub fn rereadable(self, reading: &Reading) -> Result<Input, Error> {
        self.check_exists()?;
        if matches!(&self, Input::Path(path) if path.is_dir() || path.is_file()) {
            return Ok(self);
        }
        let mut files = Vec::new();
        self.streams(reading, &|| false, &mut |stream, reader| {
            let mut file = tempfile::tempfile()?;
            io::copy(reader?, &mut file)?;
            files.push((stream, Arc::new(file)));
            Ok(())
        })?;
        Ok(Input::Kept { name: self.to_string(), files })
    }

    pub(super) fn read(&self, walker: Walker<'_, '_>) -> Result<(), Error> {
        match (self, self.size()) {
            (Input::Path(path), Some(size)) => {
                walker.region(Entry::input(&self.to_string()), Region::whole(path, size))
            }
            (Input::Path(path), None) if path.is_dir() => read_folder(path, walker),
            _ => self.streams(
                walker.context.reading,
                &|| walker.context.meter.has_met_objects(),
                &mut |stream, reader| {
                    let entry = if stream.is_input {
                        Entry::input(&stream.path)
                    } else {
                        Entry::below("", &stream.path, None)
                    };
                    let mut reader = match reader {
                        Ok(reader) => Broken { reader: walker.context.meter.stored(reader), failure: None },
                        Err(error) if stream.is_input => return Err(error),
                        Err(error) => {
                            walker.settle(&entry, Err(Fault::Container(error)));
                            return Ok(());
                        }
                    };
                    let result = walker.open(&entry, &mut reader, None);
                    match reader.failure {
                        Some(message) => walker.problem(&entry, message, Loss::Unknown),
                        None => walker.settle(&entry, result),
                    }
                    Ok(())
                },
            )?,
        }
        Ok(())
    }

    fn streams(
        &self,
        reading: &Reading,
        has_objects: &dyn Fn() -> bool,
        take: &mut Take<'_>,
    ) -> Result<(), Error> {
        let whole = Stream::whole(self.to_string());
        let result = match self {
            Input::Stdin => take(whole, Ok(&mut io::stdin().lock())),
            Input::Path(path) => File::open(path).and_then(|mut pipe| take(whole, Ok(&mut pipe))),
            Input::Url(url) => fetch(url, reading, &mut Receiver { take, has_objects }),
            Input::Kept { files, .. } => {
                Receiver { take, has_objects }.take_all(files.iter().cloned(), |stream, file, receiver| {
                    let mut file: &File = &file;
                    file.rewind()?;
                    (receiver.take)(stream, Ok(&mut file))
                })
            }
        };
        result.map_err(|error| Error::input(self, error))
    }
}

#[cfg(feature = "fetch")]
use super::remote::fetch;

#[cfg(not(feature = "fetch"))]
fn fetch(_: &str, _: &Reading, _: &mut Receiver<'_>) -> io::Result<()> {
    Err(io::Error::other("this build cannot fetch URLs: it was built without the cargo feature `fetch`"))
}

fn read_folder(root: &Path, walker: Walker<'_, '_>) {
    // A folder deep inside a gather is told by the names above it. Others' names must say nothing.
    let absolute = root.canonicalize().unwrap_or_default().to_string_lossy().into_owned();
    let start = ["/namespaces/", "/cluster-scoped-resources/", "/nodes/", "/control-plane/"]
        .iter()
        .filter_map(|folder| absolute.rfind(folder))
        .filter(|&at| absolute[at..].matches('/').count() <= 4)
        .max();
    let above = start.map_or("", |at| &absolute[at..]);
    let entry_at =
        |path: &Path| Entry::below(above, &path.strip_prefix(root).unwrap_or(path).to_string_lossy(), None);
    for found in walkdir::WalkDir::new(root).min_depth(1) {
        match found {
            Ok(found) if found.file_type().is_symlink() => walker.link(&entry_at(found.path())),
            Ok(found) if found.file_type().is_file() => {
                let mut entry = entry_at(found.path());
                if !walker.wants(&entry) {
                    continue;
                }
                match fs::symlink_metadata(found.path()).map(|metadata| metadata.len()) {
                    Ok(size) => {
                        entry.size = Some(size);
                        if walker.wants(&entry) {
                            walker.region(entry, Region::whole(found.path(), size));
                        }
                    }
                    Err(error) => walker.settle(&entry, Err(Fault::Content(error))),
                }
            }
            Ok(_) => {}
            Err(error) => walker.problem(
                &entry_at(error.path().unwrap_or(root)),
                format!("could not be listed: {error}"),
                Loss::Member,
            ),
        }
    }
}

/// Keeps the reason why a stream broke, which the layers above would report only as a cut.
struct Broken<R> {
    reader: R,
    failure: Option<String>,
}

impl<R: Read> Read for Broken<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.reader.read(into).inspect_err(|error| {
            if error.kind() != io::ErrorKind::Interrupted {
                self.failure.get_or_insert_with(|| error.to_string());
            }
        })
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Input::Path(path) => path.display().fmt(f),
            Input::Stdin => f.write_str("-"),
            Input::Url(url) => f.write_str(&without_credentials(url)),
            Input::Kept { name, .. } => f.write_str(name),
        }
    }
}
