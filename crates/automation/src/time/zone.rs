//! A time zone, known only by asking for its offset. The browser has the data, so the worker need not carry it.

use super::{DAY, HOUR, MINUTE, written};

/// No zone changes its clocks and changes them back within this time.
const STEADY: i64 = 6 * DAY;

/// Gives the offset from UTC at an instant.
#[derive(Clone, Copy)]
pub struct Zone<'a>(pub &'a dyn Fn(i64) -> i64);

impl Zone<'_> {
    pub fn offset(self, at: i64) -> i64 {
        (self.0)(at)
    }

    pub fn wall(self, at: i64) -> i64 {
        at + self.offset(at)
    }

    /// When the clock first shows `wall`. For a time that it skips, that is as long after the jump.
    pub fn instant(self, wall: i64) -> i64 {
        let (by_old, by_new) = (wall - self.offset(wall - DAY), wall - self.offset(wall + DAY));
        if self.wall(by_old) != wall && self.wall(by_new) == wall { by_new } else { by_old }
    }

    /// The first whole minute after `from`, up to `to`, that has another offset. Both are whole minutes.
    pub(super) fn first_change(self, from: i64, to: i64) -> Option<i64> {
        let offset = self.offset(from);
        let (mut same, mut changed) = (from, from);
        while self.offset(changed) == offset {
            if changed >= to {
                return None;
            }
            (same, changed) = (changed, to.min(changed + STEADY));
        }
        while changed - same > MINUTE {
            let middle = same + (changed - same) / MINUTE / 2 * MINUTE;
            if self.offset(middle) == offset { same = middle } else { changed = middle }
        }
        Some(changed)
    }

    /// `2026-12-31T09:30:00+01:00`
    pub fn format(self, at: i64) -> String {
        let offset = self.offset(at);
        let (sign, size) = (if offset < 0 { '-' } else { '+' }, offset.abs());
        format!("{}{sign}{:02}:{:02}", written(at + offset), size / HOUR, size % HOUR / MINUTE)
    }
}
