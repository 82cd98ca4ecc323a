//! awk's own functions. The parser has counted their arguments.

use super::{
    eval::{Awk, Ran, Spot, refuse},
    input::Separator,
    tree::{Expr, Place, Special},
    value::Value,
};
use std::time::UNIX_EPOCH;

impl Awk<'_> {
    #[inline(never)]
    pub fn builtin(&mut self, name: &str, args: &[Expr]) -> Ran<Value> {
        Ok(match (name, args) {
            ("length", []) => self.field(0)?.len().into(),
            ("length", [Expr::Get(Place::Variable(array))])
                if self.slot(*array).array.as_ref().is_some_and(|all| !all.borrow().is_empty()) =>
            {
                self.array(*array).borrow().len().into()
            }
            ("length", [text]) => self.text(text)?.len().into(),
            ("substr", [text, start, length @ ..]) => {
                let (text, start) = (self.text(text)?, self.number(start)?.trunc().max(1.0));
                let length = length.first().map_or(Ok(f64::INFINITY), |length| self.number(length))?;
                let rest = text.get(start as usize - 1..).unwrap_or_default();
                rest[..rest.len().min(length as usize)].into()
            }
            ("index", [text, part]) => {
                memchr::memmem::find(&self.text(text)?, &self.text(part)?).map_or(0, |at| at + 1).into()
            }
            ("tolower", [text]) => self.text(text)?.to_ascii_lowercase()[..].into(),
            ("toupper", [text]) => self.text(text)?.to_ascii_uppercase()[..].into(),
            ("split", [text, Expr::Get(Place::Variable(array)), by @ ..]) => {
                let (text, mut fields) = (self.text(text)?, Vec::new());
                let separator = match by.first() {
                    Some(Expr::Regex(regex)) => Separator::Regex(regex.clone()),
                    Some(by) => self.text(by).and_then(|by| self.separator(by))?,
                    None => self.separator(self.as_text(self.special(Special::FS).clone()))?,
                };
                separator.split(&text, &mut fields)?;
                let parts = (1..)
                    .zip(&fields)
                    .map(|(at, field)| (at.to_string().as_bytes().into(), Value::Input(text[field.clone()].into())));
                *self.array(*array).borrow_mut() = parts.collect();
                fields.len().into()
            }
            ("sub" | "gsub", [pattern, with]) => self.substitute(pattern, with, Spot::Field(0), name == "gsub")?,
            ("sub" | "gsub", [pattern, with, Expr::Get(place)]) => {
                self.spot(place).and_then(|spot| self.substitute(pattern, with, spot, name == "gsub"))?
            }
            ("match", [text, pattern]) => {
                let text = self.text(text)?;
                let found = self.regex(pattern)?.find(&text, 0)?;
                *self.special_mut(Special::RLENGTH) =
                    found.as_ref().map_or(Value::Number(-1.0), |found| found.len().into());
                *self.special_mut(Special::RSTART) = found.map_or(0, |found| found.start + 1).into();
                self.special(Special::RSTART).clone()
            }
            ("sprintf", _) => {
                let mut text = Vec::new();
                self.formatted(args, &mut text)?;
                text[..].into()
            }
            ("close", [file]) => {
                let file = self.text(file)?;
                let was_open = self.written.remove(&file).is_some() | self.input.named.remove(&file).is_some();
                Value::Number(if was_open { 0.0 } else { -1.0 })
            }
            ("fflush", _) => Value::Number(0.0),
            ("rand", _) => {
                // The linear congruential generator of Knuth's MMIX.
                self.random = self.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
                Value::Number((self.random >> 11) as f64 / (1u64 << 53) as f64)
            }
            ("srand", seed) => {
                let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as f64;
                let seed = seed.first().map_or(Ok(now), |seed| self.number(seed))?;
                self.random = (seed as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                Value::Number(std::mem::replace(&mut self.seed, seed))
            }
            ("atan2", [y, x]) => Value::Number(self.number(y)?.atan2(self.number(x)?)),
            ("int", [number]) => Value::Number(self.number(number)?.trunc()),
            ("sqrt", [number]) => Value::Number(self.number(number)?.sqrt()),
            ("exp", [number]) => Value::Number(self.number(number)?.exp()),
            ("log", [number]) => Value::Number(self.number(number)?.ln()),
            ("sin", [number]) => Value::Number(self.number(number)?.sin()),
            ("cos", [number]) => Value::Number(self.number(number)?.cos()),
            _ => return refuse(format!("{name} needs a variable to change")),
        })
    }

    fn substitute(&mut self, pattern: &Expr, with: &Expr, spot: Spot, is_global: bool) -> Ran<Value> {
        let (regex, with) = (self.regex(pattern)?, self.text(with)?);
        let text = self.get(&spot).map(|value| self.as_text(value))?;
        let (mut result, mut copied, mut count) = (Vec::with_capacity(text.len() + with.len()), 0, 0usize);
        regex.each(&text, |found| {
            result.extend_from_slice(&text[copied..found.start]);
            (copied, count) = (found.end, count + 1);
            let mut rest = with.iter().copied().peekable();
            while let Some(byte) = rest.next() {
                match byte {
                    b'&' => result.extend_from_slice(&text[found.clone()]),
                    b'\\' => result.push(rest.next_if(|next| b"&\\".contains(next)).unwrap_or(byte)),
                    _ => result.push(byte),
                }
            }
            Ok(is_global)
        })?;
        if count > 0 {
            result.extend_from_slice(&text[copied..]);
            self.set(spot, result[..].into())?;
        }
        Ok(count.into())
    }
}
