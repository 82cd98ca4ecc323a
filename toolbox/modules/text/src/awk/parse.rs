//! Reads an awk program.

use super::{
    lex::{Token, lex},
    tree::{Expr, Function, Place, Rule, SPECIALS, Script, Statement, Variable, regex},
    value::Value,
};
use command::{Failure, Result, fail};
use std::cmp::Ordering::{Equal, Greater, Less};

/// gawk's own variables, which would otherwise be set to no effect.
const LACKED: [&str; 6] = ["IGNORECASE", "FPAT", "FIELDWIDTHS", "PROCINFO", "BEGINFILE", "ENDFILE"];
const DEEPEST: usize = 200;

// How tightly the operators bind.
const CHOICE: u8 = 1;
const OR: u8 = 2;
const AND: u8 = 3;
const IN: u8 = 4;
const MATCH: u8 = 5;
const COMPARE: u8 = 6;
const JOIN: u8 = 7;
const SUM: u8 = 8;
const PRODUCT: u8 = 9;
const POWER: u8 = 10;

struct Parser {
    tokens: Vec<(Token, usize)>,
    at: usize,
    script: Script,
    locals: Vec<String>,
    /// In a `print`, outside any brackets, `>` redirects.
    is_printing: bool,
    opens_files: bool,
    depth: usize,
}

pub fn parse(source: &[u8], opens_files: bool) -> Result<Script> {
    let script = Script { globals: SPECIALS.iter().map(|name| name.to_string()).collect(), ..Script::default() };
    let mut parser =
        Parser { tokens: lex(source)?, at: 0, script, locals: vec![], is_printing: false, opens_files, depth: 0 };
    while *parser.skip_ends().peek() != Token::End {
        parser.item()?;
    }
    if let Some(missing) = parser.script.functions.iter().find(|function| function.body.is_none()) {
        fail!("function {} is not defined. This is POSIX awk, without gawk's own functions", missing.name);
    }
    Ok(parser.script)
}

fn number(number: f64) -> Expr {
    Expr::Constant(Value::Number(number))
}

impl Parser {
    fn peek(&self) -> &Token {
        &self.tokens[self.at.min(self.tokens.len() - 1)].0
    }

    fn mark(&self) -> &'static str {
        if let Token::Mark(mark) = self.peek() { mark } else { "" }
    }

    fn eat(&mut self, mark: &str) -> bool {
        let is_next = self.mark() == mark;
        self.at += usize::from(is_next);
        is_next
    }

    fn unexpected(&self) -> Failure {
        let (token, line) = &self.tokens[self.at.min(self.tokens.len() - 1)];
        let near = match token {
            Token::Mark("|") | Token::Builtin("system") => {
                return Failure("pipes and system() are unsupported: there is no shell".into());
            }
            Token::End | Token::Mark("\n") => "the end of the line".into(),
            Token::Mark(word) | Token::Builtin(word) => word.to_string(),
            Token::Name(name) | Token::Call(name) => name.clone(),
            Token::Number(number) => number.to_string(),
            Token::Text(text) | Token::Regex(text) => String::from_utf8_lossy(text).into(),
        };
        Failure(format!("line {line}: syntax error at {near}"))
    }

    fn expect(&mut self, mark: &str) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn skip_lines(&mut self) -> &mut Self {
        while self.eat("\n") {}
        self
    }

    fn skip_ends(&mut self) -> &mut Self {
        while self.eat("\n") || self.eat(";") {}
        self
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == DEEPEST {
            fail!("the program nests more than {DEEPEST} deep");
        }
        self.depth += 1;
        read(self).inspect(|_| self.depth -= 1)
    }

    fn name(&mut self) -> Result<String> {
        let (Token::Name(name) | Token::Call(name)) = self.peek().clone() else { return Err(self.unexpected()) };
        self.at += 1;
        Ok(name)
    }

    fn variable(&mut self) -> Result<Variable> {
        let name = self.name()?;
        if LACKED.contains(&name.as_str()) {
            fail!("{name} is unsupported: this is POSIX awk");
        }
        if let Some(at) = self.locals.iter().position(|local| *local == name) {
            return Ok(Variable::Local(at));
        }
        let globals = &mut self.script.globals;
        Ok(Variable::Global(globals.iter().position(|global| *global == name).unwrap_or_else(|| {
            globals.push(name);
            globals.len() - 1
        })))
    }

    fn function(&mut self) -> Result<usize> {
        let name = self.name()?;
        let all = &mut self.script.functions;
        Ok(all.iter().position(|known| known.name == name).unwrap_or_else(|| {
            all.push(Function { name, parameters: 0, body: None });
            all.len() - 1
        }))
    }

    fn item(&mut self) -> Result<()> {
        if self.eat("BEGIN") {
            self.block().map(|block| self.script.begin.push(block))
        } else if self.eat("END") {
            self.block().map(|block| self.script.end.push(block))
        } else if self.eat("function") {
            let at = self.function()?;
            self.expect("(")?;
            while !self.eat(")") {
                self.name().map(|name| self.locals.push(name))?;
                self.eat(",");
            }
            self.script.functions[at].body = Some(self.skip_lines().block()?);
            self.script.functions[at].parameters = std::mem::take(&mut self.locals).len();
            Ok(())
        } else {
            let from = (self.mark() != "{").then(|| self.expr(0)).transpose()?;
            let to = self.eat(",").then(|| self.expr(0)).transpose()?;
            let print = Statement::Print { is_formatted: false, args: vec![], to: None };
            let action = if self.is_at_end() { print } else { self.block()? };
            self.script.rules.push(Rule { from, to, action });
            Ok(())
        }
    }

    fn block(&mut self) -> Result<Statement> {
        self.expect("{")?;
        let mut all = Vec::new();
        while !self.skip_ends().eat("}") {
            all.push(self.statement()?);
        }
        Ok(if all.len() == 1 { all.remove(0) } else { Statement::Block(all) })
    }

    fn is_at_end(&self) -> bool {
        matches!(self.peek(), Token::End | Token::Mark(";" | "\n" | "}"))
    }

    fn condition(&mut self) -> Result<Expr> {
        self.expect("(")?;
        let test = self.expr(0)?;
        self.expect(")").map(|()| test)
    }

    /// An expression that may be left out, and the mark after it.
    fn clause(&mut self, end: &str) -> Result<Option<Expr>> {
        let expr = (self.skip_lines().mark() != end).then(|| self.expr(0)).transpose()?;
        self.expect(end).map(|()| expr)
    }

    fn statement(&mut self) -> Result<Statement> {
        self.nested(|parser| match parser.skip_lines().mark() {
            "{" => parser.block(),
            keyword @ (";" | "if" | "while" | "do" | "for") => {
                parser.at += 1;
                parser.compound(keyword)
            }
            _ => {
                let statement = parser.simple()?;
                if parser.is_at_end() { Ok(statement) } else { Err(parser.unexpected()) }
            }
        })
    }

    fn compound(&mut self, keyword: &str) -> Result<Statement> {
        let nothing = Statement::Block(vec![]);
        Ok(match keyword {
            "if" => {
                let (test, then, after) = (self.condition()?, self.statement()?, self.at);
                let otherwise = self.skip_ends().eat("else").then(|| self.statement()).transpose()?;
                if otherwise.is_none() {
                    self.at = after;
                }
                Statement::If(test, Box::new([then, otherwise.unwrap_or(nothing)]))
            }
            "while" => Statement::Loop {
                test: Some(self.condition()?),
                step: None,
                body: self.statement()?.into(),
                tests_first: true,
            },
            "do" => {
                let body = self.statement()?.into();
                self.skip_ends().expect("while")?;
                Statement::Loop { test: Some(self.condition()?), step: None, body, tests_first: false }
            }
            "for" => {
                self.expect("(")?;
                if let [_, (Token::Mark("in"), _), _, (Token::Mark(")"), _), ..] = self.tokens[self.at..] {
                    let (key, (), array, ()) =
                        (self.variable()?, self.expect("in")?, self.variable()?, self.expect(")")?);
                    return Ok(Statement::Each(key, array, self.statement()?.into()));
                }
                let (first, test, step) = (self.clause(";")?, self.clause(";")?, self.clause(")")?);
                let body = self.statement()?.into();
                Statement::Block(vec![
                    first.map_or(nothing, Statement::Do),
                    Statement::Loop { test, step, body, tests_first: true },
                ])
            }
            _ => nothing,
        })
    }

    fn simple(&mut self) -> Result<Statement> {
        let keyword = self.mark();
        self.at += 1;
        Ok(match keyword {
            "break" => Statement::Break,
            "continue" => Statement::Continue,
            "next" => Statement::Next,
            "nextfile" => Statement::NextFile,
            "exit" => Statement::Exit((!self.is_at_end()).then(|| self.expr(0)).transpose()?),
            "return" => Statement::Return((!self.is_at_end()).then(|| self.expr(0)).transpose()?),
            "delete" => Statement::Delete(self.variable()?, if self.eat("[") { self.list("]")? } else { vec![] }),
            "print" | "printf" => {
                self.is_printing = true;
                let mut args = Vec::new();
                while !self.is_at_end() && !matches!(self.mark(), ">" | ">>") && (args.is_empty() || self.eat(",")) {
                    args.push(self.expr(0)?);
                }
                if let [Expr::List(inner)] = &mut args[..] {
                    args = std::mem::take(inner);
                }
                let appends = self.mark() == ">>";
                let to = (self.eat(">") || self.eat(">>")).then(|| self.file(JOIN)).transpose()?;
                self.is_printing = false;
                Statement::Print { is_formatted: keyword == "printf", args, to: to.map(|to| (to, appends)) }
            }
            _ => {
                self.at -= 1;
                Statement::Do(self.expr(0)?)
            }
        })
    }

    fn file(&mut self, least: u8) -> Result<Expr> {
        if !self.opens_files {
            fail!("a filter cannot redirect to or from a file: use awk");
        }
        self.expr(least)
    }

    fn list(&mut self, end: &str) -> Result<Vec<Expr>> {
        let (was_printing, mut all) = (std::mem::take(&mut self.is_printing), Vec::new());
        while !self.skip_lines().eat(end) {
            if !all.is_empty() {
                self.expect(",")?;
            }
            all.push(self.expr(0)?);
        }
        self.is_printing = was_printing;
        Ok(all)
    }

    /// An expression whose operators bind at least as tightly as `least`.
    fn expr(&mut self, least: u8) -> Result<Expr> {
        let mut left = self.nested(Self::unary)?;
        loop {
            let mark = self.mark();
            if let (Expr::Get(_), "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "^=") = (&left, mark) {
                self.at += 1;
                let (Expr::Get(place), value) = (left, self.nested(|parser| parser.skip_lines().expr(0))?) else {
                    unreachable!()
                };
                return Ok(Expr::Set(place, mark.bytes().next().filter(|_| mark != "="), value.into()));
            }
            let binding = match mark {
                "?" => CHOICE,
                "||" => OR,
                "&&" => AND,
                "in" => IN,
                "~" | "!~" => MATCH,
                ">" if self.is_printing => return Ok(left),
                "<" | "<=" | "==" | "!=" | ">" | ">=" => COMPARE,
                "" | "$" | "(" | "!" | "++" | "--" if *self.peek() != Token::End => JOIN,
                "+" | "-" => SUM,
                "*" | "/" | "%" => PRODUCT,
                "^" => POWER,
                _ => return Ok(left),
            };
            if binding < least {
                return Ok(left);
            }
            self.at += usize::from(binding != JOIN);
            left = self.nested(|parser| parser.operation(left, mark, binding))?;
        }
    }

    fn operation(&mut self, left: Expr, mark: &str, binding: u8) -> Result<Expr> {
        if binding == CHOICE {
            let (then, (), otherwise) = (self.expr(0)?, self.expect(":")?, self.expr(0)?);
            return Ok(Expr::Choose(Box::new([left, then, otherwise])));
        }
        if binding == IN {
            return Ok(Expr::Has(self.variable()?, if let Expr::List(keys) = left { keys } else { vec![left] }));
        }
        let right = self.expr(POWER.min(binding + 1))?;
        let both = match left {
            Expr::Join(parts) if binding == JOIN => return Ok(Expr::Join(parts.into_iter().chain([right]).collect())),
            left if binding == JOIN => return Ok(Expr::Join(vec![left, right])),
            left => Box::new([left, right]),
        };
        Ok(match mark {
            "||" => Expr::Or(both),
            "&&" => Expr::And(both),
            "~" => Expr::Matches(both),
            "!~" => Expr::Not(Expr::Matches(both).into()),
            "<" | ">=" => Expr::Compare(Less, mark == "<", both),
            ">" | "<=" => Expr::Compare(Greater, mark == ">", both),
            "==" | "!=" => Expr::Compare(Equal, mark == "==", both),
            _ => Expr::Arithmetic(mark.as_bytes()[0], both),
        })
    }

    fn unary(&mut self) -> Result<Expr> {
        let step = |mark: &str| if mark == "++" { 1.0 } else { -1.0 };
        let mark = self.mark();
        self.at += usize::from(matches!(mark, "!" | "-" | "+" | "++" | "--"));
        Ok(match mark {
            "!" => Expr::Not(self.expr(POWER)?.into()),
            "-" | "+" => Expr::Arithmetic(mark.as_bytes()[0], Box::new([number(0.0), self.expr(POWER)?])),
            "++" | "--" => Expr::Set(self.place()?, Some(b'+'), number(step(mark)).into()),
            _ => match (self.primary()?, self.mark()) {
                (Expr::Get(place), after @ ("++" | "--")) => {
                    self.at += 1;
                    Expr::Step(place, step(after))
                }
                (expr, _) => expr,
            },
        })
    }

    fn place(&mut self) -> Result<Place> {
        if self.eat("$") {
            let read = if matches!(self.mark(), "++" | "--" | "-") { Self::unary } else { Self::primary };
            return Ok(Place::Field(self.nested(read)?.into()));
        }
        let variable = self.variable()?;
        Ok(if self.eat("[") { Place::Element(variable, self.list("]")?) } else { Place::Variable(variable) })
    }

    fn primary(&mut self) -> Result<Expr> {
        let token = self.peek().clone();
        match token {
            Token::Name(_) | Token::Mark("$") => return self.place().map(Expr::Get),
            Token::Call(_) => return Ok(Expr::Call(self.function()?, self.expect("(").and_then(|()| self.list(")"))?)),
            _ => self.at += 1,
        }
        Ok(match token {
            Token::Number(value) => number(value),
            Token::Text(text) => Expr::Constant(text[..].into()),
            Token::Regex(source) => Expr::Regex(regex(&source)?),
            Token::Mark("(") => Expr::List(self.list(")")?),
            Token::Mark("getline") => Expr::Getline {
                into: matches!(self.peek(), Token::Name(_) | Token::Mark("$")).then(|| self.place()).transpose()?,
                file: self.eat("<").then(|| self.file(SUM)).transpose()?.map(Box::new),
            },
            Token::Builtin(name) if name != "system" => {
                let args = if self.eat("(") { self.list(")")? } else { vec![] };
                let counts = match name {
                    "length" | "srand" | "fflush" => 0..=1,
                    "rand" => 0..=0,
                    "substr" | "split" | "sub" | "gsub" => 2..=3,
                    "index" | "match" | "atan2" => 2..=2,
                    "sprintf" => 1..=usize::MAX,
                    _ => 1..=1,
                };
                if !counts.contains(&args.len()) {
                    fail!("{name} does not take {} arguments", args.len());
                }
                Expr::Builtin(name, args)
            }
            _ => {
                self.at -= 1;
                return Err(self.unexpected());
            }
        })
    }
}
