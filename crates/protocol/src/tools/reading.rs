//! Tools that look at a page.

crate::choice!(ImageFormat { Jpeg = "jpeg", Png = "png" });
crate::choice!(TableFormat { Json = "json", Csv = "csv" });

crate::tool! {
    /// List the page's controls, with refs. query finds them anywhere on the page, by name or goal; after pages on from
    /// a ref (e0: the top).
    "snapshot", Read, Snapshot {
        /// Part of a control's name, or a goal in plain words.
        query: Option<String>,
        /// List only what is inside this target.
        within: Option<String>,
        /// List the controls that follow this ref. `e0` starts from the top.
        after: Option<String>,
        /// The most controls to list, up to 250. Default: 150, or 15 for a goal.
        max_elements: Option<u32>,
        /// Show the page's text between the controls.
        include_text: Option<bool>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// The page's visible text as Markdown. query keeps the passages that answer it.
    "read", Read, Read {
        /// Read only what is inside this target.
        within: Option<String>,
        /// Keep only the passages about this.
        query: Option<String>,
        /// Where to go on from, as the last reply said.
        offset: Option<u32>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// A picture of the tab, or of one target.
    "screenshot", Read, Screenshot {
        /// Default: jpeg.
        format: Option<ImageFormat>,
        /// Show only this target.
        r#ref: Option<String>,
        /// Show the whole page, not only the viewport.
        full_page: Option<bool>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Wait for visible text, or for a check: no-text:, title:, url:, selector: or js:.
    "wait_for", Read, WaitFor {
        /// The text, or a check with its prefix.
        text: String,
        /// How long to wait, up to 120,000. Default: 10,000.
        timeout_ms: Option<u32>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Show the console messages, page errors and failed requests of a tab.
    ///
    /// The log holds the last 200 entries, from the time that tabwire first acted in the tab.
    "console", Read, Console {
        /// Show only errors and failed requests.
        errors_only: Option<bool>,
        /// Empty the log afterwards.
        clear: Option<bool>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Save the whole page, with its images and styles, as one MHTML archive for offline use.
    "save_page_as_mhtml", Read, SaveMhtml {
        /// A new file in an allowed folder. Default: tabwire's own folder.
        path: Option<String>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Print the page to a PDF file.
    "save_pdf", Read, SavePdf {
        /// A new file in an allowed folder. Default: tabwire's own folder.
        path: Option<String>,
        /// Turn the paper on its side.
        landscape: Option<bool>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Get the rows of the page's tables as JSON or CSV. next names the control that leads to more rows.
    "extract_tables", Read, ExtractTables {
        /// Take only the tables in this target.
        within: Option<String>,
        /// Default: json.
        format: Option<TableFormat>,
        /// The name of the control that leads to the next page. It is clicked until it is gone or brings nothing new.
        /// After a page number, such as 2, comes the next number.
        next: Option<String>,
        /// The most pages to read, up to 200. Default: 20.
        max_pages: Option<u32>,
        /// Keep only these columns.
        columns: Option<Vec<String>>,
        /// Keep only the rows whose cells have these values, by column.
        r#where: Option<serde_json::Map<String, serde_json::Value>>,
        /// Save the result as this new file, in an allowed folder.
        path: Option<String>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }
}
