//! Recognises messages, busy indicators and security checks by the marks that pages commonly give them.

use crate::{Node, NodeId, Page, PassageKind, text};

fn has_class_word(node: Node, words: &[&str]) -> bool {
    // Utility classes such as `text-error` or `hover:loading` style a thing without saying what it is.
    let telling =
        node.classes().filter(|class| !class.contains(':') && !class.starts_with("no-") && !class.starts_with("has-"));
    telling
        .flat_map(|class| class.split(['-', '_']))
        .any(|part| words.iter().any(|word| part.eq_ignore_ascii_case(word)))
}

pub fn message_kind(node: Node) -> Option<PassageKind> {
    const PROBLEMS: &[&str] = &["error", "errors", "errorlist", "errornote", "feedback"];
    const NOTICES: &[&str] =
        &["alert", "toast", "snackbar", "flash", "notification", "messagelist", "success", "warning"];
    // A whole view or form that is live, or is styled as failing, is not a message.
    let is_small = || node.end() - node.at < 40 && !node.descendants().any(|inner| crate::role::is_field(inner.role()));
    let kind = match (node.role(), node.attr("aria-live")) {
        ("alert", _) | (_, Some("assertive")) => PassageKind::Alert,
        ("status" | "log", _) | (_, Some("polite")) => PassageKind::Status,
        ("link" | "button" | "row" | "cell", _) => return None,
        _ if node.attr("class").is_none() => return None,
        _ if has_class_word(node, PROBLEMS) => PassageKind::Alert,
        _ if node.has(crate::Flag::Block) && has_class_word(node, NOTICES) => PassageKind::Status,
        _ => return None,
    };
    is_small().then_some(kind)
}

impl Page {
    /// The elements that say "wait".
    pub fn busy_marks(&self) -> Vec<NodeId> {
        let is_marked = |node: &Node| {
            let is_endless_bar = node.role() == "progressbar" && node.attr("aria-valuenow").is_none();
            let is_spinner = || {
                node.tag() != "img"
                    && !node.rect().is_tiny()
                    && has_class_word(*node, &["spinner", "loading", "loader", "skeleton", "busy"])
            };
            node.is_true("aria-busy") || is_endless_bar || (node.attr("class").is_some() && is_spinner())
        };
        let worded = self.items.iter().filter(|item| {
            let words = item.passage().map(|passage| &passage.text).or(item.control().map(|control| &control.name));
            words.is_some_and(|words| says_wait(words))
        });
        let marked = self.dom.seen().filter(|node| node.in_view()).filter(is_marked);
        marked.chain(worded.map(|item| self.dom.node(item.node()))).map(Node::id).collect()
    }

    /// The name of a CAPTCHA or security check that the page shows.
    pub fn captcha(&self) -> Option<&'static str> {
        let by_element = self.dom.seen().find_map(|node| match node.tag() {
            "iframe" if !node.rect().is_tiny() => captcha_at(node.attr("src")?),
            "img" | "input"
                if ["id", "name", "alt", "aria-label"].iter().any(|key| mentions_captcha(node.attr(key))) =>
            {
                Some("CAPTCHA")
            }
            "div" if node.rect().height > 30 && node.attr("data-sitekey").is_some() => Some("CAPTCHA"),
            _ => None,
        });
        let by_words = || {
            let words = self
                .items
                .iter()
                .filter_map(|item| item.passage().map(|it| &it.text).or(item.control().map(|it| &it.name)));
            words.take(60).any(|words| asks_for_a_human(words)).then_some("security check")
        };
        by_element.or_else(by_words)
    }

    /// Whether this control is a part of a check that is meant for the person.
    pub fn is_captcha_part(&self, node: usize) -> bool {
        captcha_at(&self.dom.summary.url).is_some()
            || self.control_at(node).is_some_and(|control| asks_for_a_human(&control.name))
    }
}

fn says_wait(words: &str) -> bool {
    const WAITS: &[&str] =
        &["loading", "saving", "sending", "submitting", "searching", "processing", "uploading", "please wait"];
    if words.len() > 32 {
        return false;
    }
    let words = words.to_lowercase();
    let bare = words.trim_end_matches(['.', '…', ' ']);
    let trails_off = words.ends_with('…') || words.ends_with("...");
    WAITS.contains(&bare) || (trails_off && bare.split(' ').next().is_some_and(|first| first.ends_with("ing")))
}

fn mentions_captcha(words: Option<&str>) -> bool {
    words.is_some_and(|words| words.as_bytes().windows(7).any(|part| part.eq_ignore_ascii_case(b"captcha")))
}

fn captcha_at(address: &str) -> Option<&'static str> {
    const SERVICES: &[(&str, &str)] = &[
        ("/recaptcha/api2/", "reCAPTCHA"),
        ("/recaptcha/enterprise/", "reCAPTCHA"),
        ("hcaptcha.com/captcha/", "hCaptcha"),
        ("challenges.cloudflare.com/", "Cloudflare Turnstile"),
        ("arkoselabs.com/fc/", "Arkose challenge"),
        ("captcha-delivery.com/", "DataDome challenge"),
    ];
    let service = SERVICES.iter().find(|(mark, _)| address.contains(mark));
    service.filter(|_| !address.contains("size=invisible")).map(|(_, name)| *name)
}

fn asks_for_a_human(words: &str) -> bool {
    const ASKS: &[&str] =
        &["not a robot", "you are human", "you are a human", "you're human", "i am human", "checking your browser"];
    (8..90).contains(&words.len()) && ["obot", "uman", "rowser"].iter().any(|part| words.contains(part)) && {
        let words = text::plain(words);
        ASKS.iter().any(|ask| words.contains(ask))
    }
}
