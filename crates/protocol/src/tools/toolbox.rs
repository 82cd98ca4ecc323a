//! The toolbox: bundled programs, the table tools, and the user's own wasm files.

use crate::{Access, Tool, ToolSpec};
use serde_json::{Map, Value};

/// A [`tool!`](crate::tool) that also has the arguments by which every tool of the toolbox takes and gives files.
macro_rules! with_files {
    ($($(#[doc = $doc:tt])+ $name:literal, $type:ident { $($fields:tt)* })+) => {$(
        crate::tool! {
            $(#[doc = $doc])+
            $name, Act, $type {
                $($fields)*
                /// A file of your toolbox folder to read as the input, such as an earlier result.
                input: Option<String>,
                /// Local files to copy into your toolbox folder first, under the same paths.
                load: Option<Vec<String>>,
                /// Keep the output in your toolbox folder, under this name.
                output: Option<String>,
                /// Also save the output as this new local file.
                save: Option<String>,
            }
        }
    )+};
}

macro_rules! commands {
    ($($(#[doc = $doc:tt])+ $name:literal, $type:ident { $($fields:tt)* })+) => {
        with_files!($($(#[doc = $doc])+ $name, $type {
            $($fields)*
            /// As on a command line, one word each.
            args: Option<Vec<String>>,
            /// Text as the input.
            stdin: Option<String>,
            /// Bytes as the input, in base64.
            data: Option<String>,
            /// JSON as the input, such as an earlier step's rows.
            value: Option<Value>,
            /// Text files to put into your toolbox folder first, by name.
            texts: Option<Map<String, Value>>,
        })+);
    };
}

macro_rules! table_tools {
    ($($(#[doc = $doc:tt])+ $name:literal, $type:ident { $($fields:tt)* })+) => {
        with_files!($($(#[doc = $doc])+ $name, $type {
            /// CSV text, a list of rows, or the whole result of extract_tables or of a toolbox tool.
            table: Option<Value>,
            $($fields)*
            /// Columns of the result to sort by. -Price sorts downwards.
            sort: Option<Vec<String>>,
            /// The most rows to give.
            limit: Option<u32>,
            /// Of the output.
            format: Option<super::TableFormat>,
            /// The decimal mark, . or , where the numbers do not show it.
            decimal: Option<String>,
            /// dmy or mdy, where the dates do not show their order.
            dates: Option<String>,
            /// The header's row, from 1, where it is not the first full one.
            header_row: Option<u32>,
        })+);
    };
}

commands! {
    /// The arguments that every one of [`PROGRAMS`] takes.
    "program", RunProgram {
        /// Default: 30000. At most 180000.
        timeout_ms: Option<u32>,
    }

    /// Run one of the user's own uploaded wasm files as a WASI command, for up to 15 s.
    ///
    /// The user must have allowed it for you, in tabwire's settings.
    "run_wasm", RunWasm {
        /// Its name or SHA-256 digest, from list_wasm.
        name: String,
    }
}

crate::tool! {
    /// List the user's own uploaded wasm files, and which of them you may run.
    "list_wasm", Read, ListWasm {}
}

with_files! {
    /// List your toolbox folder's stored results, remove some, or with `input` give one back or save it.
    "toolbox_files", ToolboxFiles {
        /// Names to remove.
        remove: Option<Vec<String>>,
    }
}

table_tools! {
    /// Keep the rows of a table or CSV that meet conditions.
    "table_filter", TableFilter {
        /// For each column a value, or such as {">": 10}. Tests: = != < <= > >= in contains starts_with ends_with empty.
        r#where: Map<String, Value>,
        /// One condition is enough.
        any: Option<bool>,
    }

    /// Choose, rename, sort or deduplicate the columns and rows of a table or CSV.
    "table_select", TableSelect {
        /// Default: all.
        columns: Option<Vec<String>>,
        /// Old names and their new ones.
        rename: Option<Map<String, Value>>,
        /// Leave out repeated rows.
        distinct: Option<bool>,
    }

    /// Join (merge) two tables or CSVs on shared columns.
    "table_join", TableJoin {
        /// The second table, like `table`.
        other: Option<Value>,
        /// The second table, like `input`.
        other_input: Option<String>,
        /// The columns that must be equal.
        on: Vec<String>,
        /// Their names in the second table, if those differ.
        other_on: Option<Vec<String>>,
        /// Which rows without a partner are kept.
        kind: Option<JoinKind>,
    }

    /// Sum (total), count or average a column of a table or CSV, as a whole or for each group of rows.
    "table_group_aggregate", TableGroupAggregate {
        /// Default: one group of all rows.
        by: Option<Vec<String>>,
        /// Such as count or sum:Price. Also avg, min, max, count_distinct and list. Default: count.
        aggregates: Option<Vec<String>>,
    }

    /// Pivot a table or CSV: one column's values become columns (a cross-tabulation).
    "table_pivot", TablePivot {
        /// The columns that name each row.
        by: Vec<String>,
        /// The column whose values become columns.
        column: String,
        /// What fills the cells, such as sum:Price. Default: count.
        aggregate: Option<String>,
    }
}

crate::choice!(JoinKind { Inner = "inner", Left = "left", Right = "right", Full = "full" });

pub const TABLE_TOOLS: &[ToolSpec] =
    &[TableFilter::SPEC, TableSelect::SPEC, TableJoin::SPEC, TableGroupAggregate::SPEC, TablePivot::SPEC];

macro_rules! programs {
    ($($module:literal { $($name:ident $doc:literal)+ })+) => {
        /// The bundled programs. `--help` lists each one's flags.
        pub const PROGRAMS: &[ToolSpec] = &[$($(
            ToolSpec { name: stringify!($name), doc: $doc, access: Access::Act, params: RunProgram::SPEC.params },
        )+)+];

        /// The wasm module that holds a program or table tool.
        pub fn module_of(tool: &str) -> Option<&'static str> {
            match tool {
                $($(stringify!($name))|+ => Some($module),)+
                _ => TABLE_TOOLS.iter().any(|spec| spec.name == tool).then_some("sql"),
            }
        }
    };
}

programs! {
    "text" {
        head "Unix head: the first lines or bytes."
        tail "Unix tail: the last lines or bytes."
        cut "Unix cut: chosen fields of each line."
        sort "Unix sort: lines in order."
        uniq "Unix uniq: drop or count repeated lines."
        tr "Unix tr: translate, squeeze or drop characters."
        wc "Unix wc: count lines, words and bytes."
        base64 "Unix base64: encode, or decode with -d."
        xxd "Unix xxd: a hex dump, or the reverse."
        grep "Unix grep: the lines that match a pattern."
        sed "Unix sed: substitute in a stream of lines."
        awk "POSIX awk: process lines and fields."
        awk_filter_bounded "POSIX awk that cannot redirect to or from a file."
        diff "Unix diff: compare two files or `texts` line by line."
        patch "Unix patch: apply a diff to a file or one of `texts`."
        regexops "Perl-style regular expressions. Args: test|count|find|split PATTERN, or replace PATTERN WITH."
        du "Unix du: sizes in your toolbox folder."
        stat "Unix stat: a toolbox file's size and time."
        tree "Unix tree: your toolbox folder's layout."
        touch "Unix touch: make an empty toolbox file."
        truncate "Unix truncate: shrink or extend a toolbox file."
    }
    "data" {
        jq "jq: query and reshape JSON."
        markdown "Convert Markdown to HTML."
        toml2json "Convert TOML to JSON."
        date_formatter_bounded "Unix date: format or shift a date. Args such as -d 2025-01-31 --zone Asia/Tokyo +%A."
        uuid "Generate UUIDs."
    }
    "sql" {
        sqlite3_query_bounded "SQLite: run SQL. Args as for sqlite3, such as -json :memory: SQL; --import FILE TABLE loads a CSV."
        csvtool "csvtool: col, namedcol, head, drop, height, width, transpose, cat or json of a CSV."
    }
    "compress" {
        gzip "Unix gzip: compress, or decompress with -d."
        compressops "Compress, or decompress with -d. Args: zstd|brotli|gzip|zlib|deflate."
    }
    "picture" {
        imageops "Measure, resize, crop or convert an image. Args: info|resize|convert, --width N, --format png|jpeg|webp."
        oxipng "Make a PNG smaller, without loss."
        jxl "Decode JPEG XL to PNG."
        avif "Encode an image as AVIF."
        zxing "Decode or draw a QR code or barcode. Args: read, or write TEXT."
    }
    "hash" {
        md5sum "MD5 checksum."
        sha256sum "SHA-256 checksum."
        sha512sum "SHA-512 checksum."
        hash_md4 "MD4 hash."
        hash_sha1 "SHA-1 hash."
        hash_sha224 "SHA-224 hash."
        hash_sha384 "SHA-384 hash."
        hash_sha3_256 "SHA3-256 hash."
        hash_sha3_384 "SHA3-384 hash."
        hash_sha3_512 "SHA3-512 hash."
        hash_keccak_256 "Keccak-256 hash."
        hash_blake2b "BLAKE2b-512 hash."
        hash_blake2s "BLAKE2s-256 hash."
        hash_blake3 "BLAKE3 hash."
        hash_ripemd160 "RIPEMD-160 hash."
        hash_sm3 "SM3 hash."
        hash_whirlpool "Whirlpool hash."
        hash_adler32 "Adler-32 checksum."
        hash_crc32 "CRC-32 checksum."
        hash_crc64 "CRC-64/XZ checksum."
        hash_xxhash32 "XXH32 hash."
        hash_xxhash64 "XXH64 hash."
        hash_xxhash3 "XXH3 hash of 64 bits."
        hash_xxhash128 "XXH3 hash of 128 bits."
        chacha20_poly1305 "Encrypt or decrypt with ChaCha20-Poly1305. Args: encrypt|decrypt --key HEX."
    }
}

pub fn toolbox() -> impl Iterator<Item = &'static ToolSpec> {
    PROGRAMS.iter().chain(TABLE_TOOLS).chain(const { &[ToolboxFiles::SPEC, ListWasm::SPEC, RunWasm::SPEC] })
}
