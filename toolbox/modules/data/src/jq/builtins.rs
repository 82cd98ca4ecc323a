//! The functions of jq that jaq's generic library lacks, or defines in another way.

use super::{
    Data,
    json::Json,
    operators::{Got, place, refuse, span},
};
use jaq_core::{
    RunPtr, ValT,
    load::{self, parse::Def},
    native::{Filter, Fun, bome, run, unary, v},
};
use std::rc::Rc;

/// jaq's definitions without those that [`natives`] replace, and then ours, which shadow the rest.
pub fn definitions() -> impl Iterator<Item = Def<&'static str>> {
    let theirs =
        jaq_core::defs().chain(jaq_std::defs()).filter(|def| !own().iter().any(|(name, ..)| *name == def.name));
    theirs.chain(load::parse(include_str!("builtins.jq"), |parser| parser.defs()).expect("builtins.jq parses"))
}

pub fn natives() -> impl Iterator<Item = Fun<Data>> {
    let is_kept = |(name, ..): &Fun<Data>| !own().iter().any(|(ours, ..)| ours == name);
    let ours = own().into_iter().chain(jaq_std::input::funs::<Data>()).map(run::<Data>);
    ours.chain(jaq_core::funs().chain(jaq_std::funs()).filter(is_kept))
}

fn own() -> [Filter<RunPtr<Data>>; 15] {
    [
        ("nan", v(0), |_| bome(Ok(f64::NAN.into()))),
        ("infinite", v(0), |_| bome(Ok(f64::INFINITY.into()))),
        ("isnan", v(0), |cv| bome(Ok(cv.1.number().is_some_and(f64::is_nan).into()))),
        ("type", v(0), |cv| bome(Ok(cv.1.kind().into()))),
        ("length", v(0), |cv| bome(length(&cv.1))),
        ("tojson", v(0), |cv| bome(Ok(cv.1.to_string().into()))),
        ("fromjson", v(0), |cv| {
            bome(serde_json::from_str(&cv.1.raw()).or_else(|why| refuse(format!("{why} (while parsing {})", cv.1))))
        }),
        ("tonumber", v(0), |cv| bome(Json::from_num(cv.1.raw().trim()))),
        ("stderr_empty", v(0), |cv| {
            eprint!("{}", cv.1.raw());
            Box::new(std::iter::empty())
        }),
        ("has", v(1), |cv| unary(cv, has)),
        ("contains", v(1), |cv| {
            unary(cv, |whole, part| match whole.kind() == part.kind() {
                true => Ok(contains(&whole, &part).into()),
                false => refuse(format!(
                    "{} and {} cannot have their containment checked",
                    whole.described(),
                    part.described()
                )),
            })
        }),
        ("indices", v(1), |cv| unary(cv, indices)),
        ("all_matches", v(1), |cv| unary(cv, super::matching::matches)),
        ("join", v(1), |cv| unary(cv, join)),
        ("delpaths", v(1), |cv| unary(cv, delete_paths)),
    ]
}

fn length(value: &Json) -> Got {
    match value {
        Json::Bool(_) => refuse(format!("{} has no length", value.described())),
        Json::Text(text) => Ok(text.chars().count().into()),
        Json::Array(all) => Ok(all.len().into()),
        Json::Object(all) => Ok(all.len().into()),
        _ => Ok(value.number().unwrap_or(0.0).abs().into()),
    }
}

fn has(value: Json, key: Json) -> Got {
    match (&value, &key) {
        (Json::Null, _) => Ok(false.into()),
        (Json::Object(all), Json::Text(key)) => Ok(all.contains_key(key).into()),
        (Json::Array(all), Json::Number(at)) => Ok((0.0..all.len() as f64).contains(at).into()),
        _ => refuse(format!("Cannot check whether {} has a {} key", value.kind(), key.kind())),
    }
}

fn contains(whole: &Json, part: &Json) -> bool {
    match (whole, part) {
        (Json::Text(whole), Json::Text(part)) => whole.contains(&**part),
        (Json::Array(whole), Json::Array(part)) => {
            part.iter().all(|part| whole.iter().any(|item| contains(item, part)))
        }
        (Json::Object(whole), Json::Object(part)) => {
            part.iter().all(|(key, part)| whole.get(key).is_some_and(|item| contains(item, part)))
        }
        _ => whole == part,
    }
}

fn indices(whole: Json, part: Json) -> Got {
    fn among<T: PartialEq>(whole: &[T], part: &[T]) -> Got {
        Ok(whole
            .windows(part.len().max(1))
            .enumerate()
            .filter(|(_, run)| *run == part)
            .map(|(at, _)| Json::from(at))
            .collect())
    }
    match (&whole, &part) {
        (Json::Text(whole), Json::Text(part)) => among(&Vec::from_iter(whole.chars()), &Vec::from_iter(part.chars())),
        (Json::Array(whole), Json::Array(part)) => among(whole, part),
        (Json::Array(whole), _) => among(whole, &[part]),
        _ => whole.index(&part),
    }
}

fn join(items: Json, joint: Json) -> Got {
    let text = |item: Got| match item? {
        Json::Null => Ok(String::new()),
        item @ (Json::Array(_) | Json::Object(_)) => refuse(format!("Cannot join with {}", item.kind())),
        item => Ok(item.raw()),
    };
    Ok(items.values().map(text).collect::<Got<Vec<_>>>()?.join(&text(Ok(joint))?).into())
}

fn delete_paths(mut value: Json, paths: Json) -> Got {
    let paths = paths.values().map(|path| path?.values().collect()).collect::<Got<Vec<Vec<Json>>>>()?;
    if !delete(&mut value, &paths.iter().map(Vec::as_slice).collect::<Vec<_>>())? {
        value = Json::Null;
    }
    Ok(value)
}

/// Says whether the value itself stays. Each index means the array as it was before any of them was deleted.
fn delete(value: &mut Json, paths: &[&[Json]]) -> Got<bool> {
    if paths.iter().any(|path| path.is_empty()) {
        return Ok(false);
    }
    let mut below = std::collections::BTreeMap::<usize, Vec<&[Json]>>::new();
    for path in paths {
        let places = match (&*value, &path[0]) {
            (Json::Null, _) => None,
            (Json::Object(all), Json::Text(key)) => all.get_index_of(key).map(|at| at..at + 1),
            (Json::Array(all), Json::Number(at)) => place(*at, all.len()).map(|at| at..at.saturating_add(1)),
            (Json::Array(all), Json::Object(ends)) if path.len() == 1 => {
                Some(span(ends.get("start")..ends.get("end"), all.len())?)
            }
            (_, key) => return refuse(format!("Cannot delete {} of {}", key.described(), value.kind())),
        };
        places.into_iter().flatten().for_each(|at| below.entry(at).or_default().push(&path[1..]));
    }
    let (mut places, mut failure) = (0.., Ok(true));
    let mut stays = |item: &mut Json| {
        let paths = places.next().and_then(|at| below.get(&at));
        paths.is_none_or(|paths| delete(item, paths).map_err(|error| failure = Err(error)).unwrap_or(true))
    };
    match value {
        Json::Array(all) => Rc::make_mut(all).retain_mut(stays),
        Json::Object(all) => Rc::make_mut(all).retain(|_, item| stays(item)),
        _ => {}
    }
    failure
}
