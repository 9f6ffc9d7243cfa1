//! A progress bar on standard error, for a terminal, once the work has taken a second.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::input::Input;

const PATIENCE: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);

pub fn while_reading<T>(inputs: &[Input], bytes: &AtomicU64, work: impl FnOnce() -> T) -> T {
    match inputs.iter().map(Input::size).sum() {
        Some(total) => show("reading {wide_bar} {bytes} of {total_bytes}", total, bytes, work),
        None => show("{spinner} reading: {bytes} at {bytes_per_sec}", 0, bytes, work),
    }
}

pub fn while_sweeping<T>(runs: usize, done: &AtomicU64, work: impl FnOnce() -> T) -> T {
    show("{spinner} sweeping {wide_bar} {pos} of {len} runs", runs as u64, done, work)
}

fn show<T>(template: &str, total: u64, position: &AtomicU64, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (running, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let goes_on = |wait: Duration| finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if goes_on(PATIENCE) {
                let bar = ProgressBar::new(total).with_style(
                    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
                );
                loop {
                    bar.set_position(position.load(Relaxed));
                    bar.tick();
                    if !goes_on(REDRAW) {
                        break bar.finish_and_clear();
                    }
                }
            }
        });
        let result = work();
        drop(running);
        result
    })
}
