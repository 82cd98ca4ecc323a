//! Pictures, PDFs and archives of a page.

use crate::{
    Context,
    errors::{Failure, unusable},
    platform::{Clip, TabId},
    signal::either,
    steps::{SCREENSHOT_WIDTH, parse_target},
    tab::{
        ANSWER_MS, Extent, Intent, Tab,
        op::{self, Aim, Area, Viewport},
    },
};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use futures::FutureExt;
use serde_json::json;
use tabwire_page::{target::Target, text};
use tabwire_protocol::{
    ErrorCode, Image, Outcome, Reply, ToolError,
    link::Errand,
    tools::{SaveMhtml, SavePdf, Screenshot},
};

/// A taller picture is more than a model can read, or Chrome can draw.
const MAX_HEIGHT: f64 = 8000.0;
const CAPTURE_MS: f64 = 15_000.0;
const PRINT_MS: f64 = 45_000.0;

impl Tab {
    /// Brings the target into view and gives its box in the top frame.
    async fn area_of(&self, target: &Target) -> Result<Area, ToolError> {
        let known = self.find(target).await?.known;
        let ops = vec![op::aim(known.id, true), op::motion(None), op::box_of(known.id)];
        let (view, answers) =
            self.look_after(&known.document, ops, Extent::Around(&known.document, &[known.id])).await?;
        let spot = self.identify(&view, &known)?;
        let mut area: Area = answers.last()?;
        for host in view.hosts(spot).skip(1) {
            let id = view.node(host).id();
            let corners =
                [op::lift(id, area.x, area.y, false), op::lift(id, area.x + area.width, area.y + area.height, false)];
            let mut lifted = self.ask(&view.frames[host.frame].document, &corners).await?;
            let (near, far) = (lifted.take::<Aim>()?.point, lifted.take::<Aim>()?.point);
            area = Area {
                x: near.x.min(far.x),
                y: near.y.min(far.y),
                width: (far.x - near.x).abs(),
                height: (far.y - near.y).abs(),
            };
        }
        Ok(Area { width: area.width.max(1.0), height: area.height.max(1.0), ..area })
    }
}

pub async fn screenshot(context: Context, args: Screenshot) -> Outcome {
    let target = args.r#ref.as_deref().map(parse_target).transpose()?;
    let tab = context.tab(args.tab_id, &target.iter().collect::<Vec<_>>(), Intent::Read).await?;
    tab.admit_picture().await?;
    tab.attach().await?;
    let part = match &target {
        Some(target) => Some(tab.area_of(target).await?),
        None => None,
    };
    // A blank tab or an error page has no collector, but can be pictured as it is.
    let viewport =
        match tab.ask_within(ANSWER_MS, None, &[op::viewport()]).await.and_then(op::Answers::last::<Viewport>) {
            Err(error) if matches!(error.code, ErrorCode::Denied | ErrorCode::LoadFailed) => None,
            viewport => Some(viewport?),
        };
    let is_full = args.full_page == Some(true);
    let clip = viewport.filter(|it| part.is_some() || is_full || it.width * it.pixel_ratio > SCREENSHOT_WIDTH).map(
        |viewport| {
            let whole = Area {
                x: 0.0,
                y: if is_full { -viewport.scroll_y } else { 0.0 },
                width: viewport.width,
                height: if is_full { viewport.page_height } else { viewport.height },
            };
            let area = part.unwrap_or(whole);
            let scale = (SCREENSHOT_WIDTH / (area.width * viewport.pixel_ratio)).min(1.0);
            let height = area.height.min(MAX_HEIGHT / (scale * viewport.pixel_ratio));
            let beyond_viewport = area.y < 0.0 || area.y + height > viewport.height + 1.0;
            Clip {
                x: area.x + viewport.scroll_x,
                y: area.y + viewport.scroll_y,
                width: area.width,
                height,
                scale,
                beyond_viewport,
            }
        },
    );
    let format = args.format.unwrap_or_default();
    let undrawable = context.engine.if_undrawable(tab.id).map(|()| {
        Err(unusable("Chrome unloaded this tab, and draws it only once it has been shown. Open its address with new_tab, or call activate_tab."))
    });
    let data_base64 =
        either(tab.bounded(CAPTURE_MS, tab.driver().screenshot(tab.id, format, clip)), undrawable).await?;
    tab.admit_picture().await?;
    let header = BASE64_STANDARD.decode(&data_base64[..data_base64.len().min(8192)]).unwrap_or_default();
    let size = imagesize::blob_size(&header).map_err(|_| Failure::Browser("it gave no picture".into()))?;
    let is_cut = clip
        .zip(viewport)
        .is_some_and(|(clip, viewport)| is_full && part.is_none() && clip.height < viewport.page_height);
    let line = format!(
        "{}x{}{}",
        size.width,
        size.height,
        if is_cut { "; the page goes on below: scroll for the rest" } else { "" }
    );
    let image = Image { mime: format!("image/{}", format.as_str()), data_base64 };
    Ok(Reply { image: Some(image), ..Reply::new(line, json!({"width": size.width, "height": size.height})) })
}

pub async fn save_pdf(context: Context, args: SavePdf) -> Outcome {
    let print =
        async |tab: &Tab| tab.bounded(PRINT_MS, tab.driver().print_to_pdf(tab.id, args.landscape == Some(true))).await;
    save_copy(context, args.tab_id, args.path, "page.pdf", print).await
}

pub async fn save_mhtml(context: Context, args: SaveMhtml) -> Outcome {
    // `pageCapture` gives a service worker a file that Chrome may delete before it is read.
    let archive = async |tab: &Tab| {
        let archive = tab.bounded(PRINT_MS, tab.driver().archive(tab.id)).await?;
        tab.admit_every_frame().await?;
        Ok(BASE64_STANDARD.encode(archive))
    };
    save_copy(context, args.tab_id, args.path, "page.mhtml", archive).await
}

/// `copy` gives base64.
async fn save_copy(
    context: Context,
    tab: Option<TabId>,
    path: Option<String>,
    name: &str,
    copy: impl AsyncFnOnce(&Tab) -> Result<String, ToolError>,
) -> Outcome {
    let tab = context.tab(tab, &[], Intent::Read).await?;
    tab.admit_picture().await?;
    tab.attach().await?;
    let data_base64 = copy(&tab).await?;
    tab.admit_picture().await?;
    let path = context.errand(Errand::WriteFile { path, name: name.into(), data_base64 }).await?;
    Ok(Reply::new(format!("saved {}", text::one_line(&path)), json!({"path": path})))
}
