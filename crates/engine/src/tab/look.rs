//! Looking at a tab: its top document, then each visible frame, side by side.

use super::{
    ANSWER_MS, Stage, Tab,
    op::{self, Answers, Op},
};
use crate::{errors::Failure, gate, platform::FrameInfo, signal::either};
use futures::{StreamExt, stream::FuturesUnordered};
use std::rc::Rc;
use tabwire_page::{Dom, Flag, Frame, Item, Node, NodeId, Page, Summary, View};
use tabwire_protocol::{ErrorCode, ToolError};

/// Controls to read from the top of the viewport on. More than a reply shows, since some turn out to be unseen.
const QUOTA: usize = 190;
const MAX_FRAMES: usize = 64;
/// One busy frame must not stall the look.
const FRAME_MS: f64 = 1500.0;
/// Frames of one site share a process, so each also waits for the others.
const FELLOW_FRAME_MS: f64 = 60.0;
/// How many frames are watched for changes at once.
const FRAMES_WATCHED: usize = 12;

#[derive(Clone, Copy)]
pub enum Extent<'a> {
    /// The viewport and what follows it, up to a reply's worth.
    Near,
    /// That, and all of these elements of one document.
    Around(&'a str, &'a [NodeId]),
    Whole,
}

impl Tab {
    /// The page as the agent last knew it.
    pub fn told(&self) -> Option<View> {
        self.live.told.borrow().get(&self.context.agent).cloned()
    }

    pub fn tell(&self, view: &View) {
        self.live.told.borrow_mut().insert(self.context.agent.clone(), view.clone());
        self.live.acted_since_told.set(false);
    }

    /// The frame that the agent last knew as this document, or as the top one.
    fn told_frame(&self, document: Option<&str>) -> Option<Frame> {
        let told = self.live.told.borrow();
        let view = told.get(&self.context.agent)?;
        view.frames.get(document.map_or(Some(0), |document| view.frame_of(document))?).cloned()
    }

    fn walk_op(&self, document: Option<&str>, extent: Extent) -> Op {
        let earlier = self.told_frame(document);
        let (quota, open) = match extent {
            Extent::Whole => (None, &[][..]),
            Extent::Around(holder, ids)
                if document.or(earlier.as_ref().map(|frame| &*frame.document)) == Some(holder) =>
            {
                (Some(QUOTA), ids)
            }
            _ => (Some(QUOTA), &[][..]),
        };
        let dom = earlier.as_ref().map(|frame| &frame.page.dom);
        let is_walked =
            |dom: &Dom, id: &NodeId| dom.by_id(*id).is_some_and(|node| node.in_view() && !node.has(Flag::Pruned));
        let suffices =
            |dom: &&Dom| !dom.summary.pruned || (quota.is_some() && open.iter().all(|id| is_walked(dom, id)));
        let reusable = dom.filter(suffices).filter(|_| !self.live.acted_since_told.get() && self.mark.get().is_none());
        op::walk(quota, open, dom.map(|dom| dom.summary.version), reusable.map(|dom| dom.summary.serial))
    }

    /// The page of a walk, or the one that the agent knows if that still holds.
    fn walked(&self, answers: &mut Answers) -> Result<Rc<Page>, ToolError> {
        let kept = self.told_frame(Some(&answers.document)).map(|frame| frame.page);
        Ok(answers.page(&self.engine().secrets)?.map(Rc::new).or(kept).ok_or(Failure::PageGone)?)
    }

    pub async fn look(&self, extent: Extent<'_>) -> Result<View, ToolError> {
        let mut tries_left = 3;
        let mut answers = loop {
            match self.ask_within(ANSWER_MS, None, &[self.walk_op(None, extent)]).await {
                // The page navigated just then.
                Err(error) if error.code == ErrorCode::StaleRef && tries_left > 0 => {
                    tries_left -= 1;
                    self.until(3000.0, |activity| activity.stage >= Stage::Parsed).await;
                }
                Err(error) if error.code == ErrorCode::Denied => return self.blank_view(error).await,
                answers => break answers?,
            }
        };
        self.complete(&mut answers, extent).await
    }

    /// Runs `ops` in a document and looks straight afterwards, in one round trip where it can.
    pub async fn look_after(
        &self,
        document: &str,
        mut ops: Vec<Op>,
        extent: Extent<'_>,
    ) -> Result<(View, Answers), ToolError> {
        let is_top =
            self.live.told.borrow().get(&self.context.agent).is_some_and(|view| view.frame_of(document) == Some(0));
        ops.extend(is_top.then(|| self.walk_op(Some(document), extent)));
        let mut answers = match self.ask(document, &ops).await {
            Err(error) if error.code == ErrorCode::StaleRef => {
                return Ok((self.look(extent).await?, Answers::default()));
            }
            answers => answers?,
        };
        let view = if is_top { self.complete(&mut answers, extent).await? } else { self.look(extent).await? };
        Ok((view, answers))
    }

    /// Chrome lets no script into a blank tab, and there is nothing in it to read.
    async fn blank_view(&self, refusal: ToolError) -> Result<View, ToolError> {
        let url = self.engine().platform.browser.tab(self.id).await?.url;
        self.admit(&url).await?;
        if !gate::is_blank(&url) {
            return Err(refusal);
        }
        let page = Page::new(Dom::parse(
            Summary { url: "about:blank".into(), parsed: true, ..Summary::default() },
            String::new(),
        ));
        Ok(View {
            tab: self.id,
            frames: vec![Frame { number: 0, document: "".into(), page: Rc::new(page), host: None }],
            unread: Vec::new(),
        })
    }

    async fn complete(&self, top: &mut Answers, extent: Extent<'_>) -> Result<View, ToolError> {
        let page = self.walked(top)?;
        self.admit(&page.dom.summary.url).await?;
        let frames = vec![Frame { number: 0, document: top.document.clone(), page, host: None }];
        let mut view = View { tab: self.id, frames, unread: Vec::new() };
        if hosts_in(view.top()).next().is_some() {
            self.add_frames(&mut view, extent).await?;
        }
        Ok(view)
    }

    async fn add_frames(&self, view: &mut View, extent: Extent<'_>) -> Result<(), ToolError> {
        let all = self.bounded(ANSWER_MS, self.engine().platform.browser.frames(self.id)).await?;
        let mut level = 0..1;
        while !level.is_empty() {
            let room = MAX_FRAMES.saturating_sub(view.frames.len());
            let reads = level.clone().map(|parent| self.read_children(&view.frames[parent], &all, room, extent));
            let children = futures::future::join_all(reads).await;
            for (parent, children) in level.clone().zip(children) {
                for (host, child) in children {
                    match child {
                        Ok((info, page)) if view.frames.len() < MAX_FRAMES => view.frames.push(Frame {
                            number: self.frame_number(info.frame_id),
                            document: info.document_id.as_str().into(),
                            page,
                            host: Some((parent, host)),
                        }),
                        Ok((info, _)) => view.unread.push((info.url.clone(), "was not read: the page has too many")),
                        Err(unread) => view.unread.push(unread),
                    }
                }
            }
            level = level.end..view.frames.len();
        }
        self.obstacle().map_or(Ok(()), |obstacle| Err(obstacle.into()))
    }

    /// Each visible `<iframe>` of the parent, with its page or the reason why there is none.
    async fn read_children<'a>(
        &self,
        parent: &Frame,
        all: &'a [FrameInfo],
        room: usize,
        extent: Extent<'_>,
    ) -> Vec<(NodeId, Result<(&'a FrameInfo, Rc<Page>), (String, &'static str)>)> {
        let mut hosts: Vec<Node> = hosts_in(&parent.page).collect();
        let mut children: Vec<_> =
            all.iter().filter(|info| info.parent_document_id.as_deref() == Some(&parent.document)).collect();
        children.sort_by_key(|info| info.frame_id);
        let mut reason = if children.len() > room { "was not read: the page has too many" } else { "has not loaded" };
        let patience = FRAME_MS + FELLOW_FRAME_MS * children.len().min(room) as f64;
        let read = async |info: &'a FrameInfo| {
            if !self.context.may_see_frame(&info.url) {
                return Err("is closed to agents");
            }
            let walk = [self.walk_op(Some(&info.document_id), extent)];
            let page = self
                .ask_within(patience, Some(&info.document_id), &walk)
                .await
                .and_then(|mut answers| self.walked(&mut answers));
            page.map(|page| (info, page)).map_err(|error| match error.code {
                ErrorCode::Timeout => "does not answer",
                ErrorCode::LoadFailed => "failed to load",
                _ => "cannot be read",
            })
        };
        let mut reads: FuturesUnordered<_> =
            children.into_iter().take(if hosts.is_empty() { 0 } else { room }).map(read).collect();
        let (mut found, mut unplaced) = (Vec::new(), Vec::new());
        // Frames that nobody sees are not waited for.
        while !hosts.is_empty()
            && let Some(result) = reads.next().await
        {
            match result {
                Ok((info, page)) if page.dom.summary.window_index < 0 => unplaced.push((info, page)),
                Ok((info, page)) => {
                    let index = page.dom.summary.window_index.to_string();
                    let host = hosts.iter().position(|host| host.attr("window") == Some(&index));
                    found.extend(host.map(|at| (hosts.remove(at).id(), Ok((info, page)))));
                }
                Err(why) => reason = why,
            }
        }
        // A frame in a shadow tree has no place among its parent's windows, so its size and address must tell.
        unplaced.sort_by_key(|(info, _)| info.frame_id);
        for (info, page) in unplaced {
            let summary = &page.dom.summary;
            let misfit = |host: &Node| {
                let is_source = host.attr("src").is_some_and(|src| summary.url.ends_with(src.trim_start_matches('.')));
                (!is_source, host.rect().width.abs_diff(summary.width) + host.rect().height.abs_diff(summary.height))
            };
            let host = (0..hosts.len())
                .filter(|&at| hosts[at].attr("window") == Some("-1") && summary.width > 0)
                .min_by_key(|&at| misfit(&hosts[at]));
            found.extend(host.map(|at| (hosts.remove(at).id(), Ok((info, page)))));
        }
        let worth_a_word = hosts.into_iter().filter(|host| host.rect().width > 40 && host.rect().height > 20);
        found.extend(
            worth_a_word.map(|host| {
                (host.id(), Err((host.said("title").or(host.attr("src")).unwrap_or("").to_owned(), reason)))
            }),
        );
        found.sort_by_key(|(host, _)| *host);
        found
    }

    fn frame_number(&self, frame_id: i32) -> u32 {
        let mut ids = self.live.frame_ids.borrow_mut();
        let index = ids.iter().position(|id| *id == frame_id).unwrap_or_else(|| {
            ids.push(frame_id);
            ids.len() - 1
        });
        index as u32 + 1
    }

    /// Waits until the page changes from `view`, or the tab does anything, or `ms` pass. Gives whether something happened.
    pub async fn until_change(&self, view: &View, ms: f64) -> bool {
        let frames = view.frames.iter().filter(|frame| !frame.document.is_empty()).take(FRAMES_WATCHED);
        let changes = frames.map(async |frame| {
            let wait = [op::until_change(frame.page.dom.summary.version, ms)];
            let answer = self.ask_within(ms + ANSWER_MS, Some(&frame.document), &wait).await;
            answer.and_then(Answers::last::<bool>).unwrap_or(true)
        });
        let mut changes: FuturesUnordered<_> = changes.collect();
        let page_changed = async {
            while let Some(changed) = changes.next().await {
                if changed {
                    return;
                }
            }
            std::future::pending().await
        };
        self.engine().platform.runtime.within(ms, either(self.live.signal.next(), page_changed)).await.is_some()
    }
}

fn hosts_in(page: &Page) -> impl Iterator<Item = Node<'_>> {
    page.items.iter().filter(|item| matches!(item, Item::Frame(_))).map(|item| page.dom.node(item.node()))
}
