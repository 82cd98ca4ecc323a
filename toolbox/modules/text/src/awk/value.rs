//! awk's values, which are numbers and strings at once.

use std::rc::Rc;

pub type Text = Rc<[u8]>;

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Unset,
    Number(f64),
    Text(Text),
    /// Text from outside the program, which compares as a number if it looks like one.
    Input(Text),
}

/// The number with which a text begins, and how many bytes it takes up. Both are 0 if there is none.
pub fn leading_number(text: &[u8]) -> (f64, usize) {
    let past = |at: usize, test: fn(&u8) -> bool| at + text[at..].iter().take_while(|byte| test(byte)).count();
    let past_one = |at: usize, any: &[u8]| at + usize::from(text.get(at).is_some_and(|byte| any.contains(byte)));
    let start = past(0, u8::is_ascii_whitespace);
    let digits = past_one(start, b"+-");
    let point = past(digits, u8::is_ascii_digit);
    if (1..16).contains(&(point - digits)) && !matches!(text.get(point), Some(b'.' | b'e' | b'E')) {
        let size = text[digits..point].iter().fold(0, |size, digit| size * 10 + i64::from(digit - b'0')) as f64;
        return (if text[start] == b'-' { -size } else { size }, point);
    }
    let mut end = past(past_one(point, b"."), u8::is_ascii_digit);
    if past_one(end, b"eE") > end {
        let exponent = past_one(end + 1, b"+-");
        end = Some(past(exponent, u8::is_ascii_digit)).filter(|after| *after > exponent).unwrap_or(end);
    }
    str::from_utf8(&text[start..end]).ok().and_then(|text| text.parse().ok()).map_or((0.0, 0), |number| (number, end))
}

impl Value {
    #[inline]
    pub fn number(&self) -> f64 {
        match self {
            Value::Unset => 0.0,
            Value::Number(number) => *number,
            Value::Text(text) | Value::Input(text) => leading_number(text).0,
        }
    }

    /// The number as which it compares, if it does.
    #[inline]
    pub fn numeric(&self) -> Option<f64> {
        match self {
            Value::Text(_) => None,
            Value::Input(text) => {
                let (number, used) = leading_number(text);
                (used > 0 && text[used..].trim_ascii().is_empty()).then_some(number)
            }
            _ => Some(self.number()),
        }
    }

    #[inline]
    pub fn is_true(&self) -> bool {
        match (self.numeric(), self) {
            (None, Value::Text(text) | Value::Input(text)) => !text.is_empty(),
            (number, _) => number != Some(0.0),
        }
    }

    /// `format` is for a number that is not whole.
    pub fn write(&self, format: &Value, to: &mut Vec<u8>) {
        match (self, format) {
            (Value::Unset, _) => {}
            (Value::Text(text) | Value::Input(text), _) => to.extend_from_slice(text),
            (Value::Number(number), _) if number.fract() == 0.0 => super::format::whole(*number, to),
            (_, Value::Text(format) | Value::Input(format))
                if super::format::printf(format, std::slice::from_ref(self), &Value::Unset, to).is_ok() => {}
            _ => drop(super::format::printf(b"%.6g", std::slice::from_ref(self), &Value::Unset, to)),
        }
    }

    #[inline]
    pub fn text(self, format: &Value) -> Text {
        if let Value::Text(text) | Value::Input(text) = self {
            return text;
        }
        let mut text = Vec::new();
        self.write(format, &mut text);
        text.into()
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Value {
        Value::Number(u8::from(truth).into())
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Value {
        Value::Number(count as f64)
    }
}

impl From<&[u8]> for Value {
    fn from(text: &[u8]) -> Value {
        Value::Text(text.into())
    }
}
