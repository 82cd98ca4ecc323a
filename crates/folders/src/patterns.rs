//! What a search looks for, in a path or in a line.

use crate::error::{FolderError, Result};
use regex_lite::{Regex, RegexBuilder, escape};

const MAX_PATTERN_BYTES: usize = 1000;

fn compile(pattern: &str, ignores_case: bool) -> Result<Regex> {
    let built = RegexBuilder::new(pattern).case_insensitive(ignores_case).size_limit(1 << 18).build();
    built.map_err(|error| FolderError::Pattern(error.to_string()))
}

fn bounded(pattern: &str) -> Result<&str> {
    let long = || FolderError::Pattern(format!("it passes {MAX_PATTERN_BYTES} bytes"));
    (pattern.len() <= MAX_PATTERN_BYTES).then_some(pattern).ok_or_else(long)
}

pub enum PathPattern {
    Words(Vec<String>),
    Glob(Regex),
}

impl PathPattern {
    pub fn words(query: &str) -> Self {
        Self::Words(query.to_lowercase().split_whitespace().take(20).map(Into::into).collect())
    }

    /// A glob may begin at any folder of the path.
    pub fn new(query: &str) -> Result<Self> {
        if !bounded(query)?.contains(['*', '?', '{']) {
            return Ok(Self::words(query));
        }
        let glob = query.trim().trim_start_matches("./").to_lowercase().replace('\\', "/");
        let (mut pattern, mut rest, mut depth) = (String::from("(?:^|/)"), &*glob, 0);
        while let Some(next) = rest.chars().next() {
            let (taken, piece) = match next {
                '*' if rest.starts_with("**/") => (3, "(?:.*/)?".into()),
                '*' if rest.starts_with("**") => (2, ".*".into()),
                '*' => (1, "[^/]*".into()),
                '?' => (1, "[^/]".into()),
                '{' => (1, "(?:".into()),
                ',' if depth > 0 => (1, "|".into()),
                '}' if depth > 0 => (1, ")".into()),
                other => (other.len_utf8(), escape(&other.to_string())),
            };
            depth += i32::from(next == '{') - i32::from(next == '}' && depth > 0);
            pattern += &piece;
            rest = &rest[taken..];
        }
        compile(&(pattern + "$"), false).map(Self::Glob)
    }

    /// Absent if it does not fit. The lower the better: words in the file's own name, then the shorter path.
    pub fn rank(&self, path: &str) -> Option<(usize, usize)> {
        let path = path.to_lowercase();
        match self {
            Self::Glob(glob) => glob.is_match(&path).then_some((0, 0)),
            Self::Words(words) => words.iter().all(|word| path.contains(word)).then(|| {
                let name = path.rsplit('/').next().unwrap_or_default();
                (words.iter().filter(|word| !name.contains(*word)).count(), path.len())
            }),
        }
    }
}

pub struct LinePattern {
    /// Plain text is found many times faster without the regex.
    plain: Option<String>,
    regex: Regex,
    ignores_case: bool,
}

impl LinePattern {
    pub fn new(pattern: &str, is_literal: bool, ignores_case: bool) -> Result<Self> {
        let is_plain = is_literal || !pattern.contains(|c| r"\.+*?()|[]{}^$".contains(c));
        // The library folds only ASCII, where lowering the pattern would turn \S into \s.
        let fold = |c: char| if ignores_case && (is_plain || !c.is_ascii()) { lower(c) } else { c };
        let pattern: String = bounded(pattern)?.chars().map(fold).collect();
        let regex = compile(if is_plain { "" } else { &pattern }, ignores_case)?;
        Ok(Self { plain: is_plain.then_some(pattern), regex, ignores_case })
    }

    /// How many characters of the line come before the first match.
    pub fn find(&self, line: &str) -> Option<usize> {
        let folded = match self.ignores_case {
            true if line.is_ascii() => &line.to_ascii_lowercase(),
            true => &line.chars().map(lower).collect::<String>(),
            false => line,
        };
        let start = match &self.plain {
            Some(plain) => folded.find(plain)?,
            None => self.regex.find(folded)?.start(),
        };
        Some(folded[..start].chars().count())
    }
}

fn lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test(unsupported = test)]
    fn globs_and_words_pick_paths() {
        let paths = ["n/Report (1).CSV", "n/src/a.rs", "n/src/deep/b.js", "n/csv/report.txt"];
        let picked = |query| {
            let pattern = PathPattern::new(query).unwrap();
            (0..4).filter(|at| pattern.rank(paths[*at]).is_some()).collect::<Vec<_>>()
        };
        assert_eq!([picked("*.csv"), picked("report (?).*"), picked("src/*")], [[0], [0], [1]]);
        assert_eq!([picked("src/**/*.{rs,js}"), picked("csv report")], [[1, 2], [0, 3]]);
        let words = PathPattern::words("csv report");
        assert!(words.rank(paths[0]) < words.rank(paths[3]));
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn lines_match_in_any_case_and_script() {
        let find = |pattern, is_literal, line| LinePattern::new(pattern, is_literal, true).unwrap().find(line);
        assert_eq!([find("ÉTÉ", false, "un été"), find(r"É\S+", false, "un Été")], [Some(3); 2]);
        assert_eq!([find("a.c", true, "abc"), find("a.c", false, "ABC")], [None, Some(0)]);
        assert_eq!(LinePattern::new("A", false, false).unwrap().find("a"), None);
        assert!(LinePattern::new("(a", false, true).is_err());
    }
}
