//! A parsed awk program.

use super::value::Value;
use crate::posix::{Dialect, Options, Regex};
use command::Result;
use std::{cmp::Ordering, rc::Rc};

macro_rules! specials {
    ($($name:ident),*) => {
        /// The first globals, in order.
        #[allow(clippy::upper_case_acronyms)]
        #[derive(Clone, Copy)]
        pub enum Special { $($name),* }
        pub const SPECIALS: &[&str] = &[$(stringify!($name)),*];
    };
}
specials!(NF, NR, FNR, FS, OFS, ORS, RS, SUBSEP, RSTART, RLENGTH, CONVFMT, OFMT, FILENAME, ARGC, ARGV);

pub fn regex(source: &[u8]) -> Result<Rc<Regex>> {
    Regex::new(&[source], Options { dialect: Dialect::Awk, has_escapes: true, ..Options::default() }).map(Rc::new)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Variable {
    Global(usize),
    Local(usize),
}

pub enum Place {
    Variable(Variable),
    Field(Box<Expr>),
    Element(Variable, Vec<Expr>),
}

pub enum Expr {
    Constant(Value),
    Regex(Rc<Regex>),
    Get(Place),
    /// With an operator, as in `+=`.
    Set(Place, Option<u8>, Box<Expr>),
    /// Adds to a place, and gives what it held before.
    Step(Place, f64),
    Arithmetic(u8, Box<[Expr; 2]>),
    /// True if the order is this one, or with `false` if it is not.
    Compare(Ordering, bool, Box<[Expr; 2]>),
    Matches(Box<[Expr; 2]>),
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    Not(Box<Expr>),
    Choose(Box<[Expr; 3]>),
    Join(Vec<Expr>),
    /// In brackets.
    List(Vec<Expr>),
    Has(Variable, Vec<Expr>),
    Builtin(&'static str, Vec<Expr>),
    Call(usize, Vec<Expr>),
    Getline {
        into: Option<Place>,
        file: Option<Box<Expr>>,
    },
}

pub enum Statement {
    Do(Expr),
    /// `to` is a file, and whether to append.
    Print {
        is_formatted: bool,
        args: Vec<Expr>,
        to: Option<(Expr, bool)>,
    },
    Block(Vec<Statement>),
    If(Expr, Box<[Statement; 2]>),
    Loop {
        test: Option<Expr>,
        step: Option<Expr>,
        body: Box<Statement>,
        tests_first: bool,
    },
    Each(Variable, Variable, Box<Statement>),
    Delete(Variable, Vec<Expr>),
    Break,
    Continue,
    Next,
    NextFile,
    Exit(Option<Expr>),
    Return(Option<Expr>),
}

pub struct Rule {
    pub from: Option<Expr>,
    pub to: Option<Expr>,
    pub action: Statement,
}

pub struct Function {
    pub name: String,
    pub parameters: usize,
    pub body: Option<Statement>,
}

#[derive(Default)]
pub struct Script {
    pub begin: Vec<Statement>,
    pub rules: Vec<Rule>,
    pub end: Vec<Statement>,
    pub functions: Vec<Function>,
    pub globals: Vec<String>,
}
