//! Tools for the local folders that the user has granted.

crate::tool! {
    /// List the local folders on this computer that the user has granted. Every file path begins with one's name.
    "list_folders", Read, ListFolders {}

    /// List the files and subfolders in a granted local folder (a directory), with their sizes.
    "list_files", Read, ListFiles {
        /// Such as notes, or notes/2026.
        path: String,
        /// How many entries to skip.
        offset: Option<u32>,
    }

    /// Find local files by name, at any depth in the granted folders.
    ///
    /// It does not go into .git or node_modules, unless `path` does.
    "find_files", Read, FindFiles {
        /// Words of the path, or a glob such as *.csv or src/**/*.{rs,js}. Case does not count.
        query: String,
        /// The folder to look in. Default: all.
        path: Option<String>,
        /// How many files to skip.
        offset: Option<u32>,
    }

    /// Read the text of a local file in a granted folder.
    ///
    /// It reads UTF-8, and UTF-16 with a byte order mark, up to 1 MiB. Of any other file it gives the size.
    "read_file", Read, ReadFile {
        /// Such as notes/todo.md.
        path: String,
        /// The line to begin at, from 1.
        line: Option<u32>,
        /// Where to go on from, as the last reply said.
        offset: Option<u32>,
    }

    /// Search inside the text of local files in the granted folders, for the lines that contain a word or pattern.
    ///
    /// It does not go into .git or node_modules, unless `path` does, and reads the first 1 MiB of a file.
    "grep_files", Read, GrepFiles {
        /// A regular expression.
        pattern: String,
        /// The folder or file to look in. Default: all.
        path: Option<String>,
        /// Only files that fit this glob, such as *.md.
        glob: Option<String>,
        /// Take the pattern as plain text.
        literal: Option<bool>,
        /// Default: false.
        match_case: Option<bool>,
        /// How many lines to skip.
        offset: Option<u32>,
    }

    /// Create, save or edit a local text file in a granted folder.
    ///
    /// The user sees a diff and approves each write. A file keeps its encoding and line endings.
    "write_file", Destructive, WriteFile {
        /// Such as notes/todo.md. Missing subfolders are made.
        path: String,
        /// The whole new text, or what replaces `old_text`. A file may hold 1 MiB.
        content: String,
        /// Replace only this, which must occur once in the file.
        old_text: Option<String>,
    }

    /// Delete one local file from a granted folder.
    ///
    /// The user approves each one. It does not go to the trash.
    "delete_file", Destructive, DeleteFile {
        /// Such as notes/old.md.
        path: String,
    }
}
