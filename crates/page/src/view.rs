//! One look at a tab: its documents, and their items in one order.

use crate::{Control, Item, Node, NodeId, Page, PassageKind};
use std::{borrow::Cow, rc::Rc};

#[derive(Debug, Clone)]
pub struct Frame {
    /// The number in a ref. The top frame is 0.
    pub number: u32,
    /// Chrome's id for the document.
    pub document: Rc<str>,
    pub page: Rc<Page>,
    /// The parent frame's position in the view, and the `<iframe>` in it.
    pub host: Option<(usize, NodeId)>,
}

#[derive(Debug, Clone)]
pub struct View {
    pub tab: i32,
    /// The top frame first, and every frame after its parent.
    pub frames: Vec<Frame>,
    /// The addresses of frames that could not be read, with the reason.
    pub unread: Vec<(String, &'static str)>,
}

/// An element of a view.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spot {
    pub frame: usize,
    pub node: usize,
}

impl View {
    pub fn top(&self) -> &Page {
        &self.frames[0].page
    }

    pub fn url(&self) -> &str {
        &self.top().dom.summary.url
    }

    pub fn title(&self) -> &str {
        &self.top().dom.summary.title
    }

    pub fn page(&self, spot: Spot) -> &Page {
        &self.frames[spot.frame].page
    }

    pub fn node(&self, spot: Spot) -> Node<'_> {
        self.page(spot).dom.node(spot.node)
    }

    pub fn describe(&self, spot: Spot) -> Cow<'_, Control> {
        self.page(spot).describe(spot.node)
    }

    pub fn frame_of(&self, document: &str) -> Option<usize> {
        self.frames.iter().position(|frame| &*frame.document == document)
    }

    pub fn find(&self, document: &str, id: NodeId) -> Option<Spot> {
        let frame = self.frame_of(document)?;
        let node = self.frames[frame].page.dom.by_id(id).filter(|node| !node.has(crate::Flag::Pruned))?;
        Some(Spot { frame, node: node.at })
    }

    /// Whether the element is in this view, and a person can see it.
    pub fn shows(&self, document: &str, id: NodeId) -> bool {
        self.find(document, id).is_some_and(|spot| self.node(spot).is_seen())
    }

    /// The frame that an `<iframe>` shows.
    pub fn frame_in(&self, host: Spot) -> Option<usize> {
        self.frames.iter().position(|frame| frame.host == Some((host.frame, self.node(host).id())))
    }

    /// The spot, then the `<iframe>` of each frame above it.
    pub fn hosts(&self, spot: Spot) -> impl Iterator<Item = Spot> {
        std::iter::successors(Some(spot), |spot| {
            let (frame, id) = self.frames[spot.frame].host?;
            Some(Spot { frame, node: self.frames[frame].page.dom.by_id(id)?.at })
        })
    }

    pub fn contains(&self, outer: Spot, inner: Spot) -> bool {
        self.hosts(inner).any(|at| at.frame == outer.frame && self.node(outer).contains(self.node(at)))
    }

    pub fn in_view(&self, spot: Spot) -> bool {
        // A box behind its label has no place of its own.
        let shows = |node: Node| node.in_view() || node.related("labels").any(Node::in_view);
        self.hosts(spot).all(|at| shows(self.node(at)))
    }

    /// Every control and passage in page order, with each frame's items where its `<iframe>` stands.
    pub fn items(&self) -> Vec<(Spot, &Item)> {
        let mut all = Vec::with_capacity(self.top().items.len());
        self.gather(0, &mut all);
        all
    }

    fn gather<'a>(&'a self, frame: usize, all: &mut Vec<(Spot, &'a Item)>) {
        for item in &self.frames[frame].page.items {
            let spot = Spot { frame, node: item.node() };
            match item {
                Item::Frame(_) => self.frame_in(spot).into_iter().for_each(|inner| self.gather(inner, all)),
                _ => all.push((spot, item)),
            }
        }
    }

    pub fn controls(&self) -> impl Iterator<Item = (Spot, &Control)> {
        self.items().into_iter().filter_map(|(spot, item)| Some((spot, item.control()?)))
    }

    /// The open dialogs, each with its name.
    pub fn dialogs(&self) -> Vec<(Spot, &str)> {
        let passages = self.items().into_iter().filter_map(|(spot, item)| Some((spot, item.passage()?)));
        passages
            .filter(|(_, passage)| passage.kind == PassageKind::Dialog)
            .map(|(spot, passage)| (spot, &*passage.text))
            .collect()
    }

    /// The dialog that keeps the person from the rest of the top page.
    pub fn modal(&self) -> Option<Spot> {
        let is_modal = |node: Node| {
            node.has(crate::Flag::Modal) || (node.is_true("aria-modal") && node.is_seen() && node.in_view())
        };
        self.dialogs().into_iter().map(|(spot, _)| spot).rfind(|spot| spot.frame == 0 && is_modal(self.node(*spot)))
    }

    pub fn focused(&self) -> Option<Spot> {
        let in_frame = |frame: usize| {
            let node = self.frames[frame].page.dom.nodes().find(|node| node.has(crate::Flag::Focused))?;
            Some(Spot { frame, node: node.at })
        };
        let innermost = std::iter::successors(in_frame(0), |&spot| in_frame(self.frame_in(spot)?)).last()?;
        let node = self.node(innermost);
        (node.tag() != "body" || node.takes_text()).then_some(innermost)
    }

    pub fn captcha(&self) -> Option<&'static str> {
        self.frames.iter().find_map(|frame| frame.page.captcha())
    }

    /// A walk met its limit of time, size or depth, so what is not in the view may still be on the page.
    pub fn is_cut(&self) -> bool {
        self.frames.iter().any(|frame| frame.page.dom.summary.cut)
    }

    pub fn is_pruned(&self) -> bool {
        self.frames.iter().any(|frame| frame.page.dom.summary.pruned)
    }
}
