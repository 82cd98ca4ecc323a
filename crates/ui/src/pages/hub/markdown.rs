//! A model's Markdown as elements. HTML in it stays text, an image is never loaded, and only http(s) is linked.

use crate::kit::*;
use leptos::prelude::*;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use std::hash::{DefaultHasher, Hash, Hasher};

/// Deeper nesting is flattened, since drawing recurses.
const MAX_DEPTH: usize = 24;

#[derive(Debug, Clone, PartialEq, Hash)]
enum Node {
    Text(String),
    Element(Kind, Vec<Node>),
}

#[derive(Debug, Clone, PartialEq, Hash)]
enum Kind {
    Tag(&'static str),
    Numbered(u64),
    Link(String),
    Code(String),
    Table,
    /// Only its children.
    Bare,
}

/// While the text grows, only the block that changed is drawn again, so a selection in the others lasts.
pub fn markdown(source: Memo<String>) -> AnyView {
    let blocks = Memo::new(move |_| source.with(|source| parse(source)).into_iter().enumerate().collect());
    let key = |block: &(usize, Node)| {
        let mut hasher = DefaultHasher::new();
        block.hash(&mut hasher);
        hasher.finish()
    };
    block("markdown", [list(blocks, key, |(_, node)| draw(node), nothing)])
}

/// The words alone, for a preview.
pub fn unmarked(source: &str) -> String {
    parse(source).chunks(1).map(words_of).collect::<Vec<_>>().join(" ")
}

fn parse(source: &str) -> Vec<Node> {
    let mut open = vec![(Kind::Bare, Vec::new())];
    let mut flattened = 0;
    for event in
        Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS)
    {
        let leaf = |tag| Node::Element(Kind::Tag(tag), Vec::new());
        let node = match event {
            Event::Start(_) if open.len() > MAX_DEPTH => {
                flattened += 1;
                continue;
            }
            Event::End(_) if flattened > 0 => {
                flattened -= 1;
                continue;
            }
            Event::Start(tag) => {
                let lead = matches!(tag, Tag::Image { .. }).then(|| Node::Text("Image: ".into()));
                open.push((kind_of(tag, &open), lead.into_iter().collect()));
                continue;
            }
            Event::End(_) => {
                let Some((kind, children)) = open.pop() else { break };
                Node::Element(kind, children)
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => Node::Text(text.into_string()),
            Event::Code(code) => Node::Element(Kind::Tag("code"), vec![Node::Text(code.into_string())]),
            Event::SoftBreak | Event::HardBreak => leaf("br"),
            Event::Rule => leaf("hr"),
            Event::TaskListMarker(done) => Node::Text(if done { "☑ " } else { "☐ " }.into()),
            _ => continue,
        };
        let Some((_, siblings)) = open.last_mut() else { break };
        match (siblings.last_mut(), node) {
            (Some(Node::Text(before)), Node::Text(text)) => *before += &text,
            (_, node) => siblings.push(node),
        }
    }
    open.pop().map(|(_, nodes)| nodes).unwrap_or_default()
}

fn kind_of(tag: Tag, open: &[(Kind, Vec<Node>)]) -> Kind {
    match tag {
        Tag::Paragraph | Tag::HtmlBlock => Kind::Tag("p"),
        // The page has the first two levels.
        Tag::Heading { level, .. } => Kind::Tag(if level as u8 <= 2 { "h3" } else { "h4" }),
        Tag::BlockQuote(_) => Kind::Tag("blockquote"),
        Tag::CodeBlock(CodeBlockKind::Fenced(language)) if !language.is_empty() => Kind::Code(language.into_string()),
        Tag::CodeBlock(_) => Kind::Code("code".into()),
        Tag::List(Some(start)) => Kind::Numbered(start),
        Tag::List(None) => Kind::Tag("ul"),
        Tag::Item => Kind::Tag("li"),
        Tag::Table(_) => Kind::Table,
        Tag::TableHead | Tag::TableRow => Kind::Tag("tr"),
        // The head is the row that has none before it.
        Tag::TableCell if open.iter().rev().nth(1).is_some_and(|(_, rows)| rows.is_empty()) => Kind::Tag("th"),
        Tag::TableCell => Kind::Tag("td"),
        Tag::Emphasis => Kind::Tag("em"),
        Tag::Strong => Kind::Tag("strong"),
        Tag::Strikethrough => Kind::Tag("s"),
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }
            if is_web(&dest_url) && !open.iter().any(|(kind, _)| matches!(kind, Kind::Link(_))) =>
        {
            Kind::Link(dest_url.into_string())
        }
        _ => Kind::Bare,
    }
}

fn is_web(address: &str) -> bool {
    address
        .split_once("://")
        .is_some_and(|(scheme, _)| ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web)))
}

fn words_of(nodes: &[Node]) -> String {
    let words = |node: &Node| match node {
        Node::Text(text) => text.clone(),
        Node::Element(_, children) => words_of(children),
    };
    nodes.iter().map(words).collect()
}

fn draw(node: Node) -> AnyView {
    let (kind, children) = match node {
        Node::Text(text) => return plain(&text),
        Node::Element(kind, children) => (kind, children),
    };
    let drawn = |children: Vec<Node>| all(children.into_iter().map(draw));
    match kind {
        Kind::Tag(tag) => element(tag, "", [drawn(children)]),
        Kind::Bare => drawn(children),
        Kind::Numbered(start) => view! { <ol start=start>{drawn(children)}</ol> }.into_any(),
        Kind::Code(language) => code_block(&language, words_of(&children).trim_end_matches('\n')),
        Kind::Table => scroller("table", "Table", element("table", "", [element("tbody", "", [drawn(children)])])),
        Kind::Link(address) => {
            // The browser's own reading of the address, since the link's words may name another site.
            let Ok(url) = web_sys::Url::new(&address) else { return drawn(children) };
            let (host, words) = (url.host(), words_of(&children));
            let names_host = [words.as_str(), crate::words::site(&words)].contains(&host.as_str());
            let site = if names_host { nothing() } else { text_in("span", "host", &format!(" ({host})")) };
            link_with("", &url.href(), all([drawn(children), site]))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    fn links(nodes: &[Node]) -> Vec<String> {
        let of = |node: &Node| match node {
            Node::Element(Kind::Link(address), _) => vec![address.clone()],
            Node::Element(_, children) => links(children),
            Node::Text(_) => Vec::new(),
        };
        nodes.iter().flat_map(of).collect()
    }

    fn depth(nodes: &[Node]) -> usize {
        nodes
            .iter()
            .map(|node| if let Node::Element(_, children) = node { 1 + depth(children) } else { 0 })
            .max()
            .unwrap_or(0)
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn only_web_addresses_become_links() {
        let source = "[a](javascript:x) [b](settings.html) [c](//a.test) [d](data:,://) <me@a.test> [e](HTTPS://a.test) ![f](http://b.test/i)";
        assert_eq!(links(&parse(source)), ["HTTPS://a.test", "http://b.test/i"]);
        assert_eq!(words_of(&parse(source)), "a b c d me@a.test e Image: f");
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn html_stays_text() {
        assert_eq!(parse("<img src=x>"), [Node::Element(Kind::Tag("p"), vec![Node::Text("<img src=x>".into())])]);
    }

    #[wasm_bindgen_test(unsupported = test)]
    fn deep_nesting_is_flattened_and_keeps_its_text() {
        let nodes = parse(&format!("{} deep\n\nafter", ">".repeat(5000)));
        assert_eq!((depth(&nodes), words_of(&nodes).as_str(), nodes.len()), (MAX_DEPTH, "deepafter", 2));
    }
}
