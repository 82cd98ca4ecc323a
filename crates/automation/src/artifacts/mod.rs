//! Artifacts and their versions. `ID.json` lists the versions, and `ID/NUMBER` holds each.

mod content;
mod tools;

pub(crate) use tools::add_tools;

use crate::{
    Shop,
    shelf::{Item, Open},
    words::bad,
};
use content::Content;
use tabwire_engine::stored::StoreError;
use tabwire_protocol::{
    ToolError,
    audit::USER,
    automation::{Asset, AssetChanged, AssetKind, AssetVersion, ShownAsset},
    register::{self, Kept},
};

const KEPT_VERSIONS: usize = 30;

impl Item for Asset {
    const KEPT: Kept = register::ARTIFACTS;
    const NOUN: &'static str = "artifact";
    const LISTED_BY: &'static str = "list_assets";
    const MOST: usize = 1000;

    fn id(&self) -> &str {
        &self.id
    }

    fn name(&self) -> &str {
        &self.name
    }
}

fn folder(asset: &Asset) -> String {
    format!("{}/{}", Asset::KEPT.name, asset.id)
}

impl Shop {
    async fn read_asset(&self, asset: &Asset, number: Option<u32>) -> Result<(AssetVersion, Content), ToolError> {
        let (first, latest) = (asset.versions.first().map_or(0, |first| first.number), asset.latest().number);
        let number = number.unwrap_or(latest);
        let version = asset.versions.iter().find(|version| version.number == number).cloned();
        let version = version.ok_or_else(|| bad(format!("It has versions {first} to {latest}, and no {number}")))?;
        let bytes = self.engine.platform.files.read(&format!("{}/{number}", folder(asset))).await?;
        let bytes =
            bytes.ok_or_else(|| bad(format!("The file of version {number} is missing. Use another version")))?;
        let mime = version.mime.clone();
        Ok((version, Content { bytes, mime }))
    }

    /// The content is written first, so a version that is listed is whole.
    async fn add_version(
        &self,
        shelf: &mut Open<'_, Asset>,
        mut asset: Asset,
        content: Content,
        agent: &str,
    ) -> Result<Asset, ToolError> {
        shelf.check_room(&asset.id)?;
        let (files, number) = (&self.engine.platform.files, asset.latest().number + 1);
        let path = format!("{}/{number}", folder(&asset));
        let (at_ms, bytes) = (self.engine.now(), content.bytes.len());
        asset.versions.push(AssetVersion { number, at_ms, agent: agent.into(), bytes, mime: content.mime });
        let oldest = (asset.versions.len() > KEPT_VERSIONS).then(|| asset.versions.remove(0));
        let saving = async {
            files.write(&path, &content.bytes).await.map_err(StoreError::failed(Asset::KEPT.name))?;
            shelf.put(asset.clone()).await
        };
        if let Err(error) = saving.await {
            // No list names it, so nothing else would ever free its room.
            let _ = files.remove(&path).await;
            return Err(error);
        }
        self.engine.announce(&AssetChanged(asset.id.clone()));
        if let Some(oldest) = oldest {
            // The new version is saved whether or not this works.
            let _ = files.remove(&format!("{}/{}", folder(&asset), oldest.number)).await;
        }
        Ok(asset)
    }

    pub(crate) async fn newest_assets(&self) -> Result<Vec<Asset>, ToolError> {
        let mut assets = self.assets.all(&self.engine).await?;
        assets.sort_by(|a, b| b.latest().at_ms.total_cmp(&a.latest().at_ms));
        Ok(assets)
    }

    pub(crate) async fn show_asset(&self, id: &str, number: Option<u32>) -> Result<Option<ShownAsset>, ToolError> {
        let shelf = self.assets.open(&self.engine).await?;
        let Some(asset) = shelf.with_id(id).cloned() else { return Ok(None) };
        let (version, content) = self.read_asset(&asset, number).await?;
        let content =
            content.text().filter(|_| asset.kind != AssetKind::Image).map_or_else(|| content.base64(), Into::into);
        Ok(Some(ShownAsset { file_name: content::file_name(&asset.name, &version.mime), asset, version, content }))
    }

    pub(crate) async fn restore_asset(&self, id: &str, number: u32) -> Result<(), ToolError> {
        let mut shelf = self.assets.open(&self.engine).await?;
        let asset = shelf.find(id)?;
        let (_, content) = self.read_asset(&asset, Some(number)).await?;
        self.add_version(&mut shelf, asset, content, USER).await.map(drop)
    }

    pub(crate) async fn delete_asset(&self, id: &str) -> Result<Asset, ToolError> {
        let mut shelf = self.assets.open(&self.engine).await?;
        let asset = shelf.find(id)?;
        shelf.remove(&asset.id).await?;
        self.engine.announce(&AssetChanged(asset.id.clone()));
        self.engine.platform.files.remove(&folder(&asset)).await?;
        Ok(asset)
    }
}
