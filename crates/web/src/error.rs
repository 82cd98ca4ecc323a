use js_sys::Reflect;
use wasm_bindgen::JsValue;

/// What a web API threw.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct WebError {
    /// Such as `NotFoundError`.
    pub name: String,
    pub message: String,
}

impl From<JsValue> for WebError {
    fn from(thrown: JsValue) -> Self {
        let field = |key: &str| Reflect::get(&thrown, &key.into()).ok().and_then(|value| value.as_string());
        Self {
            name: field("name").unwrap_or_default(),
            message: field("message").unwrap_or_else(|| format!("{thrown:?}")),
        }
    }
}
