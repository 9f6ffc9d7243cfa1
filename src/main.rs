//! The `mustread` command.

fn main() -> std::process::ExitCode {
    mustread::cli_main()
}
