//! PNG files of every colour type and depth.

use super::image::{DAMAGED, Image, Refusal, Result, check_size};
use png::{BitDepth, ColorType, Decoder, Encoder, Transformations};
use std::io::Cursor;

pub fn decode(bytes: &[u8]) -> Result<Image> {
    let damaged = |error| Refusal::new(DAMAGED, format!("this is no whole PNG file ({error})"), "save it again as PNG");
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::ALPHA | Transformations::STRIP_16);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
    let mut samples = vec![0; 4 * check_size(width, height)?];
    let mut reader = decoder.read_info().map_err(damaged)?;
    if let Some(frames @ 2..) = reader.info().animation_control.map(|animation| animation.num_frames) {
        let message = format!("it is an animated PNG of {frames} frames");
        return Err(Refusal::new(DAMAGED, message, "save its frames side by side in one still picture"));
    }
    let frame = reader.next_frame(&mut samples).map_err(damaged)?;
    let samples = &samples[..frame.buffer_size()];
    let pixels = match frame.color_type {
        ColorType::Rgba => samples.as_chunks().0.to_vec(),
        _ => samples.as_chunks().0.iter().map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect(),
    };
    Ok(Image { width: frame.width as i32, height: frame.height as i32, frame_height: frame.height as i32, pixels })
}

/// `software` stands in the file's first bytes.
pub fn encode(image: &Image, software: &str) -> std::result::Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, image.width as u32, image.height as u32);
    encoder.set_color(ColorType::Rgba);
    encoder.set_depth(BitDepth::Eight);
    encoder.set_compression(png::Compression::Fast);
    encoder.add_text_chunk("Software".into(), software.into())?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.pixels.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}
