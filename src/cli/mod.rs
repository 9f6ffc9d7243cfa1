//! Stage 7: turns arguments into calls, and results into exit codes. Only this stage knows the terminal.

mod analyze;
mod args;
mod fleet;
mod logs;
#[cfg(feature = "mcp")]
mod mcp {
    pub mod brief;
    pub mod server;
    pub mod tools;
}
mod options;
mod outcome;
mod output;
mod progress;
mod reference;
mod reproduce;
mod target;
mod views;

use std::process::ExitCode;

use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use outcome::{FAILED, tell};

use crate::error::Error;
use crate::model::nearest;

/// Runs the command that this process was started with.
pub fn main() -> ExitCode {
    // At the limit that `ulimit -f` sets, a write then fails with an error, and does not kill the process.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    let cli = Cli::parse();
    let result = match cli.command.unwrap_or(Command::Analyze(cli.analyze)) {
        Command::Analyze(args) => analyze::run(&args),
        Command::Timeline(args) => views::print(&args),
        Command::Pods(args) => views::print(&args),
        Command::Get(args) => views::print(&args),
        Command::Show(args) => views::print(&args),
        Command::Changes(args) => views::print(&args),
        Command::Audit(args) => views::print(&args),
        #[cfg(feature = "mcp")]
        Command::Mcp(args) => mcp::server::run(&args),
        Command::Logs(args) => logs::run(&args),
        Command::Revisions(args) => views::print(&args),
        Command::Sweep(args) => fleet::sweep(&args),
        Command::Diff(args) => fleet::diff(&args),
        Command::Rules(args) => reference::rules(&args),
        Command::Explain { rule, catalogue } => reference::explain(&rule, &catalogue),
        Command::Schema { of } => reference::schema(of),
        Command::Completions { shell } => reference::completions(shell),
        Command::Man => reference::man(),
    };
    ExitCode::from(result.map_or_else(|error| fail(&error), |exit| exit as u8))
}

fn fail(error: &Error) -> u8 {
    // A mistyped command is taken for an input.
    let command = Cli::command();
    let meant = match error {
        Error::Input { input, .. }
            if !input.contains(['.', '/']) && !std::path::Path::new(input).exists() =>
        {
            nearest(input, command.get_subcommands().map(clap::Command::get_name), 1).pop()
        }
        _ => None,
    };
    tell(&format!(
        "{error}{}",
        meant
            .map(|name| format!("; did you mean `mustread {name}`? The command must come before any option"))
            .unwrap_or_default()
    ));
    FAILED
}
