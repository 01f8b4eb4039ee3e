//! Tiled's maps, tile sets and templates, in the shape that its JSON files have.

pub mod level;
mod xml;

use super::image::{DAMAGED, Refusal, Result, TOO_LARGE};
use base64::Engine;
use flate2::read::{GzDecoder, ZlibDecoder};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::io::{self, Read};

/// In all layers of a map: those of the largest size have room for 16.
const MAX_CELLS: usize = 4 << 20;
/// The layers, objects, properties and so on in one file.
const MAX_ELEMENTS: usize = 100_000;

#[derive(Deserialize)]
pub struct Map {
    orientation: String,
    width: u32,
    height: u32,
    tilewidth: u32,
    tileheight: u32,
    #[serde(default)]
    infinite: bool,
    backgroundcolor: Option<String>,
    #[serde(default)]
    pub layers: Vec<Layer>,
    #[serde(default)]
    pub tilesets: Vec<Tileset>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Layer {
    #[serde(rename = "type")]
    kind: String,
    name: String,
    class: String,
    visible: Option<bool>,
    offsetx: f64,
    offsety: f64,
    encoding: String,
    compression: String,
    width: u16,
    height: u16,
    data: Option<Data>,
    chunks: Vec<Chunk>,
    objects: Vec<Object>,
    layers: Vec<Layer>,
}

#[derive(Deserialize)]
struct Chunk {
    x: i16,
    y: i16,
    width: u16,
    height: u16,
    data: Data,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Data {
    Numbers(Vec<u32>),
    Text(String),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Tileset {
    pub firstgid: u32,
    /// The file that has the rest, if it is not here.
    pub source: Option<String>,
    pub image: Option<String>,
    name: String,
    transparentcolor: Option<String>,
    tilewidth: u16,
    tileheight: u16,
    margin: u16,
    spacing: u16,
    tiles: Vec<Tile>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tile {
    id: u32,
    #[serde(rename = "type", alias = "class")]
    class: String,
    properties: Vec<Property>,
    objectgroup: Option<Layer>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Object {
    id: u32,
    name: String,
    #[serde(rename = "type", alias = "class")]
    class: String,
    x: f64,
    y: f64,
    width: Option<f64>,
    height: Option<f64>,
    rotation: f64,
    gid: Option<u32>,
    #[serde(alias = "capsule")]
    ellipse: bool,
    polygon: Option<Value>,
    polyline: Option<Value>,
    properties: Vec<Property>,
    pub template: Option<String>,
    /// Whether it stands on a tile that no tile set of the map need have.
    #[serde(skip)]
    has_template_tile: bool,
}

#[derive(Clone, Deserialize)]
struct Property {
    name: String,
    #[serde(default)]
    value: Value,
}

#[derive(Deserialize)]
pub struct Template {
    object: Object,
}

/// Reads a map, a tile set or a template, saved as XML or as JSON.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    let parsed = match text.trim_start().starts_with('<') {
        true => serde_json::from_value(xml::to_json(text)?),
        false => check_elements(text.matches('{').count()).map(|()| serde_json::from_str(text))?,
    };
    parsed.map_err(damaged)
}

fn check_elements(count: usize) -> Result<()> {
    let message = || format!("it has more than {MAX_ELEMENTS} layers, objects, tiles and properties");
    if count <= MAX_ELEMENTS { Ok(()) } else { Err(Refusal::new(TOO_LARGE, message(), "split it into several files")) }
}

fn damaged(error: impl ToString) -> Refusal {
    Refusal::new(DAMAGED, format!("this is no whole Tiled file ({})", error.to_string()), "save it again in Tiled")
}

impl Layer {
    /// Its objects, and those of the layers in it.
    pub fn objects_mut(&mut self) -> Vec<&mut Object> {
        self.objects.iter_mut().chain(self.layers.iter_mut().flat_map(Self::objects_mut)).collect()
    }

    /// The column, row and tile number of each cell that is not empty. `spent` counts the cells of all layers.
    fn cells(&self, spent: &mut usize) -> Result<Vec<(i32, i32, u32)>> {
        let whole = self.data.iter().map(|data| (0, 0, self.width, self.height, data));
        let chunks = self.chunks.iter().map(|chunk| (chunk.x, chunk.y, chunk.width, chunk.height, &chunk.data));
        let mut cells = Vec::new();
        for (left, top, width, height, data) in whole.chain(chunks) {
            let count = usize::from(width) * usize::from(height);
            *spent += count;
            if *spent > MAX_CELLS {
                let message = format!("its layers have more than {MAX_CELLS} cells");
                return Err(Refusal::new(TOO_LARGE, message, "merge some layers, or split it into several maps"));
            }
            let fault = |cause: String| damaged(format!("the layer {:?} has {cause}", self.name));
            let numbers = self.numbers(data, count).map_err(|error| fault(format!("unreadable data: {error}")))?;
            if numbers.len() != count {
                return Err(fault(format!("the wrong number of cells for {width} by {height}")));
            }
            let (left, top, width) = (i32::from(left), i32::from(top), i32::from(width));
            let filled = (0..).zip(numbers).filter(|(_, number)| *number != 0);
            cells.extend(filled.map(|(at, number)| (left + at % width, top + at / width, number)));
        }
        Ok(cells)
    }

    fn numbers(&self, data: &Data, count: usize) -> io::Result<Vec<u32>> {
        let text = match data {
            Data::Numbers(numbers) => return Ok(numbers.clone()),
            Data::Text(text) if self.encoding == "csv" => {
                return text.split(',').map(|number| number.trim().parse().map_err(io::Error::other)).collect();
            }
            Data::Text(text) => text.split_whitespace().collect::<String>(),
        };
        let packed = &*base64::prelude::BASE64_STANDARD.decode(text).map_err(io::Error::other)?;
        let reader: Box<dyn Read> = match &*self.compression {
            "" => Box::new(packed),
            "zlib" => Box::new(ZlibDecoder::new(packed)),
            "gzip" => Box::new(GzDecoder::new(packed)),
            "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(packed).map_err(io::Error::other)?),
            other => return Err(io::Error::other(format!("the compression {other:?} is unknown"))),
        };
        let mut bytes = Vec::new();
        reader.take(4 * (count as u64 + 1)).read_to_end(&mut bytes)?;
        Ok(bytes.as_chunks().0.iter().map(|number| u32::from_le_bytes(*number)).collect())
    }
}

impl Object {
    /// Takes from the template whatever it does not say itself.
    pub fn inherit(&mut self, Template { object }: &Template) {
        for (own, other) in [(&mut self.name, &object.name), (&mut self.class, &object.class)] {
            if own.is_empty() {
                own.clone_from(other);
            }
        }
        (self.width, self.height) = (self.width.or(object.width), self.height.or(object.height));
        self.has_template_tile = object.gid.is_some();
        self.ellipse |= object.ellipse;
        self.polygon = self.polygon.take().or(object.polygon.clone()).or(object.polyline.clone());
        self.properties.extend(object.properties.iter().cloned());
    }
}

fn property<'a>(properties: &'a [Property], name: &str) -> Option<&'a Value> {
    properties.iter().find(|property| property.name.eq_ignore_ascii_case(name)).map(|property| &property.value)
}
