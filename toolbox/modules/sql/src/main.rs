//! SQLite, and the tools for tables.

mod cells;
mod csvtool;
mod shell;
mod table;
mod tools;

fn main() -> std::process::ExitCode {
    let tools = tools::NAMES.map(|name| command::Program::new(name, "OPTIONS_AS_JSON", "", tools::run));
    command::main(&tools.into_iter().chain([shell::SQLITE, csvtool::CSVTOOL]).collect::<Vec<_>>())
}
