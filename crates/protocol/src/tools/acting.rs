//! Tools that act on a page.

use serde_json::{Map, Value};

crate::choice!(Button { Left = "left", Right = "right", Middle = "middle" });

crate::tool! {
    /// Click a target.
    "click", Act, Click {
        /// The target.
        r#ref: String,
        /// Default: left.
        button: Option<Button>,
        /// 2 for a double click, 3 at most.
        count: Option<u32>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Replace a field's text (clear=false adds to it). submit presses Enter.
    "type_text", Act, TypeText {
        /// The field.
        r#ref: String,
        /// What to type.
        text: String,
        /// Press Enter afterwards.
        submit: Option<bool>,
        /// Remove the old text first. Default: true.
        clear: Option<bool>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Fill a whole form: text, dropdowns, boxes, radios, dates. fields is {label or target: value}; submit is a target
    /// or true; until is a wait_for check.
    ///
    /// Keys find fields by meaning, and values find options. A list of values chooses several. If any field cannot be
    /// filled, the rest are, the call fails and nothing is submitted.
    "fill", Act, Fill {
        /// What to put where.
        fields: Map<String, Value>,
        /// The control to click afterwards, or true for the form's own submit button.
        submit: Option<Value>,
        /// A check to wait for at the end.
        until: Option<String>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Move the pointer over a target.
    "hover", Act, Hover {
        /// The target.
        r#ref: String,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Press keys: "Enter", "Control+a", or several: "End Shift+Home".
    "press", Act, Press {
        /// Keys, with spaces between them. `Mod` is Command on macOS and Control elsewhere.
        key: String,
        /// The target to focus first.
        r#ref: Option<String>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Scroll the page, or the panel holding ref, by pixels. ref alone scrolls to it.
    "scroll", Act, Scroll {
        /// A panel to scroll, or anything in it.
        r#ref: Option<String>,
        /// Pixels down; negative is up. Default: most of a screen.
        dy: Option<f64>,
        /// Pixels to the right.
        dx: Option<f64>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Drag one target onto another.
    "drag", Act, Drag {
        /// What to drag.
        r#ref: String,
        /// Where to drop it.
        to: String,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Give local files to a file field, or to the control that opens the chooser.
    "upload", Act, Upload {
        /// The field, button or drop area.
        r#ref: String,
        /// Files in the current folder, or in one allowed by `--files`.
        paths: Vec<String>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Answer an open confirm, prompt or "Leave site?" dialog.
    "dialog", Act, Dialog {
        /// True for OK, false for Cancel.
        accept: bool,
        /// The answer to a prompt.
        text: Option<String>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Run JavaScript in the page and give its (awaited) value.
    "evaluate", Act, Evaluate {
        /// An expression, statements, or a function to call.
        js: String,
        /// Run it in every frame, and give a list.
        all_frames: Option<bool>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Select (highlight) a piece of text in a field, an editor or the page, to format, replace or copy it.
    "select_text", Act, SelectText {
        /// The exact text to select.
        text: String,
        /// The field or part of the page that holds it. Default: the focused editor, else the page.
        r#ref: Option<String>,
        /// Which match to take when there are several, counting from 1.
        nth: Option<u32>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Paste plain text or rich HTML (headings, bold, lists) into a field or editor. The user's clipboard is not used.
    "paste", Act, Paste {
        /// The field or editor.
        r#ref: String,
        /// Plain text.
        text: Option<String>,
        /// Rich text, as HTML.
        html: Option<String>,
        /// Replace what is there, instead of pasting at the caret.
        clear: Option<bool>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Ask the person to do something in the tab, such as a CAPTCHA or a sign-in, and wait until they are done.
    ///
    /// They get a notification that brings the tab forward. If they need longer than the wait, call it again.
    "ask_user", Act, AskUser {
        /// What they should do.
        message: String,
        /// A check that ends the wait once it holds.
        until: Option<String>,
        /// How long to wait, up to 600,000. Default: 50,000.
        timeout_ms: Option<u32>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }
}
