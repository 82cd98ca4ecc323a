//! Runs an awk program.

use super::{
    format::printf,
    input::{Input, Record},
    tree::{Expr, Place, Script, Special, Statement, Variable, regex},
    value::{Text, Value},
};
use crate::posix::Regex;
use command::{About, Done, Failure, Out};
use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexMap;
use std::{cell::RefCell, fs::File, rc::Rc};

const NF: usize = Special::NF as usize;
const DEEPEST_CALL: usize = 400;

pub type Array = Rc<RefCell<IndexMap<Text, Value, RandomState>>>;

/// Why a program leaves what it is doing.
pub enum Jump {
    Break,
    Continue,
    Next,
    Exit,
    Return,
    Failed(Box<Failure>),
}

impl From<Failure> for Jump {
    fn from(failure: Failure) -> Jump {
        Jump::Failed(failure.into())
    }
}

pub type Ran<T> = Result<T, Jump>;

pub fn refuse<T>(why: impl Into<String>) -> Ran<T> {
    Err(Failure(why.into()).into())
}

/// A variable. Whether it is an array shows only in its use.
#[derive(Clone, Default)]
pub struct Slot {
    pub value: Value,
    pub array: Option<Array>,
}

/// A place whose index has been worked out.
pub enum Spot {
    Variable(Variable),
    Field(usize),
    Element(Array, Text),
}

pub struct Awk<'a> {
    pub script: &'a Script,
    out: &'a mut Out,
    /// The globals, and then each running function's locals.
    slots: Vec<Slot>,
    frame: usize,
    depth: usize,
    returned: Value,
    code: u8,
    line: Vec<u8>,
    regexes: HashMap<Text, Rc<Regex>>,
    pub written: HashMap<Text, Out>,
    pub record: Record,
    pub input: Input,
    pub seed: f64,
    pub random: u64,
}

impl<'a> Awk<'a> {
    pub fn new(script: &'a Script, operands: &[String], out: &'a mut Out) -> Awk<'a> {
        let mut awk = Awk {
            script,
            out,
            slots: vec![Slot::default(); script.globals.len()],
            frame: 0,
            depth: 0,
            returned: Value::Unset,
            code: 0,
            line: Vec::new(),
            regexes: HashMap::default(),
            written: HashMap::default(),
            record: Record::default(),
            input: Input::default(),
            seed: 0.0,
            random: 0,
        };
        use Special::*;
        for (name, text) in
            [(FS, " "), (OFS, " "), (ORS, "\n"), (RS, "\n"), (SUBSEP, "\x1c"), (CONVFMT, "%.6g"), (OFMT, "%.6g")]
        {
            *awk.special_mut(name) = text.as_bytes().into();
        }
        for (name, count) in [(NR, 0), (FNR, 0), (ARGC, operands.len() + 1)] {
            *awk.special_mut(name) = count.into();
        }
        let all = std::iter::once("awk").chain(operands.iter().map(String::as_str)).enumerate();
        let all = all.map(|(at, text)| (at.to_string().as_bytes().into(), Value::Input(text.as_bytes().into())));
        awk.array(Variable::Global(ARGV as usize)).borrow_mut().extend(all);
        awk
    }

    pub fn run(&mut self) -> Done {
        let script = self.script;
        let settle = |ran: Ran<()>| match ran {
            Err(Jump::Failed(failure)) => Err(*failure),
            Ok(()) | Err(Jump::Exit) => Ok(()),
            Err(_) => Err(Failure("break, continue, next or return is out of place".into())),
        };
        let reads = !script.rules.is_empty() || !script.end.is_empty();
        settle(self.all(&script.begin).and_then(|()| if reads { self.records() } else { Ok(()) }))?;
        settle(self.all(&script.end)).map(|()| self.code)
    }

    fn records(&mut self) -> Ran<()> {
        let rules = &self.script.rules;
        let mut open = vec![false; rules.len()];
        while self.getline(None, None)? > 0.0 {
            for (rule, is_open) in rules.iter().zip(&mut open) {
                if !*is_open && !rule.from.as_ref().map_or(Ok(true), |from| self.test(from))? {
                    continue;
                }
                *is_open = !rule.to.as_ref().map_or(Ok(true), |to| self.test(to))?;
                match self.perform(&rule.action) {
                    Err(Jump::Next) => break,
                    ran => ran?,
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub fn special(&self, name: Special) -> &Value {
        &self.slots[name as usize].value
    }

    #[inline]
    pub fn special_mut(&mut self, name: Special) -> &mut Value {
        &mut self.slots[name as usize].value
    }

    #[inline]
    pub fn slot(&mut self, variable: Variable) -> &mut Slot {
        match variable {
            Variable::Global(at) => &mut self.slots[at],
            Variable::Local(at) => &mut self.slots[self.frame + at],
        }
    }

    pub fn array(&mut self, variable: Variable) -> Array {
        self.slot(variable).array.get_or_insert_default().clone()
    }

    #[inline]
    pub fn as_text(&self, value: Value) -> Text {
        value.text(self.special(Special::CONVFMT))
    }

    pub fn text(&mut self, expr: &Expr) -> Ran<Text> {
        self.eval(expr).map(|value| self.as_text(value))
    }

    pub fn number(&mut self, expr: &Expr) -> Ran<f64> {
        match expr {
            Expr::Constant(value) => Ok(value.number()),
            Expr::Get(Place::Field(at)) => {
                let at = self.field_number(at)?;
                Ok(super::leading_number(self.field(at)?).0)
            }
            _ => self.eval(expr).map(|value| value.number()),
        }
    }

    fn field_number(&mut self, expr: &Expr) -> Ran<usize> {
        match self.number(expr)? {
            at @ 0.0..1e8 => Ok(at as usize),
            at => refuse(format!("there is no field ${at}")),
        }
    }

    fn test(&mut self, expr: &Expr) -> Ran<bool> {
        self.eval(expr).map(|value| value.is_true())
    }

    pub fn compiled(&mut self, source: Text) -> Ran<Rc<Regex>> {
        if let Some(known) = self.regexes.get(&source) {
            return Ok(known.clone());
        }
        if self.regexes.len() > 200 {
            self.regexes.clear();
        }
        let made = regex(&source)?;
        self.regexes.insert(source, made.clone());
        Ok(made)
    }

    pub fn regex(&mut self, expr: &Expr) -> Ran<Rc<Regex>> {
        match expr {
            Expr::Regex(regex) => Ok(regex.clone()),
            _ => self.text(expr).and_then(|source| self.compiled(source)),
        }
    }

    /// Adds an expression's text. A field is copied straight from the record.
    fn append(&mut self, expr: &Expr, format: Special, to: &mut Vec<u8>) -> Ran<()> {
        if let Expr::Get(Place::Field(at)) = expr {
            let at = self.field_number(at)?;
            to.extend_from_slice(self.field(at)?);
        } else {
            self.eval(expr)?.write(self.special(format), to);
        }
        Ok(())
    }

    fn joined(&mut self, parts: &[Expr], joint: Option<Special>, format: Special, to: &mut Vec<u8>) -> Ran<()> {
        for (at, part) in parts.iter().enumerate() {
            if let Some(joint) = joint.filter(|_| at > 0) {
                self.special(joint).write(&Value::Unset, to);
            }
            self.append(part, format, to)?;
        }
        Ok(())
    }

    fn key(&mut self, parts: &[Expr], joint: Option<Special>) -> Ran<Text> {
        if let [only] = parts {
            return self.text(only);
        }
        let mut text = Vec::with_capacity(64);
        self.joined(parts, joint, Special::CONVFMT, &mut text).map(|()| text.into())
    }

    pub fn spot(&mut self, place: &Place) -> Ran<Spot> {
        Ok(match place {
            Place::Variable(variable) => Spot::Variable(*variable),
            Place::Field(at) => Spot::Field(self.field_number(at)?),
            Place::Element(array, keys) => Spot::Element(self.array(*array), self.key(keys, Some(Special::SUBSEP))?),
        })
    }

    #[inline]
    pub fn get(&mut self, spot: &Spot) -> Ran<Value> {
        Ok(match spot {
            Spot::Variable(Variable::Global(NF)) => self.field_count()?.into(),
            Spot::Variable(variable) => self.slot(*variable).value.clone(),
            Spot::Field(at) => Value::Input(self.field(*at)?.into()),
            Spot::Element(array, key) => array.borrow_mut().entry(key.clone()).or_default().clone(),
        })
    }

    #[inline]
    pub fn set(&mut self, spot: Spot, value: Value) -> Ran<()> {
        match spot {
            Spot::Variable(Variable::Global(NF)) => self.set_field_count(value.number() as usize)?,
            Spot::Variable(variable) => {
                // The record at hand is split by the separator that held when it was read.
                if variable == Variable::Global(Special::FS as usize) {
                    self.field_count()?;
                }
                self.slot(variable).value = value;
            }
            Spot::Field(at) => self.set_field(at, &self.as_text(value))?,
            Spot::Element(array, key) => drop(array.borrow_mut().insert(key, value)),
        }
        Ok(())
    }

    /// Gives the old number and the new.
    fn update(&mut self, place: &Place, operator: u8, by: f64) -> Ran<(f64, f64)> {
        let spot = self.spot(place)?;
        let old = self.get(&spot)?.number();
        let new = arithmetic(operator, old, by)?;
        self.set(spot, Value::Number(new)).map(|()| (old, new))
    }

    pub fn eval(&mut self, expr: &Expr) -> Ran<Value> {
        Ok(match expr {
            Expr::Constant(value) => value.clone(),
            Expr::Regex(regex) => regex.is_match(self.field(0)?)?.into(),
            Expr::Get(place) => self.spot(place).and_then(|spot| self.get(&spot))?,
            Expr::Set(place, None, value) => {
                let (value, spot) = (self.eval(value)?, self.spot(place)?);
                self.set(spot, value.clone()).map(|()| value)?
            }
            Expr::Set(place, Some(operator), by) => {
                Value::Number(self.number(by).and_then(|by| self.update(place, *operator, by))?.1)
            }
            Expr::Step(place, by) => Value::Number(self.update(place, b'+', *by)?.0),
            Expr::Arithmetic(operator, both) => {
                Value::Number(arithmetic(*operator, self.number(&both[0])?, self.number(&both[1])?)?)
            }
            Expr::Compare(wanted, is, both) => {
                let (left, right) = (self.eval(&both[0])?, self.eval(&both[1])?);
                let order = match right.numeric().and_then(|right| Some((left.numeric()?, right))) {
                    Some((left, right)) => left.partial_cmp(&right),
                    None => Some(self.as_text(left).cmp(&self.as_text(right))),
                };
                ((order == Some(*wanted)) == *is).into()
            }
            Expr::Matches(both) => {
                let text = self.text(&both[0])?;
                self.regex(&both[1])?.is_match(&text)?.into()
            }
            Expr::And(both) => (self.test(&both[0])? && self.test(&both[1])?).into(),
            Expr::Or(both) => (self.test(&both[0])? || self.test(&both[1])?).into(),
            Expr::Not(inner) => (!self.test(inner)?).into(),
            Expr::Choose(all) => self.test(&all[0]).and_then(|is_true| self.eval(&all[if is_true { 1 } else { 2 }]))?,
            Expr::Join(parts) => Value::Text(self.key(parts, None)?),
            Expr::List(all) if all.len() == 1 => self.eval(&all[0])?,
            Expr::List(_) => return refuse("a list in brackets must be followed by `in`"),
            Expr::Has(array, keys) => {
                let key = self.key(keys, Some(Special::SUBSEP))?;
                self.array(*array).borrow().contains_key(&key).into()
            }
            Expr::Builtin(name, args) => self.builtin(name, args)?,
            Expr::Call(function, args) => self.call(*function, args)?,
            Expr::Getline { into, file } => Value::Number(self.getline(into.as_ref(), file.as_deref())?),
        })
    }

    #[inline(never)]
    fn call(&mut self, function: usize, args: &[Expr]) -> Ran<Value> {
        let function = &self.script.functions[function];
        if args.len() > function.parameters {
            return refuse(format!("{} is given too many arguments", function.name));
        }
        if self.depth == DEEPEST_CALL {
            return refuse(format!("functions call each other more than {DEEPEST_CALL} deep"));
        }
        let frame = self.slots.len();
        for arg in args {
            // A variable with no value yet may become an array in the function.
            let array = match arg {
                Expr::Get(Place::Variable(name)) if matches!(self.slot(*name).value, Value::Unset) => {
                    Some(self.array(*name))
                }
                _ => None,
            };
            let value = self.eval(arg)?;
            self.slots.push(Slot { value, array });
        }
        self.slots.resize(frame + function.parameters, Slot::default());
        let outer = (self.frame, self.depth);
        (self.frame, self.depth) = (frame, self.depth + 1);
        let ran = function.body.as_ref().map_or(Ok(()), |body| self.perform(body));
        (self.frame, self.depth) = outer;
        self.slots.truncate(frame);
        match ran {
            Err(Jump::Return) => Ok(std::mem::take(&mut self.returned)),
            ran => ran.map(|()| Value::Unset),
        }
    }

    fn all(&mut self, statements: &[Statement]) -> Ran<()> {
        statements.iter().try_for_each(|statement| self.perform(statement))
    }

    /// Runs a loop's body, and says whether the loop goes on.
    fn turn(&mut self, body: &Statement) -> Ran<bool> {
        match self.perform(body) {
            Ok(()) | Err(Jump::Continue) => Ok(true),
            Err(Jump::Break) => Ok(false),
            Err(jump) => Err(jump),
        }
    }

    fn perform(&mut self, statement: &Statement) -> Ran<()> {
        match statement {
            Statement::Do(expr) => self.eval(expr).map(drop),
            Statement::Print { is_formatted, args, to } => self.print(*is_formatted, args, to.as_ref()),
            Statement::Block(statements) => self.all(statements),
            Statement::If(test, ways) => self.test(test).and_then(|is_true| self.perform(&ways[usize::from(!is_true)])),
            Statement::Loop { test, step, body, tests_first } => {
                let mut is_spared = !tests_first;
                while (std::mem::take(&mut is_spared) || test.as_ref().map_or(Ok(true), |test| self.test(test))?)
                    && self.turn(body)?
                {
                    step.as_ref().map(|step| self.eval(step)).transpose()?;
                }
                Ok(())
            }
            Statement::Each(variable, array, body) => {
                let keys: Vec<_> = self.array(*array).borrow().keys().cloned().collect();
                for key in keys {
                    self.set(Spot::Variable(*variable), Value::Input(key))?;
                    if !self.turn(body)? {
                        break;
                    }
                }
                Ok(())
            }
            Statement::Delete(array, keys) => {
                let (array, key) = (self.array(*array), self.key(keys, Some(Special::SUBSEP))?);
                if keys.is_empty() {
                    array.borrow_mut().clear()
                } else {
                    drop(array.borrow_mut().swap_remove(&key))
                }
                Ok(())
            }
            Statement::Break => Err(Jump::Break),
            Statement::Continue => Err(Jump::Continue),
            Statement::Next => Err(Jump::Next),
            Statement::NextFile => {
                self.input.current = None;
                Err(Jump::Next)
            }
            Statement::Exit(code) => {
                self.code =
                    code.as_ref().map_or(Ok(self.code), |code| self.number(code).map(|code| code as i64 as u8))?;
                Err(Jump::Exit)
            }
            Statement::Return(value) => {
                self.returned = value.as_ref().map_or(Ok(Value::Unset), |value| self.eval(value))?;
                Err(Jump::Return)
            }
        }
    }

    pub fn formatted(&mut self, args: &[Expr], to: &mut Vec<u8>) -> Ran<()> {
        let Some((format, args)) = args.split_first() else { return refuse("printf needs a format") };
        let format = self.text(format)?;
        let args = args.iter().map(|arg| self.eval(arg)).collect::<Ran<Vec<_>>>()?;
        Ok(printf(&format, &args, self.special(Special::CONVFMT), to)?)
    }

    #[inline(never)]
    fn print(&mut self, is_formatted: bool, args: &[Expr], to: Option<&(Expr, bool)>) -> Ran<()> {
        let mut line = std::mem::take(&mut self.line);
        line.clear();
        if is_formatted {
            self.formatted(args, &mut line)?;
        } else {
            if args.is_empty() {
                line.extend_from_slice(self.field(0)?);
            }
            self.joined(args, Some(Special::OFS), Special::OFMT, &mut line)?;
            self.special(Special::ORS).write(&Value::Unset, &mut line);
        }
        match to.map(|(name, appends)| self.text(name).map(|name| (name, *appends))).transpose()? {
            Some((name, _)) if *name == *b"/dev/stderr" => eprint!("{}", String::from_utf8_lossy(&line)),
            Some((name, appends)) if !matches!(&*name, b"/dev/stdout" | b"-") => {
                if !self.written.contains_key(&name) {
                    let path = String::from_utf8_lossy(&name).into_owned();
                    let file = File::options().write(true).create(true).append(appends).truncate(!appends).open(&path);
                    self.written.insert(name.clone(), Out::to(file.about(path)?));
                }
                self.written.entry(name).and_modify(|file| file.put(&line));
            }
            _ => self.out.put(&line),
        }
        self.line = line;
        Ok(())
    }
}

#[inline]
fn arithmetic(operator: u8, left: f64, right: f64) -> Ran<f64> {
    Ok(match operator {
        b'+' => left + right,
        b'-' => left - right,
        b'*' => left * right,
        b'^' => left.powf(right),
        _ if right == 0.0 => return refuse("division by zero"),
        b'/' => left / right,
        _ => left % right,
    })
}
