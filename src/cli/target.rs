//! Keeps an output from taking the place of evidence.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::args::Output;
use crate::analysis::Settings;
use crate::error::Error;
use crate::input::{self, Input};

impl Output {
    /// `own` are the files and folders that the run reads.
    pub fn check(&self, own: &[PathBuf]) -> Result<(), Error> {
        match self.file().map(|path| (path, path.to_str())) {
            Some((_, Some(name @ ("json" | "yaml")))) => Err(Error::Usage(format!(
                "-o names a file. To choose a format use -f, as in `-f json`; to write a file called {name}, use `-o ./{name}`"
            ))),
            Some((path, _)) => check(path, own),
            None => Ok(()),
        }
    }
}

pub fn check(target: &Path, own: &[PathBuf]) -> Result<(), Error> {
    match target.canonicalize().ok().filter(|path| path.is_file()).and_then(|path| objection(&path, own)) {
        Some(what) => Err(Error::Usage(format!(
            "{} {what}, and the output would overwrite it. Choose another file",
            target.display()
        ))),
        None => Ok(()),
    }
}

/// What the file is, if it must stay.
fn objection(file: &Path, own: &[PathBuf]) -> Option<&'static str> {
    let own: Vec<PathBuf> = own.iter().filter_map(|path| path.canonicalize().ok()).collect();
    if own.iter().any(|path| path == file) {
        return Some("is an input");
    }
    if File::open(file).is_ok_and(input::is_packed) {
        return Some("is an archive");
    }
    if input::is_named_as_evidence(&file.to_string_lossy()) {
        return Some("is part of a must-gather");
    }
    let read = Settings::new(None).and_then(|settings| settings.read_any(&[Input::Path(file.to_owned())]));
    let is_empty = file.metadata().is_ok_and(|metadata| metadata.len() == 0);
    match read {
        Ok((parsed, _)) if !parsed.saved_reports.is_empty() => None,
        Ok(_) => Some("contains log lines or API objects"),
        Err(_) if !is_empty && own.iter().any(|folder| file.starts_with(folder)) => {
            Some("is part of an input")
        }
        Err(_) => None,
    }
}
