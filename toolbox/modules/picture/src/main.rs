//! Images and barcodes. Each program reads a file or standard input, and writes to standard output.

mod barcode;

use command::{About, Done, Flags, Out, Program, Result, fail, read};
use image::{
    DynamicImage, GenericImageView, ImageDecoder, ImageFormat, ImageReader, Rgba, RgbaImage, codecs::jpeg::JpegEncoder,
    imageops,
};
use serde_json::json;
use std::io::Cursor;

const MOST_PIXELS: u64 = 100_000_000;

fn main() -> std::process::ExitCode {
    command::main(&[
        Program::new(
            "imageops",
            "info|resize|convert [FILE]",
            "w|width= h|height= exact crop= rotate= gray f|format= q|quality=",
            imageops,
        ),
        Program::new("oxipng", "[FILE]", "o|opt= strip= s a|alpha q|quiet stdout", oxipng),
        Program::new("jxl", "[FILE]", "f|format= q|quality=", jxl),
        Program::new("avif", "[FILE]", "Q|q|quality= s|speed=", avif),
        barcode::ZXING,
    ])
}

/// The image the right way up, and its format's name.
fn load(name: &str) -> Result<(DynamicImage, &'static str)> {
    jxl_oxide::integration::register_image_decoding_hook();
    let reader = ImageReader::new(Cursor::new(read(name)?)).with_guessed_format()?;
    let format = reader.format().map_or("jxl", |format| format.to_mime_type().trim_start_matches("image/"));
    let mut decoder = reader.into_decoder().about("it reads PNG, JPEG, GIF, WebP, BMP, ICO, TIFF and JPEG XL")?;
    check_size(decoder.dimensions())?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok((image, format.trim_start_matches("x-")))
}

fn check_size((width, height): (u32, u32)) -> Result<()> {
    if !(1..=MOST_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        fail!("an image must have 1 to {MOST_PIXELS} pixels, not {width} x {height}");
    }
    Ok(())
}

/// What is transparent would otherwise come out black.
fn on_white(image: &DynamicImage) -> DynamicImage {
    let mut sheet = RgbaImage::from_pixel(image.width(), image.height(), Rgba([255; 4]));
    imageops::overlay(&mut sheet, &image.to_rgba8(), 0, 0);
    sheet.into()
}

fn within(flags: &Flags, flag: &str, most: u8, usual: u8) -> Result<u8> {
    match flags.number(flag)?.unwrap_or(usual) {
        given if (1..=most).contains(&given) => Ok(given),
        _ => fail!("-{flag} takes 1 to {most}"),
    }
}

fn write(image: DynamicImage, format: &str, quality: u8, out: &mut Out) -> Done {
    let mut bytes = Cursor::new(Vec::new());
    match ImageFormat::from_extension(format).filter(ImageFormat::writing_enabled) {
        Some(ImageFormat::Jpeg) => {
            JpegEncoder::new_with_quality(&mut bytes, quality).encode_image(&on_white(&image).to_rgb8())?
        }
        Some(format @ (ImageFormat::Ico | ImageFormat::Gif)) => image.to_rgba8().write_to(&mut bytes, format)?,
        Some(format) => image.write_to(&mut bytes, format)?,
        None => fail!("unsupported format {format}. Give -f png, jpeg, gif, webp, bmp, ico or tiff, or use avif"),
    }
    out.put(bytes.get_ref());
    Ok(0)
}

fn imageops(flags: &Flags, out: &mut Out) -> Done {
    let (action, size) = (flags.operands.first().map_or("", String::as_str), (flags.number("w")?, flags.number("h")?));
    if !["info", "resize", "convert"].contains(&action) || (action == "resize" && size == (None, None)) {
        fail!("give info, convert, or resize with --width or --height");
    }
    let (mut image, format) = load(flags.file(1)?)?;
    if action == "info" {
        let has_alpha = image.color().has_alpha();
        out.line(
            json!({"format": format, "width": image.width(), "height": image.height(), "alpha": has_alpha}).to_string(),
        );
        return Ok(0);
    }
    if let Some(area) = flags.value("crop") {
        let fits = |start: u32, length: u32, whole: u32| length > 0 && start.saturating_add(length) <= whole;
        image = match area.split(',').map(str::parse).collect::<Result<Vec<u32>, _>>().as_deref() {
            Ok(&[x, y, width, height]) if fits(x, width, image.width()) && fits(y, height, image.height()) => {
                image.crop_imm(x, y, width, height)
            }
            _ => fail!("--crop takes X,Y,WIDTH,HEIGHT within the image's {} x {}", image.width(), image.height()),
        };
    }
    image = match flags.value("rotate") {
        None => image,
        Some("90") => image.rotate90(),
        Some("180") => image.rotate180(),
        Some("270") => image.rotate270(),
        Some(_) => fail!("--rotate takes 90, 180 or 270"),
    };
    let (width, height) = image.dimensions();
    let scales = [(size.0, width), (size.1, height)]
        .map(|(wanted, now): (Option<u32>, _)| Some(f64::from(wanted?) / f64::from(now)));
    if let Some(scale) = scales.into_iter().flatten().reduce(f64::min) {
        let fitted = |now: u32| (f64::from(now) * scale).round().max(scale.ceil().min(1.0)) as u32;
        let (width, height) =
            size.0.zip(size.1).filter(|_| flags.has("exact")).unwrap_or((fitted(width), fitted(height)));
        check_size((width, height))?;
        image = image.resize_exact(width, height, imageops::FilterType::CatmullRom);
    }
    if flags.has("gray") {
        image = image.grayscale();
    }
    write(image, flags.value("f").unwrap_or(format), within(flags, "q", 100, 85)?, out)
}

fn oxipng(flags: &Flags, out: &mut Out) -> Done {
    let level = if flags.value("o") == Some("max") { 6 } else { flags.number("o")?.unwrap_or(2) };
    let strip = match flags.value("strip").or(flags.has("s").then_some("safe")) {
        None => oxipng::StripChunks::None,
        Some("safe") => oxipng::StripChunks::Safe,
        Some("all") => oxipng::StripChunks::All,
        Some(_) => fail!("--strip takes safe or all"),
    };
    let options = oxipng::Options { strip, optimize_alpha: flags.has("a"), ..oxipng::Options::from_preset(level) };
    out.put(oxipng::optimize_from_memory(&read(flags.file(0)?)?, &options)?);
    Ok(0)
}

fn jxl(flags: &Flags, out: &mut Out) -> Done {
    let (image, "jxl") = load(flags.file(0)?)? else { fail!("the input is not JPEG XL. This program only decodes") };
    write(image, flags.value("f").unwrap_or("png"), within(flags, "q", 100, 85)?, out)
}

fn avif(flags: &Flags, out: &mut Out) -> Done {
    let encoder =
        ravif::Encoder::new().with_quality(within(flags, "Q", 100, 80)?.into()).with_speed(within(flags, "s", 10, 10)?);
    let image = load(flags.file(0)?)?.0.into_rgba8();
    let pixels: Vec<_> = image.pixels().map(|pixel| ravif::RGBA8::from(pixel.0)).collect();
    out.put(encoder.encode_rgba(ravif::Img::new(&pixels, image.width() as usize, image.height() as usize))?.avif_file);
    Ok(0)
}
