//! What the toolbox's programs share. A module holds several programs, and its first argument names one.

mod flags;
mod io;

pub use flags::Flags;
pub use io::{BLOCK, Lines, Out, blocks, chomp, lines_of, open, read};
use std::{fmt::Display, process::ExitCode};

/// Why a program gave up.
#[derive(Debug)]
pub struct Failure(pub String);

impl<E: Display> From<E> for Failure {
    fn from(error: E) -> Self {
        let text = error.to_string();
        Failure(text.split(" (os error ").next().unwrap_or_default().into())
    }
}

pub type Result<T, E = Failure> = std::result::Result<T, E>;
/// An exit code.
pub type Done = Result<u8>;

#[macro_export]
macro_rules! fail {
    ($($words:tt)*) => { return Err($crate::Failure(format!($($words)*))) };
}

pub trait About<T> {
    /// Puts what failed before the cause.
    fn about(self, what: impl Display) -> Result<T>;
}

impl<T, E: Into<Failure>> About<T> for Result<T, E> {
    fn about(self, what: impl Display) -> Result<T> {
        self.map_err(|error| Failure(format!("{what}: {}", error.into().0)))
    }
}

pub struct Program {
    pub name: &'static str,
    /// Its operands, for `--help`.
    pub usage: &'static str,
    /// See [`Flags::parse`].
    pub flags: &'static str,
    /// The exit code of a [`Failure`].
    pub trouble: u8,
    pub run: fn(&Flags, &mut Out) -> Done,
}

impl Program {
    pub const fn new(
        name: &'static str,
        usage: &'static str,
        flags: &'static str,
        run: fn(&Flags, &mut Out) -> Done,
    ) -> Program {
        Program { name, usage, flags, trouble: 1, run }
    }

    pub const fn failing_with(self, trouble: u8) -> Program {
        Program { trouble, ..self }
    }
}

/// Runs the body of a long loop as a function of its own. V8 optimises a hot function only for its next call, so a
/// loop that is entered once stays slow.
#[inline(never)]
pub fn hot<T>(body: impl FnOnce() -> T) -> T {
    body()
}

pub fn main(programs: &[Program]) -> ExitCode {
    let mut args = std::env::args().skip(1);
    let name = args.next().unwrap_or_default();
    let Some(program) = programs.iter().find(|program| program.name == name) else {
        programs.iter().for_each(|program| println!("{}", program.name));
        return ExitCode::from(if name == "--list" { 0 } else { 127 });
    };
    let mut out = Out::stdout();
    let done = Flags::parse(program, args).and_then(|flags| {
        if !flags.has("help") {
            return (program.run)(&flags, &mut out);
        }
        out.line(format!("usage: {name} [FLAGS] {}\nflags: {}", program.usage, flags::listed(program.flags)));
        Ok(0)
    });
    drop(out);
    ExitCode::from(done.unwrap_or_else(|Failure(why)| {
        eprintln!("{name}: {why}");
        program.trouble
    }))
}
