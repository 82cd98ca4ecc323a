use tabwire_matching::{Candidate, Document, fold, rank, search, stems};
use wasm_bindgen_test::wasm_bindgen_test;

/// Each is `role:name` or `role:name:context`.
const PAGE: [&str; 26] = [
    "searchbox:Search",
    "button:Search",
    "combobox:Sort by",
    "button:Save as draft",
    "button:Don't save",
    "button:Save",
    "link:Ada Lovelace:Ada Lovelace",
    "button:Edit:Ada Lovelace",
    "button:Remove:Alan Turing",
    "button:Remove:Ada Lovelace",
    "link:Sign up",
    "link:Sign in",
    "link:Sign out",
    "link:Privacy policy",
    "textbox:Email",
    "link:Email preferences",
    "link:Notifications",
    "button:加入购物车",
    "button:立即购买",
    "link:設定を保存",
    "button:Удалить файл",
    "clickable:Open",
    "link:Page 2",
    "link:Page 12",
    "button:",
    "link:Click here",
];

fn candidate(description: &str) -> Candidate<'_> {
    let mut parts = description.split(':');
    let [role, name, context] = std::array::from_fn(|_| parts.next().unwrap_or_default());
    Candidate { role, name, context, ..Candidate::default() }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_control_that_the_goal_names_comes_first() {
    for (goal, first) in [
        ("click Save", "button:Save"),
        ("save as draft", "button:Save as draft"),
        ("click the blue Save button at the bottom", "button:Save"),
        ("delete Ada's row", "button:Remove:Ada Lovelace"),
        ("edit Ada", "button:Edit:Ada Lovelace"),
        ("log in", "link:Sign in"),
        ("log out", "link:Sign out"),
        ("press the search button", "button:Search"),
        ("read the privacy policy", "link:Privacy policy"),
        ("type my address in the email field", "textbox:Email"),
        ("notifcations", "link:Notifications"),
        ("把商品加入购物车", "button:加入购物车"),
        ("保存する", "link:設定を保存"),
        ("удалите файлы", "button:Удалить файл"),
        ("click Open", "clickable:Open"),
        ("go to page 2", "link:Page 2"),
    ] {
        // Even when it is out of view and used, and all the others are fresh and in view.
        let page = PAGE.map(|it| Candidate { in_view: it != first, used: it == first, ..candidate(it) });
        assert_eq!(PAGE[rank(goal, &page)[0]], first, "{goal}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_task_finds_controls_that_share_no_word_with_it() {
    let order = rank("Get the cheapest wireless headphones", &PAGE.map(candidate));
    let top: Vec<&str> = order[..5].iter().map(|&index| PAGE[index]).collect();
    assert!(top.contains(&"searchbox:Search") && top.contains(&"combobox:Sort by"), "{top:?}");
}

#[wasm_bindgen_test(unsupported = test)]
fn state_settles_a_tie() {
    let plain = candidate("textbox:Guest");
    for better in [Candidate { empty: true, ..plain }, Candidate { in_view: true, ..plain }] {
        assert_eq!(rank("guest", &[plain, better]), [1, 0]);
    }
    assert_eq!(rank("guest", &[Candidate { used: true, ..plain }, plain]), [1, 0]);
}

#[wasm_bindgen_test(unsupported = test)]
fn repeats_do_not_crowd_out_the_rest() {
    let mut page = vec![candidate("button:Add to cart"); 50];
    page.push(candidate("searchbox:Search"));
    assert!(rank("add the cheapest wireless headphones to my cart", &page)[..15].contains(&50));
}

#[wasm_bindgen_test(unsupported = test)]
fn any_goal_orders_every_candidate() {
    let long: String = (0..500).map(|n| format!("word{n} ")).collect();
    for goal in ["", "?!", "é́ 00 ａ", &long] {
        let mut order = rank(goal, &PAGE.map(candidate));
        order.sort_unstable();
        assert!(order.into_iter().eq(0..PAGE.len()));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn search_gives_only_matches_with_titles_first() {
    let documents = [
        ("list_tabs", "Lists the open tabs, without their cookies"),
        ("list_cookies", "Lists what a site has stored"),
        ("remove_bookmark", "Takes one off the bar"),
        ("退货政策", "七天内可以退款"),
    ]
    .map(|(title, body)| Document { title, body });
    assert_eq!(search("the cookie", &documents), [1, 0]);
    assert_eq!(search("delete bookmarks", &documents), [2]);
    assert_eq!(search("怎么退款", &documents), [3]);
    assert!(search("the weather", &documents).is_empty());
    assert!(search("", &documents).is_empty());
}

#[wasm_bindgen_test(unsupported = test)]
fn words_compare_across_case_accents_and_endings() {
    assert_eq!(fold("  É-Mail: Straße* ＡＢＣ "), "e mail strasse abc");
    assert_eq!(stems("Saving cities, shipped addresses"), stems("save city ship address"));
    assert_eq!(stems("加入购物车 ok"), ["加入", "入购", "购物", "物车", "ok"]);
}
