//! `wc`.

use command::{BLOCK, Done, Flags, Out, Program, blocks};

pub const WC: Program = Program::new("wc", "[FILE]...", "l|lines w|words m|chars c|bytes L|max-line-length", run);

fn run(flags: &Flags, out: &mut Out) -> Done {
    let mut shown = ["l", "w", "m", "c", "L"].map(|flag| flags.has(flag));
    if !shown.contains(&true) {
        shown = [true, true, false, true, false];
    }
    let files = flags.files(0);
    // As in GNU's, the columns are as wide as the files' total size, and at least 7 for a pipe.
    let size: u64 = files.iter().filter_map(|name| std::fs::metadata(name).ok()).map(|file| file.len()).sum();
    let is_alone = files.len() == 1 && shown.iter().filter(|is_shown| **is_shown).count() == 1;
    let width = if is_alone { 1 } else { size.to_string().len().max(if files.contains(&"-") { 7 } else { 1 }) };
    let mut print = |counts: [u64; 5], name: Option<&str>| {
        let columns = counts.iter().zip(shown).filter(|(_, is_shown)| *is_shown).map(|(n, _)| format!("{n:width$}"));
        out.line(columns.chain(name.map(String::from)).collect::<Vec<_>>().join(" "));
    };
    // Bit 0: it may start a word. Bit 1: it leaves the word as it was, being neither space nor printable ASCII.
    let kinds: [u8; 256] = std::array::from_fn(|byte| match byte as u8 {
        b'\t'..=b'\r' | b' ' => 0,
        b'!'..=b'~' => 1,
        _ => 2,
    });
    let mut total = [0; 5];
    let code = flags.each_file(0, |name, file| {
        let [mut lines, mut words, mut bytes, mut widest, mut column] = [0u64; 5];
        let mut in_word = 0;
        blocks(file, BLOCK, |block| {
            bytes += block.len() as u64;
            lines += if shown[0] { memchr::memchr_iter(b'\n', block).count() as u64 } else { 0 };
            if shown[1] {
                let (mut begun, mut inside) = (0u32, in_word);
                for kind in block.iter().map(|byte| kinds[*byte as usize]) {
                    begun += u32::from(kind & !inside & 1);
                    inside = (kind | kind >> 1 & inside) & 1;
                }
                (words, in_word) = (words + u64::from(begun), inside);
            }
            for byte in block.iter().take_while(|_| shown[4]) {
                column = match byte {
                    b'\n' | b'\r' | 12 => 0,
                    b'\t' => column + 8 - column % 8,
                    b' '..=b'~' => column + 1,
                    _ => column,
                };
                widest = widest.max(column);
            }
            Ok(())
        })?;
        total = [total[0] + lines, total[1] + words, total[2] + bytes, total[3] + bytes, total[4].max(widest)];
        print([lines, words, bytes, bytes, widest], Some(name).filter(|_| !flags.operands.is_empty()));
        Ok(())
    })?;
    if files.len() > 1 {
        print(total, Some("total"));
    }
    Ok(code)
}
