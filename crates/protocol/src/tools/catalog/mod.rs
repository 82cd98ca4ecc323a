//! The rest of the browser, one row for each tool.
//!
//! Some argument names mean the same in every row, and are checked before any call is made: `tab_id`, `tab_ids`,
//! `window_id`, `group_id`, `matches`, addresses (`url`, `*_url`, `origins`) and times (`*_time`, `since`, `when`,
//! `expiration_date`).

use crate::{Kind, Param, ToolSpec};

#[derive(Debug, Clone, Copy)]
pub struct Row {
    pub spec: ToolSpec,
    /// The optional permissions that Chrome must have granted.
    pub permissions: &'static [&'static str],
    /// The `chrome.*` call, as in `tabs.move(tab_id, {index, window_id})`. Names are arguments, keys become camel
    /// case, `name|value` gives a default, and `$name` in the path is an argument. Empty when no one call does the job.
    pub call: &'static str,
    pub shape: Shape,
}

/// What is kept of Chrome's answer. Fields are in snake case, and `name=a.b` takes one from deeper down.
#[derive(Debug, Clone, Copy)]
pub enum Shape {
    /// Says this, unless Chrome answers `false`.
    Done(&'static str),
    /// A noun and its fields.
    One(&'static str, &'static str),
    /// The result's key, a noun and its fields.
    List(&'static str, &'static str, &'static str),
}

const PAGED: [Param; 2] = [
    Param { name: "limit", kind: Kind::Integer, required: false, doc: "The most to show, up to 1000. Default: 50." },
    Param { name: "offset", kind: Kind::Integer, required: false, doc: "How many to skip." },
];

macro_rules! rows {
    ($(
        $(#[doc = $doc:literal])+
        $name:literal, $access:ident, [$($permission:literal),*] {
            $(#[doc = $field_doc:literal] $field:ident: $type:ty,)*
        } $($more:ident)? => $call:literal, $shape:expr;
    )+) => {
        pub const ROWS: &[super::Row] = &[$(super::Row {
            spec: $crate::ToolSpec {
                name: $name,
                doc: concat!($($doc, "\n"),+),
                access: $crate::Access::$access,
                params: &[
                    $($crate::Param {
                        name: $crate::spec::plain_name(stringify!($field)),
                        kind: <$type as $crate::spec::Argument>::KIND,
                        required: <$type as $crate::spec::Argument>::REQUIRED,
                        doc: $field_doc.trim_ascii(),
                    },)*
                    $(super::$more[0], super::$more[1],)?
                ],
            },
            permissions: &[$($permission),*],
            call: $call,
            shape: $shape,
        },)+];
    };
}

/// Defines an argument type that is one of some words.
macro_rules! one_of {
    ($type:ident: $($word:literal)+) => {
        struct $type;

        impl $crate::spec::Argument for $type {
            const KIND: $crate::Kind = $crate::Kind::Choice(&[$($word),+]);
        }
    };
}

mod downloads;
mod extensions;
mod library;
mod network;
mod settings;
mod site_data;
mod system;
mod tabs;

/// The rows, by the source that `list_tools` shows them under.
pub static GROUPS: [(&str, &[Row]); 8] = [
    ("tabs", tabs::ROWS),
    ("library", library::ROWS),
    ("downloads", downloads::ROWS),
    ("site_data", site_data::ROWS),
    ("network", network::ROWS),
    ("settings", settings::ROWS),
    ("extensions", extensions::ROWS),
    ("system", system::ROWS),
];

pub fn rows() -> impl Iterator<Item = &'static Row> {
    GROUPS.iter().flat_map(|(_, rows)| *rows)
}
