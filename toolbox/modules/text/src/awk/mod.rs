//! POSIX `awk`, without subprocesses.

mod builtins;
mod eval;
mod format;
mod input;
mod lex;
mod parse;
mod tree;
mod value;

use command::{Done, Flags, Out, Program, Result, fail, read};
use eval::Awk;
pub use value::leading_number;

const FLAGS: &str = "+ F|field-separator= v|assign= f|file=";
pub const AWK: Program = Program::new("awk", "PROGRAM [FILE | NAME=VALUE]...", FLAGS, run).failing_with(2);
/// The same, but a program can open no file of its own.
pub const FILTER: Program = Program { name: "awk_filter_bounded", ..AWK };

fn run(flags: &Flags, out: &mut Out) -> Done {
    let mut operands = &flags.operands[..];
    let source = if flags.has("f") {
        flags.values("f").map(read).collect::<Result<Vec<_>>>()?.join(&b'\n')
    } else {
        let Some(source) = operands.split_off_first() else { fail!("give a program") };
        source.clone().into_bytes()
    };
    let script = parse::parse(&source, flags.program == AWK.name)?;
    let mut awk = Awk::new(&script, operands, out);
    for (flag, value) in &flags.given {
        let assignment = if *flag == "F" { format!("FS={value}") } else { value.clone() };
        if *flag != "f" && !awk.assign_operand(&assignment)? {
            fail!("-v takes NAME=VALUE, not '{value}'");
        }
    }
    awk.run()
}
