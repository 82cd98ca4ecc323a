mod fake;
mod flows;
mod language;
mod runs;
