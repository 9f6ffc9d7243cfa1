//! Pages that work offline, as a file and inside Prow's HTML lens.
//!
//! The lens decodes entities once more than a browser does, so no text of an input is ever put in markup: it
//! travels as JSON with `<`, `>` and `&` escaped, and the script sets it with `textContent`.

/// Takes from the case what the chart draws, as a document that `--redact` can rewrite.
mod explore {
    pub mod exploration;
    pub mod findings;
    pub mod history;
    pub mod item;
    pub mod owners;
    pub mod reboots;
    pub mod rollouts;
    pub mod scope;
}

/// Turns that document and the report into what the script is given. The script classifies nothing.
mod layout {
    pub mod cards;
    pub mod chart;
    pub mod data;
    pub mod head;
    pub mod lines;
    pub mod pods;
    pub mod rows;
}

use std::io::{self, Write};

use base64::Engine;
use serde::Serialize;

use super::escape::script_json;
use crate::report::documents::report::Report;

pub use explore::exploration::Exploration;

const REPORT_STYLE: &str = concat!(include_str!("page.css"), include_str!("report.css"));
const SWEEP_STYLE: &str = concat!(include_str!("page.css"), include_str!("sweep.css"));

/// A page's scripts share their names, and run in this order.
const REPORT_SCRIPTS: &[&str] = &[
    include_str!("scripts/common.js"),
    include_str!("scripts/address.js"),
    include_str!("scripts/report/data.js"),
    include_str!("scripts/report/time.js"),
    include_str!("scripts/report/query.js"),
    include_str!("scripts/report/matches.js"),
    include_str!("scripts/report/lanes.js"),
    include_str!("scripts/report/brush.js"),
    include_str!("scripts/report/legend.js"),
    include_str!("scripts/report/viewport.js"),
    include_str!("scripts/report/paint.js"),
    include_str!("scripts/report/chart.js"),
    include_str!("scripts/report/gestures.js"),
    include_str!("scripts/report/detail.js"),
    include_str!("scripts/report/chain.js"),
    include_str!("scripts/report/stories.js"),
    include_str!("scripts/report/head.js"),
    include_str!("scripts/report/view.js"),
    include_str!("scripts/report/report.js"),
];
const SWEEP_SCRIPTS: &[&str] = &[
    include_str!("scripts/common.js"),
    include_str!("scripts/address.js"),
    include_str!("scripts/sweep/data.js"),
    include_str!("scripts/sweep/plot.js"),
    include_str!("scripts/sweep/runs.js"),
    include_str!("scripts/sweep/sweep.js"),
];

pub fn report_page(report: &Report, exploration: &Exploration) -> io::Result<String> {
    let (data, lines) = layout::data::build(report, exploration);
    // Log lines are most of the page and shrink tenfold. The script unpacks them at the first click.
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packed.write_all(&serde_json::to_vec(&lines)?)?;
    let lines = format!("<script type=\"text/plain\" id=\"mr-lines\">{}</script>", base64(&packed.finish()?));
    page("report", REPORT_STYLE, &(include_str!("report.html").to_owned() + &lines), &data, REPORT_SCRIPTS)
}

pub fn sweep_page(sweep: &impl Serialize) -> io::Result<String> {
    page("sweep", SWEEP_STYLE, include_str!("sweep.html"), sweep, SWEEP_SCRIPTS)
}

fn base64(bytes: &[u8]) -> String {
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

/// The title's first word is how this tool knows its own page in a gather.
fn page(name: &str, style: &str, body: &str, data: &impl Serialize, scripts: &[&str]) -> io::Result<String> {
    let data = script_json(&serde_json::to_string(data)?);
    // In the lens this page shares its document with Prow's own script, so its names stay in a block.
    let script = format!("\"use strict\";\n{{\n{}}}\n", scripts.concat());
    Ok(format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta name=\"description\" content=\"What happened to each pod, rebuilt from the must-gather\">\n\
         <link rel=\"icon\" href=\"data:,\">\n<title>mustread: {name}</title>\n<style>\n{style}</style>\n</head>\n<body>\n{body}\n\
         <script type=\"application/json\" id=\"mr-data\">{data}</script>\n<script>\n{script}</script>\n</body>\n</html>\n"
    ))
}
