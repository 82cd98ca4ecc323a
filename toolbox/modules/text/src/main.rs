//! The Unix text tools, as they behave in the C locale.

mod awk;
mod bytes;
mod cut;
mod diff;
mod ends;
mod files;
mod grep;
mod patch;
mod posix;
mod regexops;
mod sed;
mod sort;
mod tr;
mod uniq;
mod wc;

fn main() -> std::process::ExitCode {
    command::main(&[
        ends::HEAD,
        ends::TAIL,
        cut::CUT,
        sort::SORT,
        uniq::UNIQ,
        tr::TR,
        wc::WC,
        bytes::BASE64,
        bytes::XXD,
        grep::GREP,
        sed::SED,
        awk::AWK,
        awk::FILTER,
        diff::DIFF,
        patch::PATCH,
        regexops::REGEXOPS,
        files::DU,
        files::STAT,
        files::TREE,
        files::TOUCH,
        files::TRUNCATE,
    ])
}
