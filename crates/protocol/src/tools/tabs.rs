//! Tabs and navigation.

crate::tool! {
    /// List the open tabs.
    "list_tabs", Read, ListTabs {}

    /// Open a background tab and show its controls.
    "new_tab", Act, NewTab {
        /// The address to open. Without it the tab is blank.
        url: Option<String>,
        /// Bring the tab to the front.
        active: Option<bool>,
    }

    /// Close a tab. One you did not open needs force.
    "close_tab", Act, CloseTab {
        /// The tab to close.
        tab_id: i32,
        /// Close it although it is the user's.
        force: Option<bool>,
    }

    /// Bring a tab in front of the user.
    "activate_tab", Act, ActivateTab {
        /// The tab to show.
        tab_id: i32,
    }

    /// Open a URL in your current tab (or a new one) and show its controls.
    "navigate", Act, Navigate {
        /// An http or https address.
        url: String,
        /// List the page's controls in the reply. Default: true.
        snapshot: Option<bool>,
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Go back.
    ///
    /// Returns to the previous page in the tab's history.
    "back", Act, Back {
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Go forward.
    ///
    /// Goes to the next page in the tab's history.
    "forward", Act, Forward {
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Reload (refresh) the page and show its controls.
    "reload", Act, Reload {
        /// The tab. Default: your current one.
        tab_id: Option<i32>,
    }

    /// Name the tab that the user is looking at.
    "active_tab", Read, ActiveTab {}

    /// Close all the tabs that you opened.
    ///
    /// Tabs that hold unsent input, were handed back or have been looked at by the user stay open.
    "close_agent_tabs", Act, CloseAgentTabs {
        /// Close those too.
        force: Option<bool>,
    }
}
