//! Rebuilds every pod's lifecycle from an OpenShift must-gather.

mod config;
mod error;
mod grade;
mod input;
mod operand;
mod parse;
mod rules;
mod time;
mod timeline;
mod words;
