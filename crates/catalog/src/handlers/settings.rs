//! Privacy, fonts and power.

use crate::{
    call::{Call, items},
    errors::{Answer, Refusal, bad},
    template::camel,
};
use serde_json::{Value, json};
use tabwire_protocol::{Kind, tools};

const SIZES: [(&str, &str); 3] =
    [("default", "DefaultFontSize"), ("fixed", "DefaultFixedFontSize"), ("minimum", "MinimumFontSize")];

/// The words that a tool's argument may be.
fn choices(tool: &str, argument: &str) -> impl Iterator<Item = &'static str> + use<> {
    let param = tools::find(tool).and_then(|spec| spec.params.iter().find(|param| param.name == argument));
    let words = if let Some(Kind::Choice(words)) = param.map(|param| param.kind) { words } else { &[] };
    words.iter().copied()
}

fn privacy(name: &str, method: &str) -> String {
    let area = match name {
        "network_prediction_enabled" | "web_rtc_ip_handling_policy" => "network",
        "do_not_track_enabled" | "hyperlink_auditing_enabled" | "referrers_enabled" | "third_party_cookies_allowed" => {
            "websites"
        }
        _ => "services",
    };
    format!("privacy.{area}.{}.{method}", camel(name))
}

fn font_resets() -> impl Iterator<Item = (String, Value)> {
    let sizes = SIZES.iter().map(|(_, size)| (format!("fontSettings.clear{size}"), json!([{}])));
    let family = |family| ("fontSettings.clearFont".to_owned(), json!([{"genericFamily": family}]));
    sizes.chain(choices("set_default_font", "generic_family").map(family))
}

/// The calls that give the user back their own fonts, privacy and content settings.
pub fn resets() -> impl Iterator<Item = (String, Value)> {
    let content =
        choices("clear_content_settings", "content_type").map(|kind| format!("contentSettings.{}.clear", camel(kind)));
    let paths = choices("set_privacy_setting", "name").map(|name| privacy(name, "clear")).chain(content);
    paths.map(|path| (path, json!([{}]))).chain(font_resets())
}

/// Chrome accepts a setting that a policy or another extension then overrides.
pub fn ours(setting: Value) -> Answer {
    if setting["level_of_control"] == "controlled_by_this_extension" {
        return Ok(setting);
    }
    Err(Refusal::DidNotTake("a policy or another extension controls that setting".into()).into())
}

pub async fn run(call: &mut Call) -> Answer {
    match call.name() {
        "get_privacy_setting" => {
            let mut settings = Vec::new();
            for name in choices(call.name(), "name").filter(|name| !call.has("name") || call.args["name"] == *name) {
                settings.push(privacy_setting(call, name).await?);
            }
            return Ok(settings.into());
        }
        "set_privacy_setting" => {
            let name = call.text("name");
            if !call.has("value") {
                call.change(&privacy(&name, "clear"), json!([{}])).await?;
                return privacy_setting(call, &name).await;
            }
            let value = call.text("value").parse::<bool>().map_or_else(|_| call.args["value"].clone(), Value::from);
            call.change(&privacy(&name, "set"), json!([{"value": value}])).await?;
            return ours(privacy_setting(call, &name).await?);
        }
        "get_font_settings" => {}
        "set_font_size" => {
            call.bound("pixel_size", 6.0..=72.0)?;
            let (_, size) = SIZES.into_iter().find(|(kind, _)| call.args["kind"] == *kind).unwrap_or(SIZES[0]);
            call.change(&format!("fontSettings.set{size}"), json!([{"pixelSize": call.args["pixel_size"]}])).await?;
            ours(call.read(&format!("fontSettings.get{size}"), json!([{}])).await?)?;
        }
        "set_default_font" => {
            let installed = items(call.read("fontSettings.getFontList", json!([])).await?);
            let installed: Vec<_> = installed.filter_map(|font| font["font_id"].as_str().map(String::from)).collect();
            let wanted = call.text("font_id");
            let names: Vec<_> = installed.iter().map(String::as_str).collect();
            let missing =
                || bad("font_id", format!("is not installed. There are {}", tabwire_page::lines::folded(&names, 60)));
            call.args["font_id"] =
                (*names.iter().find(|name| name.eq_ignore_ascii_case(&wanted)).ok_or_else(missing)?).into();
            call.forward().await?;
        }
        "clear_font_settings" => {
            for (path, args) in font_resets() {
                call.change(&path, args).await?;
            }
        }
        _ => return call.forward().await,
    }
    fonts(call).await
}

async fn privacy_setting(call: &Call, name: &str) -> Answer {
    let mut setting = call.read(&privacy(name, "get"), json!([{}])).await?;
    setting["name"] = name.into();
    Ok(setting)
}

async fn fonts(call: &Call) -> Answer {
    let mut fonts = json!({});
    for (kind, size) in SIZES {
        fonts[format!("{kind}_size")] =
            call.read(&format!("fontSettings.get{size}"), json!([{}])).await?["pixel_size"].take();
    }
    for family in choices("set_default_font", "generic_family") {
        fonts[family] = call.read("fontSettings.getFont", json!([{"genericFamily": family}])).await?["font_id"].take();
    }
    Ok(fonts)
}
