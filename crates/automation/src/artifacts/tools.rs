//! The tools for artifacts.

use super::content::{self, Content};
use crate::{
    Registry, Shop,
    words::{self, bad, quoted},
};
use serde_json::{Value, json};
use tabwire_engine::Context;
use tabwire_protocol::{
    Image, Outcome, Reply, ToolError,
    automation::{Asset, AssetChanged, AssetKind, AssetVersion},
    link::Errand,
    tools::{
        AppendAsset, CreateAsset, DeleteAsset, ExportAssetToFolder, GetAsset, ListAssets, PatchAsset, UpdateAsset,
    },
};

type Edit<'a> = &'a dyn Fn(AssetKind, &Content) -> Result<String, ToolError>;

pub(crate) fn add_tools(registry: &mut Registry) {
    registry.add(create);
    registry.add(update);
    registry.add(patch);
    registry.add(append);
    registry.add(delete);
    registry.add(get);
    registry.add(list);
    registry.add(export);
}

fn described(asset: &Asset, version: &AssetVersion) -> (String, Value) {
    let (Asset { id, name, kind, .. }, AssetVersion { number, bytes, .. }) = (asset, version);
    (
        format!("asset {id} {} {}, version {number}, {bytes} bytes", quoted(name), kind.as_str()),
        json!({"id": id, "name": name, "type": kind, "version": number, "bytes": bytes}),
    )
}

fn saved(asset: Asset) -> Reply {
    let (line, data) = described(&asset, &asset.latest());
    Reply::new(line, data)
}

async fn create(shop: Shop, context: Context, args: CreateAsset) -> Outcome {
    let name = words::name(&args.name)?;
    let mut shelf = shop.assets.open(&shop.engine).await?;
    let (kind, content) = match (args.content, args.from) {
        (Some(written), None) => {
            let kind = args.r#type.unwrap_or_else(|| content::guess_kind(&name, &written));
            (kind, Content::new(kind, written)?)
        }
        (None, Some(from)) => {
            let original = shelf.find(&from)?;
            if args.r#type.is_some_and(|kind| kind != original.kind) {
                return Err(bad("A copy keeps its type. Leave out `type`"));
            }
            (original.kind, shop.read_asset(&original, None).await?.1)
        }
        _ => return Err(bad("Give either `content` or `from`")),
    };
    let asset = Asset { id: shop.new_id("a"), name, kind, versions: Vec::new() };
    shop.add_version(&mut shelf, asset, content, &context.agent).await.map(saved)
}

async fn update(shop: Shop, context: Context, args: UpdateAsset) -> Outcome {
    let mut shelf = shop.assets.open(&shop.engine).await?;
    let mut asset = shelf.find(&args.id)?;
    asset.name = words::name(args.name.as_deref().unwrap_or(&asset.name))?;
    let content = match (args.content, args.restore) {
        (Some(written), None) => Content::new(asset.kind, written)?,
        (None, Some(number)) => shop.read_asset(&asset, Some(number)).await?.1,
        (None, None) if args.name.is_some() => {
            shelf.put(asset.clone()).await?;
            shop.engine.announce(&AssetChanged(asset.id.clone()));
            return Ok(saved(asset));
        }
        _ => return Err(bad("Give `content` or `restore`, or a new `name`")),
    };
    shop.add_version(&mut shelf, asset, content, &context.agent).await.map(saved)
}

async fn edit(shop: &Shop, context: &Context, id: &str, change: Edit<'_>) -> Outcome {
    let mut shelf = shop.assets.open(&shop.engine).await?;
    let asset = shelf.find(id)?;
    let content = Content::new(asset.kind, change(asset.kind, &shop.read_asset(&asset, None).await?.1)?)?;
    shop.add_version(&mut shelf, asset, content, &context.agent).await.map(saved)
}

async fn patch(shop: Shop, context: Context, args: PatchAsset) -> Outcome {
    edit(&shop, &context, &args.id, &|_, content| content.patched(&args.find, &args.replace, args.all == Some(true)))
        .await
}

async fn append(shop: Shop, context: Context, args: AppendAsset) -> Outcome {
    let longer = |kind, content: &Content| match (kind, content.text()) {
        (AssetKind::Html | AssetKind::Text, Some(text)) => Ok(format!("{text}{}", args.content)),
        _ => Err(bad("Only HTML and text can be added to. Call patch_asset or update_asset")),
    };
    edit(&shop, &context, &args.id, &longer).await
}

async fn delete(shop: Shop, _: Context, args: DeleteAsset) -> Outcome {
    let asset = shop.delete_asset(&args.id).await?;
    Ok(Reply::new(format!("deleted {} {}", asset.id, quoted(&asset.name)), json!({"deleted": asset.id})))
}

async fn get(shop: Shop, context: Context, args: GetAsset) -> Outcome {
    let shelf = shop.assets.open(&shop.engine).await?;
    let asset = shelf.find(&args.id)?;
    let (version, content) = shop.read_asset(&asset, args.version).await?;
    let (line, mut data) = described(&asset, &version);
    data["versions"] = asset.versions.iter().map(|version| version.number).collect();
    let Some(text) = content.text() else {
        let image = Image { data_base64: content.base64(), mime: content.mime };
        return Ok(Reply { image: Some(image), ..Reply::new(line, data) });
    };
    if context.structured {
        data["content"] = text.into();
    }
    Ok(Reply::new(format!("{line}\n{}", words::page(text, args.offset)?), data))
}

async fn list(shop: Shop, _: Context, args: ListAssets) -> Outcome {
    let query = args.query.unwrap_or_default().to_lowercase();
    let assets = shop.newest_assets().await?.into_iter().filter(|asset| asset.name.to_lowercase().contains(&query));
    let (lines, assets): (Vec<_>, Vec<_>) = assets.map(|asset| described(&asset, &asset.latest())).unzip();
    Ok(Reply::new(words::lines_or(lines, "no artifacts"), json!({"assets": assets})))
}

async fn export(shop: Shop, context: Context, args: ExportAssetToFolder) -> Outcome {
    let asset = shop.assets.find(&shop.engine, &args.id).await?;
    let (_, content) = shop.read_asset(&asset, args.version).await?;
    let name = content::file_name(&asset.name, &content.mime);
    let path = match args.folder {
        Some(folder) => {
            let path = format!("{}/{}", folder.trim_end_matches('/'), args.path.unwrap_or(name));
            tabwire_folders::write_bytes(&context, "export_asset_to_folder", &path, &content.bytes).await?;
            path.into()
        }
        None => context.errand(Errand::WriteFile { path: args.path, name, data_base64: content.base64() }).await?,
    };
    Ok(Reply::new(format!("exported {} to {path}", asset.id), json!({"id": asset.id, "path": path})))
}
