//! jq's operators and paths, for jaq's interpreter. jaq's own value type differs from jq in everyday cases: it
//! prints `4/2` as `2.0`, reorders keys on `del`, and cannot assign into `null`.

use super::json::{Json, Object};
use jaq_core::{Error, ValT, ValX, path::Opt, val::Range};
use std::{ops, rc::Rc};

pub type Got<T = Json> = Result<T, Error<Json>>;

pub fn refuse<T>(why: String) -> Got<T> {
    Err(Error::new(why.into()))
}

fn cannot(left: &Json, right: &Json, verb: &str) -> Got {
    refuse(format!("{} and {} cannot be {verb}", left.described(), right.described()))
}

fn arithmetic(left: Json, right: Json, verb: &str, compute: fn(f64, f64) -> f64) -> Got {
    match left.number().zip(right.number()) {
        Some((left, right)) => Ok(compute(left, right).into()),
        None => cannot(&left, &right, verb),
    }
}

macro_rules! from {
    ($($type:ty => $make:expr),*) => {$(
        impl From<$type> for Json {
            fn from(value: $type) -> Json {
                $make(value)
            }
        }
    )*};
}
from!(bool => Json::Bool, f64 => Json::Number, isize => |n| Json::Number(n as f64), usize => |n| Json::Number(n as f64));
from!(&str => |text| Json::Text(Rc::from(text)), String => |text| Json::Text(Rc::from(text)));
from!(Object => |all| Json::Object(Rc::new(all)));

impl From<Range<Json>> for Json {
    fn from(range: Range<Json>) -> Json {
        Object::from_iter(
            [("start", range.start), ("end", range.end)].map(|(key, at)| (key.into(), at.unwrap_or_default())),
        )
        .into()
    }
}

impl FromIterator<Json> for Json {
    fn from_iter<I: IntoIterator<Item = Json>>(items: I) -> Json {
        Json::Array(Rc::new(items.into_iter().collect()))
    }
}

impl ops::Add for Json {
    type Output = Got;
    fn add(self, other: Json) -> Got {
        match (self, other) {
            (Json::Null, value) | (value, Json::Null) => Ok(value),
            (Json::Text(left), Json::Text(right)) => Ok([left, right].concat().into()),
            (Json::Array(mut left), Json::Array(right)) => {
                Rc::make_mut(&mut left).extend_from_slice(&right);
                Ok(Json::Array(left))
            }
            (Json::Object(mut left), Json::Object(right)) => {
                Rc::make_mut(&mut left).extend(Rc::unwrap_or_clone(right));
                Ok(Json::Object(left))
            }
            (left, right) => arithmetic(left, right, "added", ops::Add::add),
        }
    }
}

impl ops::Sub for Json {
    type Output = Got;
    fn sub(self, other: Json) -> Got {
        match (self, other) {
            (Json::Array(left), Json::Array(right)) => {
                Ok(left.iter().filter(|item| !right.contains(item)).cloned().collect())
            }
            (left, right) => arithmetic(left, right, "subtracted", ops::Sub::sub),
        }
    }
}

impl ops::Mul for Json {
    type Output = Got;
    fn mul(self, other: Json) -> Got {
        match (self, other) {
            (Json::Text(text), Json::Number(times)) | (Json::Number(times), Json::Text(text)) => {
                Ok(if times > 0.0 { text.repeat((times as usize).max(1)).into() } else { Json::Null })
            }
            (Json::Object(mut left), Json::Object(right)) => {
                for (key, value) in Rc::unwrap_or_clone(right) {
                    let slot = Rc::make_mut(&mut left).entry(key).or_default();
                    *slot = match (std::mem::take(slot), value) {
                        (old @ Json::Object(_), new @ Json::Object(_)) => (old * new)?,
                        (_, new) => new,
                    };
                }
                Ok(Json::Object(left))
            }
            (left, right) => arithmetic(left, right, "multiplied", ops::Mul::mul),
        }
    }
}

impl ops::Div for Json {
    type Output = Got;
    fn div(self, other: Json) -> Got {
        match (&self, &other) {
            (Json::Text(text), Json::Text(by)) if text.is_empty() || by.is_empty() => {
                Ok(text.chars().map(|letter| Json::from(letter.to_string())).collect())
            }
            (Json::Text(text), Json::Text(by)) => Ok(text.split(&**by).map(Json::from).collect()),
            (Json::Number(_), Json::Number(0.0)) => cannot(&self, &other, "divided because the divisor is zero"),
            _ => arithmetic(self, other, "divided", ops::Div::div),
        }
    }
}

impl ops::Rem for Json {
    type Output = Got;
    fn rem(self, other: Json) -> Got {
        if other.number().is_some_and(|by| by as i64 == 0) {
            return cannot(&self, &other, "divided (remainder) because the divisor is zero");
        }
        arithmetic(self, other, "divided", |left, right| (left as i64).wrapping_rem(right as i64) as f64)
    }
}

impl ops::Neg for Json {
    type Output = Got;
    fn neg(self) -> Got {
        self.number()
            .map_or_else(|| refuse(format!("{} cannot be negated", self.described())), |number| Ok((-number).into()))
    }
}

/// A negative index counts from the end.
pub fn place(index: f64, length: usize) -> Option<usize> {
    Some(if index < 0.0 { index + length as f64 } else { index }).filter(|at| *at >= 0.0).map(|at| at as usize)
}

pub fn span(range: Range<&Json>, length: usize) -> Got<ops::Range<usize>> {
    let bound = |given: Option<&Json>, open: usize, round: fn(f64) -> f64| match given {
        None | Some(Json::Null) => Ok(open),
        Some(Json::Number(at)) => Ok(place(round(*at), length).unwrap_or(0).min(length)),
        Some(_) => refuse("Start and end indices of an array slice must be numbers".into()),
    };
    let start = bound(range.start, 0, f64::floor)?;
    Ok(start..bound(range.end, length, f64::ceil)?.max(start))
}

impl Json {
    fn no_index<T>(&self, index: &Json) -> Got<T> {
        let index = if matches!(index, Json::Text(_)) { index.to_string() } else { index.kind().into() };
        refuse(format!("Cannot index {} with {index}", self.kind()))
    }

    fn no_members<T>(&self) -> Got<T> {
        refuse(format!("Cannot iterate over {}", self.described()))
    }
}

impl ValT for Json {
    fn from_num(text: &str) -> Got {
        let number = text.parse().map(Json::whole).or(text.parse().map(Json::Number));
        number.or_else(|_| refuse(format!("Cannot parse '{text}' as a number")))
    }

    fn from_map<I: IntoIterator<Item = (Json, Json)>>(entries: I) -> Got {
        let entry = |(key, value)| match key {
            Json::Text(key) => Ok((key, value)),
            _ => refuse(format!("Cannot use {} as object key", Json::described(&key))),
        };
        entries.into_iter().map(entry).collect::<Got<Object>>().map(Json::from)
    }

    fn key_values(self) -> Box<dyn Iterator<Item = Got<(Json, Json)>>> {
        match self {
            Json::Array(all) => {
                Box::new(Rc::unwrap_or_clone(all).into_iter().enumerate().map(|(at, item)| Ok((at.into(), item))))
            }
            Json::Object(all) => {
                Box::new(Rc::unwrap_or_clone(all).into_iter().map(|(key, item)| Ok((Json::Text(key), item))))
            }
            _ => Box::new([self.no_members()].into_iter()),
        }
    }

    fn values(self) -> Box<dyn Iterator<Item = Got>> {
        Box::new(self.key_values().map(|entry| Ok(entry?.1)))
    }

    fn index(self, index: &Json) -> Got {
        let found = match (&self, index) {
            (Json::Null, Json::Text(_) | Json::Number(_) | Json::Object(_)) => None,
            (Json::Object(all), Json::Text(key)) => all.get(key),
            (Json::Array(all), Json::Number(at)) => place(at.floor(), all.len()).and_then(|at| all.get(at)),
            (Json::Array(_) | Json::Text(_), Json::Object(ends)) => {
                return self.range(ends.get("start")..ends.get("end"));
            }
            _ => return self.no_index(index),
        };
        Ok(found.cloned().unwrap_or_default())
    }

    fn range(self, range: Range<&Json>) -> Got {
        match &self {
            Json::Null => Ok(self),
            Json::Array(all) => Ok(all[span(range, all.len())?].iter().cloned().collect()),
            Json::Text(text) if text.is_ascii() => Ok(text[span(range, text.len())?].into()),
            Json::Text(text) => {
                let span = span(range, text.chars().count())?;
                Ok(text.chars().take(span.end).skip(span.start).collect::<String>().into())
            }
            _ => self.no_index(&Object::default().into()),
        }
    }

    fn map_values<'a, I: Iterator<Item = ValX<'a, Json>>>(self, opt: Opt, f: impl Fn(Json) -> I) -> ValX<'a, Json> {
        match self {
            Json::Array(all) => Rc::unwrap_or_clone(all).into_iter().filter_map(|item| f(item).next()).collect(),
            Json::Object(all) => {
                let entries = Rc::unwrap_or_clone(all)
                    .into_iter()
                    .filter_map(|(key, item)| Some(f(item).next()?.map(|new| (key, new))));
                entries.collect::<Result<Object, _>>().map(Json::from)
            }
            _ if matches!(opt, Opt::Optional) => Ok(self),
            _ => Ok(self.no_members()?),
        }
    }

    fn map_index<'a, I: Iterator<Item = ValX<'a, Json>>>(
        self,
        index: &Json,
        opt: Opt,
        f: impl Fn(Json) -> I,
    ) -> ValX<'a, Json> {
        match (self, index) {
            (Json::Null, Json::Text(_)) => Json::from(Object::default()).map_index(index, opt, f),
            (Json::Null, Json::Number(_)) => Json::from_iter([]).map_index(index, opt, f),
            (Json::Object(mut all), Json::Text(key)) => {
                let entries = Rc::make_mut(&mut all);
                match f(entries.get_mut(key).map(std::mem::take).unwrap_or_default()).next().transpose()? {
                    Some(new) => entries.insert(key.clone(), new),
                    None => entries.shift_remove(key),
                };
                Ok(Json::Object(all))
            }
            (Json::Array(mut all), Json::Number(at)) => {
                let items = Rc::make_mut(&mut all);
                let Some(at) = place(*at, items.len()).filter(|at| *at < 1 << 29) else {
                    return Ok(refuse("Out of bounds array index".into())?);
                };
                match f(items.get_mut(at).map(std::mem::take).unwrap_or_default()).next().transpose()? {
                    Some(new) => {
                        items.resize(items.len().max(at + 1), Json::Null);
                        items[at] = new;
                    }
                    None if at < items.len() => drop(items.remove(at)),
                    None => {}
                }
                Ok(Json::Array(all))
            }
            (array @ Json::Array(_), Json::Object(ends)) => array.map_range(ends.get("start")..ends.get("end"), opt, f),
            (other, _) if matches!(opt, Opt::Optional) => Ok(other),
            (other, _) => Ok(other.no_index(index)?),
        }
    }

    fn map_range<'a, I: Iterator<Item = ValX<'a, Json>>>(
        self,
        range: Range<&Json>,
        opt: Opt,
        f: impl Fn(Json) -> I,
    ) -> ValX<'a, Json> {
        let Json::Array(mut all) = self else { return opt.fail(self, |other| Error::typ(other, "array").into()) };
        let span = span(range, all.len())?;
        let Json::Array(new) =
            f(all[span.clone()].iter().cloned().collect()).next().unwrap_or(Ok(Json::from_iter([])))?
        else {
            return Ok(refuse("A slice of an array can only be assigned another array".into())?);
        };
        Rc::make_mut(&mut all).splice(span, Rc::unwrap_or_clone(new));
        Ok(Json::Array(all))
    }

    fn as_bool(&self) -> bool {
        !matches!(self, Json::Null | Json::Bool(false))
    }

    fn into_string(self) -> Json {
        if matches!(self, Json::Text(_)) { self } else { self.to_string().into() }
    }
}

impl jaq_std::ValT for Json {
    fn into_seq<S: FromIterator<Json>>(self) -> Result<S, Json> {
        if let Json::Array(all) = self { Ok(Rc::unwrap_or_clone(all).into_iter().collect()) } else { Err(self) }
    }

    fn is_int(&self) -> bool {
        self.number().is_some_and(|number| number.fract() == 0.0)
    }

    fn as_isize(&self) -> Option<isize> {
        self.number().filter(|number| *number as isize as f64 == *number).map(|number| number as isize)
    }

    fn as_f64(&self) -> Option<f64> {
        self.number()
    }

    fn is_utf8_str(&self) -> bool {
        matches!(self, Json::Text(_))
    }

    fn as_bytes(&self) -> Option<&[u8]> {
        if let Json::Text(text) = self { Some(text.as_bytes()) } else { None }
    }

    fn as_sub_str(&self, part: &[u8]) -> Json {
        Json::Text(String::from_utf8_lossy(part).into())
    }

    fn from_utf8_bytes(bytes: impl AsRef<[u8]>) -> Json {
        Json::Null.as_sub_str(bytes.as_ref())
    }
}
