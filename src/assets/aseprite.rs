//! Aseprite's own files, whose visible layers are painted within our limits.

mod chunks;

use super::image::{DAMAGED, Image, MAX_PIXELS, Rect, Refusal, Result, Rgba, TOO_LARGE, UNSHOWABLE, check_size};
use super::sheet::{self, Sheet, SheetFrame, Slice, SliceKey, Tag};
use aseprite_loader::binary::blend_mode::BlendMode;
use aseprite_loader::binary::chunks::cel::{CelChunk, CelContent};
use aseprite_loader::binary::chunks::layer::LayerChunk;
use aseprite_loader::binary::chunks::slice::SliceChunk;
use aseprite_loader::binary::chunks::tags::{self, AnimationDirection};
use aseprite_loader::binary::chunks::tileset::TilesetChunk;
use aseprite_loader::binary::color_depth::ColorDepth;
use chunks::{File, Frame, PALETTE_COLORS};
use flate2::read::ZlibDecoder;
use rustc_hash::FxHashMap;
use std::io::Read;

const VISIBLE: u16 = 1;
const BACKGROUND: u16 = 8;
const REFERENCE: u16 = 64;
/// The header's flags: whether the opacity of layers counts, and that of groups.
const LAYER_OPACITY: u32 = 1;
const GROUP_OPACITY: u32 = 2;
/// The most pixels in all the cels that are painted.
const MAX_WORK: u64 = 4 * MAX_PIXELS;

pub fn decode(bytes: &[u8]) -> Result<(Image, Sheet)> {
    let file = chunks::parse(bytes).ok_or_else(damaged)?;
    let (width, height) = (file.header.width, file.header.height);
    sheet::check_count(file.frames.len())?;
    let mut image = Image::filled(width.into(), u32::from(height) * u32::from(file.header.frames), [0; 4])?;
    image.frame_height = height.into();
    let (mut painter, mut sheet) = (Painter::new(&file), Sheet::default());
    for (frame, area) in file.frames.iter().zip(image.frames()) {
        sheet.tags.extend(frame.tags.iter().map(tag));
        sheet.slices.extend(frame.slices.iter().map(slice));
        painter.learn(frame);
        let mut cels: Vec<_> = frame.cels.iter().collect();
        cels.sort_by_key(|cel| (i32::from(cel.layer_index) + i32::from(cel.z_index), cel.z_index));
        cels.into_iter().try_for_each(|cel| painter.paint(cel, &mut image, area))?;
        sheet.frames.push(SheetFrame::whole(area, sheet::duration(frame.duration)));
    }
    Ok((image, sheet))
}

fn damaged() -> Refusal {
    Refusal::new(DAMAGED, "this is no whole Aseprite file", "save it again from Aseprite")
}

fn tag(tag: &tags::Tag) -> Tag {
    use AnimationDirection::{PingPong, PingPongReverse, Reverse};
    Tag {
        name: tag.name.into(),
        from: usize::from(*tag.frames.start()),
        to: usize::from(*tag.frames.end()),
        reverse: matches!(tag.animation_direction, Reverse | PingPongReverse),
        ping_pong: matches!(tag.animation_direction, PingPong | PingPongReverse),
        repeat: tag.animation_repeat.into(),
    }
}

fn slice(slice: &SliceChunk) -> Slice {
    let near = |value: i64| value.clamp(i16::MIN.into(), i16::MAX.into()) as i32;
    let keys = slice.slice_keys.iter().map(|key| {
        let [x, y, width, height] = [key.x.into(), key.y.into(), key.width.into(), key.height.into()].map(near);
        let pivot = key.pivot.map(|pivot| (near(pivot.x.into()), near(pivot.y.into())));
        SliceKey { frame: key.frame_number as usize, bounds: Rect { x, y, width, height }, pivot }
    });
    Slice { name: slice.name.into(), keys: keys.collect() }
}

/// A layer, with what it inherits from its groups.
struct Layer<'a> {
    chunk: &'a LayerChunk<'a>,
    visible: bool,
    opacity: u8,
    blended: bool,
}

struct Painter<'a> {
    file: &'a File<'a>,
    layers: Vec<Layer<'a>>,
    /// The groups around the latest layer, and that layer.
    nesting: Vec<usize>,
    /// By frame and layer, for the cels that link to others.
    cels: FxHashMap<(usize, u16), &'a CelChunk<'a>>,
    tilesets: FxHashMap<u32, &'a TilesetChunk<'a>>,
    palette: [Rgba; PALETTE_COLORS],
    has_new_palette: bool,
    work: u64,
}

impl<'a> Painter<'a> {
    fn new(file: &'a File) -> Self {
        let frames = file.frames.iter().enumerate();
        let cels =
            frames.flat_map(|(number, frame)| frame.cels.iter().map(move |cel| ((number, cel.layer_index), cel)));
        let (layers, nesting, tilesets) = Default::default();
        Self {
            file,
            layers,
            nesting,
            cels: cels.collect(),
            tilesets,
            palette: [[0; 4]; PALETTE_COLORS],
            has_new_palette: false,
            work: 0,
        }
    }

    fn learn(&mut self, frame: &'a Frame) {
        frame.layers.iter().for_each(|layer| self.add_layer(layer));
        self.tilesets.extend(frame.tilesets.iter().map(|set| (set.id, set)));
        self.has_new_palette |= !frame.colors.is_empty();
        for &(index, color) in if self.has_new_palette { &frame.colors } else { &frame.old_colors } {
            self.palette[index] = color;
        }
    }

    fn add_layer(&mut self, chunk: &'a LayerChunk) {
        self.nesting.truncate(chunk.child_level.into());
        let counts = |flag| self.file.header.flags & flag != 0;
        let mut layer = Layer {
            chunk,
            visible: chunk.flags.bits() & (VISIBLE | REFERENCE) == VISIBLE,
            opacity: if counts(LAYER_OPACITY) { chunk.opacity } else { 255 },
            blended: !matches!(chunk.blend_mode, BlendMode::Normal),
        };
        if let Some(group) = self.nesting.last().map(|index| &self.layers[*index]) {
            layer.visible &= group.visible;
            if counts(GROUP_OPACITY) {
                (layer.opacity, layer.blended) = (scale(layer.opacity, group.opacity), layer.blended || group.blended);
            }
        }
        self.nesting.push(self.layers.len());
        self.layers.push(layer);
    }

    fn paint(&mut self, cel: &'a CelChunk, image: &mut Image, frame: Rect) -> Result<()> {
        let &Layer { chunk, visible, opacity, blended } =
            self.layers.get(usize::from(cel.layer_index)).ok_or_else(damaged)?;
        if !visible {
            return Ok(());
        }
        if blended {
            let message = format!("the layer {:?} has a blend mode", chunk.name);
            return Err(Refusal::new(UNSHOWABLE, message, "set its mode to Normal, merge it down or hide it"));
        }
        let cel = match cel.content {
            CelContent::LinkedCel { frame_position } => {
                self.cels.get(&(frame_position.into(), cel.layer_index)).copied().ok_or_else(damaged)?
            }
            _ => cel,
        };
        let (source, opacity) = (self.cel_image(cel, chunk)?, scale(opacity, cel.opacity));
        for ((x, y), pixel) in source.area().points().zip(source.pixels) {
            let (x, y) = (x + i32::from(cel.x), y + i32::from(cel.y));
            if let Some(index) = image.index((x, frame.y + y)).filter(|_| (0..frame.height).contains(&y)) {
                image.pixels[index] = over(pixel, opacity, image.pixels[index]);
            }
        }
        Ok(())
    }

    fn cel_image(&mut self, cel: &CelChunk, layer: &LayerChunk) -> Result<Image> {
        match cel.content {
            CelContent::Image(ref image) if image.compressed => {
                self.read(ZlibDecoder::new(image.data), image.width.into(), image.height.into(), layer)
            }
            CelContent::Image(ref image) => self.read(image.data, image.width.into(), image.height.into(), layer),
            CelContent::CompressedTilemap { width, height, bits_per_tile: 32, bitmask_tile_id, data, .. } => {
                self.tilemap(ZlibDecoder::new(data), (width.into(), height.into()), bitmask_tile_id, layer)
            }
            _ => Err(damaged()),
        }
    }

    fn tilemap(
        &mut self,
        mut data: impl Read,
        (columns, rows): (u32, u32),
        mask: u32,
        layer: &LayerChunk,
    ) -> Result<Image> {
        let set = *layer.tileset_index.and_then(|index| self.tilesets.get(&index)).ok_or_else(damaged)?;
        let (width, height) = (u32::from(set.width), u32::from(set.height));
        let elsewhere = || {
            let message = format!("the tiles of the layer {:?} are in another file", layer.name);
            Refusal::new(DAMAGED, message, "convert the layer to an ordinary one")
        };
        let tiles = ZlibDecoder::new(set.tiles.as_ref().ok_or_else(elsewhere)?.data);
        let tiles = self.read(tiles, width, height.saturating_mul(set.number_of_tiles), layer)?;
        let mut image = self.blank(columns * width, rows * height)?;
        let mut codes = vec![[0; 4]; (columns * rows) as usize];
        data.read_exact(codes.as_flattened_mut()).map_err(|_| damaged())?;
        for (cell, code) in
            image.area().cells(width as i32, height as i32).zip(codes.into_iter().map(u32::from_le_bytes))
        {
            let top = (code & mask).min(set.number_of_tiles) as i32 * cell.height;
            let [flip_x, flip_y, diagonal] = [31, 30, 29].map(|bit| (code & !mask) >> bit & 1 == 1);
            for (x, y) in cell.points() {
                let across = if flip_x { cell.x + cell.width - 1 - x } else { x - cell.x };
                let down = if flip_y { cell.y + cell.height - 1 - y } else { y - cell.y };
                let source = if diagonal { (down, top + across) } else { (across, top + down) };
                image.pixels[(y * image.width + x) as usize] = tiles.get(source).unwrap_or_default();
            }
        }
        Ok(image)
    }

    fn blank(&mut self, width: u32, height: u32) -> Result<Image> {
        self.work += check_size(width, height)? as u64;
        if self.work > MAX_WORK {
            let message = format!("its layers hold more than {MAX_WORK} pixels");
            return Err(Refusal::new(TOO_LARGE, message, "merge its layers, or split it into several files"));
        }
        Image::filled(width, height, [0; 4])
    }

    fn read(&mut self, mut data: impl Read, width: u32, height: u32, layer: &LayerChunk) -> Result<Image> {
        let (header, mut image) = (&self.file.header, self.blank(width, height)?);
        let size = header.color_depth.pixel_size().ok_or_else(damaged)?;
        let mut bytes = vec![0; size * image.pixels.len()];
        data.read_exact(&mut bytes).map_err(|_| damaged())?;
        let clear = (layer.flags.bits() & BACKGROUND == 0).then_some(header.transparent_index);
        for (pixel, bytes) in image.pixels.iter_mut().zip(bytes.chunks(size)) {
            *pixel = match header.color_depth {
                ColorDepth::Indexed if clear == Some(bytes[0]) => [0; 4],
                ColorDepth::Indexed => self.palette[usize::from(bytes[0])],
                ColorDepth::Grayscale => [bytes[0], bytes[0], bytes[0], bytes[1]],
                _ => [bytes[0], bytes[1], bytes[2], bytes[3]],
            };
        }
        Ok(image)
    }
}

fn scale(value: u8, share: u8) -> u8 {
    ((u32::from(value) * u32::from(share) + 127) / 255) as u8
}

fn over(front: Rgba, opacity: u8, back: Rgba) -> Rgba {
    let cover = scale(front[3], opacity);
    if cover == 0 {
        return back;
    }
    let alpha = cover + scale(back[3], 255 - cover);
    let mix = |at: usize| {
        let (front, back) = (i32::from(front[at]), i32::from(back[at]));
        (back + (front - back) * i32::from(cover) / i32::from(alpha)) as u8
    };
    [mix(0), mix(1), mix(2), alpha]
}
