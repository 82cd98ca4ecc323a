//! `extract_tables`: a page's tables as data, across its pages.

use crate::{
    Context,
    errors::no_target,
    steps::{Expect, TO_THE_TOP, parse_target},
    tab::{Extent, Intent, Tab},
};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Map, Value, json};
use tabwire_matching::truth;
use tabwire_page::{
    View, lines, snapshot,
    tables::{self, Table},
    target::{Named, Target},
    text,
};
use tabwire_protocol::{
    Caller, ErrorCode, Outcome, Reply, ToolError,
    link::Errand,
    tools::{Button, ExtractTables, TableFormat},
};

const DEFAULT_PAGES: u32 = 20;
const MAX_PAGES: u32 = 200;
/// A longer result goes to a file.
const INLINE_BYTES: usize = 12_000;
/// Paging stops here, so that the rows so far arrive before a client gives up.
const PAGING_MS: f64 = 45_000.0;
const NEW_ROWS_MS: f64 = 2000.0;

pub async fn extract_tables(context: Context, args: ExtractTables) -> Outcome {
    let within = args.within.as_deref().map(parse_target).transpose()?;
    let next = args.next.as_deref().map(parse_target).transpose()?;
    let intent = if next.is_some() { Intent::Act } else { Intent::Read };
    let tab = context.tab(args.tab_id, &within.iter().chain(&next).collect::<Vec<_>>(), intent).await?;
    let mut view = tab.look(Extent::Whole).await?;
    tab.catch_up(&view);
    let mut all = tables::all(&view, tab.part(&view, within.as_ref()).await?);
    if all.is_empty() {
        return Err(no_target("The page shows no table there. Call read for its text."));
    }
    // The user's own tab is not scrolled just to be read.
    if next.is_none() && context.engine.agents.borrow().owner(tab.id).is_some() {
        for table in &mut all {
            view = tab.scroll_through(view, table).await?;
        }
    }
    let mut page = if next.is_some() { tables::all(&view, None) } else { Vec::new() };
    // Tables with the same columns are told apart, from page to page, by their order.
    let ranks: Vec<_> = all.iter().map(|table| alike(&page, table).position(|it| it == table).unwrap_or(0)).collect();
    let (mut pages, began, mut notes) = (1, tab.now(), Vec::new());
    // A ref would not outlive the first page, so its control is followed by name.
    let mut next = match next {
        Some(Target::Ref(r#ref)) => Some(context.known(r#ref).map(|known| by_name(known.role, &known.name))?),
        next => next,
    };
    while let Some(next) = &mut next {
        let role = if let Target::Named(named) = next {
            named.controls(&view).last().map_or("", |spot| view.describe(*spot).role)
        } else {
            ""
        };
        let turned = match tab.turn_page(&view, next, &page).await {
            Err(error) if pages == 1 && error.code == ErrorCode::NoTarget => return Err(error),
            Err(error) => {
                notes.extend(
                    (!matches!(error.code, ErrorCode::NoTarget | ErrorCode::Unusable))
                        .then(|| format!("paging stopped early: {error}")),
                );
                break;
            }
            Ok(turned) => turned,
        };
        let Some((after, now)) = turned else {
            notes.push("the next control brought no new rows: this is the last page, or it is slow".into());
            break;
        };
        for (table, &rank) in all.iter_mut().zip(&ranks) {
            let Some(now) = alike(&now, table).nth(rank) else { continue };
            let was = alike(&page, table).nth(rank).map_or(&[][..], |was| &was.rows);
            // "Load more" keeps the rows that were there.
            table.rows.extend_from_slice(now.rows.strip_prefix(was).unwrap_or(&now.rows));
        }
        (view, page, pages) = (after, now, pages + 1);
        // A pager without arrows is followed by its numbers.
        if let Target::Named(named) = next
            && let Ok(number) = named.name.parse::<u32>()
        {
            *next = by_name(role, &number.saturating_add(1).to_string());
        }
        context.progress(&format!("read page {pages}"));
        if pages >= args.max_pages.unwrap_or(DEFAULT_PAGES).min(MAX_PAGES) || tab.now() - began > PAGING_MS {
            notes.extend(
                tab.locate(&view, next)
                    .await
                    .is_ok()
                    .then(|| "there may be more pages: call it again to go on from this one".to_owned()),
            );
            break;
        }
    }
    if pages > 1 {
        notes.push(lines::tab(tab.id, view.title(), view.url()));
    }
    tab.tell(&view);
    let all = narrowed(all, args.columns.as_deref(), &args.r#where.unwrap_or_default())?;
    notes.extend(
        all.iter()
            .any(|table| table.partial)
            .then(|| "partial: the page has drawn only some rows; scroll for more".into()),
    );

    notes.extend(snapshot::notes(&view));

    let format = args.format.unwrap_or_default();
    let written = |table: &Table| match format {
        TableFormat::Csv => table.csv(),
        TableFormat::Json => {
            format!("[{}]\n", table.records().iter().map(text::one_line).collect::<Vec<_>>().join(",\n"))
        }
    };
    let rows: usize = all.iter().map(|table| table.rows.len()).sum();
    let mut lines = vec![format!(
        "{} in {}, from {}",
        text::count(rows, "row"),
        text::count(all.len(), "table"),
        text::count(pages as usize, "page")
    )];
    let described: Vec<_> = all
        .iter()
        .map(|table| json!({"name": table.name, "columns": table.columns, "rows": table.records()}))
        .collect();
    let mut data = json!({"rows": described[0]["rows"], "tables": described, "pages": pages});
    let mut body = all.iter().map(written).collect::<Vec<_>>().join("\n");
    if format == TableFormat::Csv {
        data["csv"] = body.clone().into();
    }
    if args.path.is_some() || body.len() > INLINE_BYTES {
        let file = if format == TableFormat::Json && all.len() > 1 { data["tables"].to_string() } else { body.clone() };
        let save = Errand::WriteFile {
            path: args.path,
            name: format!("table.{}", format.as_str()),
            data_base64: BASE64_STANDARD.encode(file),
        };
        data["path"] = context.errand(save).await?;
        lines.push(format!("saved {}; it begins:", text::one_line(&data["path"])));
        body = body.lines().take(4).map(|line| text::clip(line, 300)).collect::<Vec<_>>().join("\n");
    }
    lines.push(text::defang(body.trim_end()));
    Ok(Reply::new([lines, notes].concat().join("\n"), data))
}

fn alike<'a>(page: &'a [Table], table: &Table) -> impl Iterator<Item = &'a Table> + use<'a> {
    let columns = table.columns.clone();
    page.iter().filter(move |other| other.columns == columns)
}

fn by_name(role: &str, name: &str) -> Target {
    Target::Named(Named { whole: name.into(), role: Some(role.into()), name: name.into(), context: None })
}

impl Tab {
    /// Gathers the rows of a grid that draws only those in view, and scrolls it back.
    async fn scroll_through(&self, view: View, table: &mut Table) -> Result<View, ToolError> {
        let Some((frame, panel)) = table.panel.filter(|(frame, _)| *frame < view.frames.len()) else { return Ok(view) };
        let document = view.frames[frame].document.clone();
        let Some(spot) = view.find(&document, panel) else { return Ok(view) };
        let (start, height) = (view.node(spot).scroll().unwrap_or_default().0, view.node(spot).rect().height);
        self.wake().await?;
        let scroll = |dy: f64| self.scroll_panel(&document, panel, dy);
        let (began, mut dy) = (self.now(), TO_THE_TOP);
        while self.now() - began < PAGING_MS {
            let (seen, Some(scrolled)) = scroll(dy).await? else { break };
            let drawn = tables::all(&seen, seen.find(&document, panel));
            let Some(drawn) = drawn.into_iter().find(|drawn| drawn.columns == table.columns) else { break };
            table.absorb(drawn);
            if scrolled.room - scrolled.top < 1.0 {
                table.partial = table.lacks_rows();
                break;
            }
            dy = f64::from(height) * 0.8;
        }
        scroll(TO_THE_TOP).await?;
        Ok(scroll(start.into()).await?.0)
    }

    /// Clicks `next`, and gives the page and its tables once they differ from `shown`.
    async fn turn_page(
        &self,
        view: &View,
        next: &Target,
        shown: &[Table],
    ) -> Result<Option<(View, Vec<Table>)>, ToolError> {
        // A pager often stands both above and below its table.
        let twins = if let Target::Named(named) = next { named.controls(view) } else { Vec::new() };
        let found = match twins.last() {
            Some(last) if twins.len() == 2 => self.refs().of(view, *last).clone().into(),
            _ => self.find_in(view, next).await?,
        };
        self.tell(view);
        self.start_afresh();
        let ready = self.click(&found, Button::Left, 1, None).await?;
        self.watch(&ready.view, &ready.document, Expect::AnyChange).await?;
        let began = self.now();
        loop {
            let view = self.look(Extent::Whole).await?;
            let now = tables::all(&view, None);
            let is_new = |table: &Table| {
                let mut earlier = alike(shown, table).peekable();
                !table.rows.is_empty() && earlier.peek().is_some() && earlier.all(|was| was.rows != table.rows)
            };
            if now.iter().any(is_new) && view.top().busy_marks().len() <= ready.view.top().busy_marks().len() {
                return Ok(Some((view, now)));
            }
            let left = NEW_ROWS_MS - (self.now() - began);
            if left <= 0.0 || !self.until_change(&view, left).await {
                return Ok(now.iter().any(is_new).then_some((view, now)));
            }
        }
    }
}

/// Keeps the tables that have the named columns, and of those the rows and columns asked for.
fn narrowed(
    tables: Vec<Table>,
    columns: Option<&[String]>,
    conditions: &Map<String, Value>,
) -> Result<Vec<Table>, ToolError> {
    let known: Vec<_> = tables.iter().flat_map(|table| table.columns.clone()).collect();
    let narrow = |mut table: Table| {
        let place = |name: &String| {
            let choices: Vec<_> = table
                .columns
                .iter()
                .map(|label| tabwire_matching::Choice { label: label.clone(), value: String::new() })
                .collect();
            tabwire_matching::choose(name, &choices).ok()
        };
        let tests = conditions
            .iter()
            .map(|(name, value)| Some((place(name)?, value.as_str().map_or_else(|| value.to_string(), Into::into))));
        let tests: Vec<(usize, String)> = tests.collect::<Option<_>>()?;
        let kept: Vec<usize> =
            columns.map_or(Some((0..table.columns.len()).collect()), |names| names.iter().map(place).collect())?;
        let equals = |cell: &str, value: &str| {
            text::plain(cell) == text::plain(value) || (truth(value).is_some() && truth(cell) == truth(value))
        };
        table.rows.retain(|row| tests.iter().all(|(column, value)| equals(&row[*column], value)));
        for line in table.rows.iter_mut().chain([&mut table.columns]) {
            *line = kept.iter().map(|column| line[*column].clone()).collect();
        }
        Some(table)
    };
    let tables: Vec<_> = tables.into_iter().filter_map(narrow).collect();
    if tables.is_empty() {
        let known = lines::folded(&known.iter().map(String::as_str).collect::<Vec<_>>(), 1500);
        return Err(ToolError::bad_arguments(format!("No table has all of those columns. Choose from: {known}")));
    }
    Ok(tables)
}
