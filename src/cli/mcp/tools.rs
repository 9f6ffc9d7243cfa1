//! The tools are the commands. Their arguments are read off the command line's own definition, and parsed by it.

use clap::{Arg, ArgAction, CommandFactory, Parser};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};

use super::brief;
use crate::cli::args::{Cli, Command};
use crate::cli::logs;
use crate::cli::views::{Answer, Question};
use crate::error::Error;
use crate::query::Session;

/// Each tool, its command, and the arguments that it takes. No other reaches the parser, so no call can name a
/// file, a URL or an output, or turn masking off.
const TOOLS: [(&str, &str, &str); 8] = [
    ("diagnose", "analyze", "pod namespace node since until rule all"),
    ("timeline", "timeline", "pod namespace node since until all limit offset"),
    ("pods", "pods", "pod namespace node since until sort limit offset"),
    ("logs", "logs", "grep context source pod namespace node since until fold tail limit offset"),
    ("get", "get", "kind name namespace selector limit offset"),
    ("show", "show", "place context"),
    ("changes", "changes", "object user namespace pod since until all limit offset"),
    ("audit", "audit", "by since until limit offset"),
];
/// Arguments that are the server's own.
pub const INPUT: &str = "input";
const FROM_LINE: &str = "from_line";
const ID: &str = "id";
const LONGEST_ANSWER: usize = 24_000;
const LONGEST_LINE: usize = 4_000;
/// So many lines of a log never fit into one answer.
const MOST_LOG_LINES: usize = 1_000;

fn arguments(command: &str, taken: &str) -> (String, Vec<Arg>) {
    let cli = Cli::command();
    let own = cli.find_subcommand(command).into_iter().flat_map(clap::Command::get_arguments);
    let about = cli.find_subcommand(command).and_then(clap::Command::get_about).map(ToString::to_string);
    (
        about.unwrap_or_default(),
        own.filter(|arg| taken.split(' ').any(|name| arg.get_id() == name)).cloned().collect(),
    )
}

fn schema(arg: &Arg) -> Value {
    let values: Vec<String> =
        arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
    let mut one = match arg.get_action() {
        ArgAction::SetTrue => json!({"type": "boolean"}),
        _ if arg.get_value_names().is_some_and(|names| names[0] == "N") => {
            json!({"type": "integer", "minimum": 0})
        }
        _ if values.is_empty() => json!({"type": "string"}),
        _ => json!({"type": "string", "enum": values}),
    };
    let help = arg.get_help().map(ToString::to_string).unwrap_or_default();
    one["description"] = help.replace("; may be repeated", "").into();
    one
}

pub fn list(inputs: &[String]) -> Vec<Tool> {
    let tool = |(name, command, taken): (&'static str, &str, &str)| {
        let (about, own) = arguments(command, taken);
        let mut properties: JsonObject =
            own.iter().map(|arg| (arg.get_id().to_string(), schema(arg))).collect();
        let input = json!({"type": "string", "enum": inputs, "description": "Which input to use; optional if there is only one"});
        let from_line =
            json!({"type": "integer", "minimum": 0, "description": "Continue a long answer from this line"});
        properties.extend([(INPUT.to_owned(), input), (FROM_LINE.to_owned(), from_line)]);
        if command == "analyze" {
            properties.insert(
                ID.to_owned(),
                json!({"type": "string", "description": "The id of one finding to show in full"}),
            );
        }
        let required: Vec<&str> =
            own.iter().filter(|arg| arg.is_required_set()).map(|arg| arg.get_id().as_str()).collect();
        let schema =
            [("type", json!("object")), ("properties", properties.into()), ("required", required.into())];
        let schema: JsonObject = schema.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        Tool::new(name, about, schema).annotate(ToolAnnotations::new().read_only(true))
    };
    TOOLS.into_iter().map(tool).collect()
}

fn parse(tool: &str, given: &JsonObject) -> Result<Command, Error> {
    let unknown = |what: &str, name: &str| Error::Usage(format!("there is no {what} `{name}`"));
    let (_, command, taken) =
        TOOLS.into_iter().find(|(name, ..)| *name == tool).ok_or_else(|| unknown("tool", tool))?;
    let (_, own) = arguments(command, taken);
    let is_known =
        |name: &str| [INPUT, FROM_LINE, ID].contains(&name) || own.iter().any(|arg| arg.get_id() == name);
    if let Some(name) = given.keys().find(|name| !is_known(name)) {
        return Err(unknown("argument", name));
    }
    // The input is never opened by this name.
    let (mut words, mut operands) =
        (vec!["mustread".to_owned(), command.to_owned()], vec!["--".to_owned(), "-".to_owned()]);
    for (arg, value) in own.iter().filter_map(|arg| Some((arg, given.get(arg.get_id().as_str())?))) {
        for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            let text = value.as_str().map_or(value.to_string(), str::to_owned);
            match (arg.get_long(), value) {
                (_, Value::Null | Value::Bool(false)) => {}
                (Some(flag), Value::Bool(true)) => words.push(format!("--{flag}")),
                (Some(flag), _) => words.push(format!("--{flag}={text}")),
                (None, _) => operands.push(text),
            }
        }
    }
    let parsed = Cli::try_parse_from(words.into_iter().chain(operands));
    let first_lines =
        |error: clap::Error| error.to_string().split("\n\n").next().unwrap_or_default().to_owned();
    parsed.map_err(|error| Error::Usage(first_lines(error)))?.command.ok_or_else(|| unknown("tool", tool))
}

pub fn call(session: Session<'_>, tool: &str, given: &JsonObject) -> Result<String, Error> {
    let answer = match parse(tool, given)? {
        Command::Analyze(args) => {
            Answer::Text(brief::diagnose(&args, given.get(ID).and_then(Value::as_str), session)?)
        }
        Command::Timeline(args) => args.answer(session)?,
        Command::Pods(args) => args.answer(session)?,
        Command::Get(args) => args.answer(session)?,
        Command::Show(args) => args.answer(session)?,
        Command::Changes(args) => args.answer(session)?,
        Command::Audit(args) => args.answer(session)?,
        Command::Logs(args) => Answer::Text(search(args, session)?),
        _ => Answer::Text(String::new()),
    };
    let Answer::Text(text) = answer else { return Ok(String::new()) };
    let from = given.get(FROM_LINE).and_then(Value::as_u64).unwrap_or(0) as usize;
    Ok(fitted(&anstream::adapter::strip_str(&text).to_string(), from))
}

fn search(mut args: crate::cli::args::Logs, session: Session<'_>) -> Result<String, Error> {
    logs::require_filter(&args)?;
    args.places = true;
    args.tail = args.tail.map(|last| last.min(MOST_LOG_LINES));
    args.view.paging.limit = Some(args.view.paging.limit.unwrap_or(usize::MAX).min(MOST_LOG_LINES));
    let (mut redactor, mut lines) = (session.settings.redactor(session.case)?, Vec::new());
    let (mut merged, notes) = logs::search(&args, session, &mut redactor)?;
    logs::write(&args, &mut merged, &mut redactor, &mut lines)
        .map_err(|error| Error::Usage(error.to_string()))?;
    let rest = logs::paging(&args, merged.frame.total).rest(merged.frame.total);
    Ok(notes.into_iter().chain(rest).map(|note| note + "\n").collect::<String>()
        + &String::from_utf8_lossy(&lines))
}

/// Whole lines from `from` on, as many as fit, and how to get the rest.
pub fn fitted(text: &str, from: usize) -> String {
    const NOTE: usize = 200;
    let (mut answer, total) = (String::new(), text.lines().count());
    for (index, line) in text.lines().enumerate().skip(from) {
        let shown = &line[..crate::model::boundary(line, LONGEST_LINE)];
        if answer.len() + shown.len() + NOTE > LONGEST_ANSWER {
            return answer
                + &format!(
                    "[{index} of {total} lines. Narrow the question, or ask again with {FROM_LINE}={index}.]\n"
                );
        }
        answer.extend([shown, if shown.len() < line.len() { "…\n" } else { "\n" }]);
    }
    answer
}
