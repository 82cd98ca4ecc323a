//! `zxing`: reads and writes barcodes.

use crate::{check_size, load, on_white, write};
use command::{Done, Flags, Out, Program, fail, read};
use image::{GrayImage, Luma};
use rxing::{BarcodeFormat, EncodeHints, MultiFormatWriter, Writer, helpers};
use serde_json::{Value, json};

pub const ZXING: Program = Program::new("zxing", "read [FILE], or write [TEXT]", "f|format= s|scale=", run);

const FORMATS: [(&str, BarcodeFormat); 13] = [
    ("qrcode", BarcodeFormat::QR_CODE),
    ("datamatrix", BarcodeFormat::DATA_MATRIX),
    ("aztec", BarcodeFormat::AZTEC),
    ("pdf417", BarcodeFormat::PDF_417),
    ("code128", BarcodeFormat::CODE_128),
    ("code39", BarcodeFormat::CODE_39),
    ("code93", BarcodeFormat::CODE_93),
    ("codabar", BarcodeFormat::CODABAR),
    ("ean8", BarcodeFormat::EAN_8),
    ("ean13", BarcodeFormat::EAN_13),
    ("upca", BarcodeFormat::UPC_A),
    ("upce", BarcodeFormat::UPC_E),
    ("itf", BarcodeFormat::ITF),
];
/// In modules, on each side.
const MARGIN: u32 = 10;

fn run(flags: &Flags, out: &mut Out) -> Done {
    match flags.operands.first().map(String::as_str) {
        Some("read") => find(flags, out),
        Some("write") => draw(flags, out),
        _ => fail!("give {}", ZXING.usage),
    }
}

fn find(flags: &Flags, out: &mut Out) -> Done {
    let image = on_white(&load(flags.file(1)?)?.0).into_luma8();
    let (width, height) = image.dimensions();
    let found = helpers::detect_multiple_in_luma(image.into_raw(), width, height).unwrap_or_default();
    if found.is_empty() {
        fail!("no barcode was found. Crop or enlarge the image");
    }
    let name = |format| {
        FORMATS.iter().find(|(_, known)| *known == format).map_or(format.to_string(), |(name, _)| name.to_string())
    };
    let codes: Value =
        found.iter().map(|code| json!({"format": name(*code.getBarcodeFormat()), "text": code.getText()})).collect();
    out.line(codes.to_string());
    Ok(0)
}

fn draw(flags: &Flags, out: &mut Out) -> Done {
    let wanted = flags.value("f").unwrap_or("qr").to_lowercase().replace(['_', '-'], "");
    let Some((_, format)) = FORMATS.iter().find(|(name, _)| *name == if wanted == "qr" { "qrcode" } else { &wanted })
    else {
        fail!("unsupported format {wanted}. It writes {}", FORMATS.map(|(name, _)| name).join(", "))
    };
    let text = match flags.file(1)? {
        "-" => String::from_utf8(read("-")?)?,
        text => text.into(),
    };
    let hints = EncodeHints {
        CharacterSet: (!text.is_ascii()).then(|| "UTF-8".into()),
        Margin: Some("0".into()),
        ..EncodeHints::default()
    };
    let code = MultiFormatWriter.encode_with_hints(&text, format, 0, 0, &hints)?;
    // A barcode of bars is one module high.
    let (scale, stretch) =
        (u32::from(flags.number::<u8>("s")?.unwrap_or(4)), if code.getHeight() == 1 { 40 } else { 1 });
    let [width, height] = [code.getWidth(), code.getHeight() * stretch].map(|modules| (modules + 2 * MARGIN) * scale);
    check_size((width, height))?;
    let image = GrayImage::from_fn(width, height, |x, y| {
        let [x, y] = [x, y].map(|at: u32| (at / scale).wrapping_sub(MARGIN));
        Luma([if x < code.getWidth() && y / stretch < code.getHeight() && code.get(x, y / stretch) { 0 } else { 255 }])
    });
    write(image.into(), "png", 100, out)
}
