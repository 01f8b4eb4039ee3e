//! Tiled's XML, rewritten as the JSON that says the same.

use super::{check_elements, damaged};
use crate::assets::image::Result;
use roxmltree::{Document, Node, ParsingOptions};
use serde_json::{Map, Value};

const MAX_DEPTH: usize = 64;
const NUMBERS: [&str; 14] = [
    "width",
    "height",
    "tilewidth",
    "tileheight",
    "margin",
    "spacing",
    "firstgid",
    "gid",
    "id",
    "x",
    "y",
    "offsetx",
    "offsety",
    "rotation",
];

pub fn to_json(text: &str) -> Result<Value> {
    // Old releases of Tiled name a DTD. None defines an entity, which could expand without bounds.
    let options = ParsingOptions { allow_dtd: !text.contains("<!ENTITY"), ..ParsingOptions::default() };
    let document = Document::parse_with_options(text, options).map_err(damaged)?;
    let is_cell = |node: &Node| node.parent().is_some_and(holds_cells);
    check_elements(document.descendants().filter(|node| node.is_element() && !is_cell(node)).count())?;
    element(document.root_element(), 0).map(Value::Object)
}

fn holds_cells(node: Node) -> bool {
    matches!(node.tag_name().name(), "data" | "chunk")
        && node.first_element_child().is_none_or(|it| !it.has_tag_name("chunk"))
}

fn element(node: Node, depth: usize) -> Result<Map<String, Value>> {
    if depth > MAX_DEPTH {
        return Err(damaged(format!("it nests more than {MAX_DEPTH} levels deep")));
    }
    let mut fields: Map<_, _> =
        node.attributes().map(|it| (it.name().into(), value(node, it.name(), it.value()))).collect();
    let parent = node.tag_name().name();
    if holds_cells(node) {
        let tiles = node.children().filter(Node::is_element);
        let numbers = tiles.map(|tile| value(tile, "gid", tile.attribute("gid").unwrap_or("0"))).collect::<Vec<_>>();
        let text = node.text().map(str::trim).filter(|text| numbers.is_empty() && !text.is_empty());
        fields.extend(
            text.map(Value::from).or((!numbers.is_empty()).then(|| numbers.into())).map(|data| ("data".into(), data)),
        );
        return Ok(fields);
    }
    for child in node.children().filter(Node::is_element) {
        let (name, mut inner) = (child.tag_name().name(), element(child, depth + 1)?);
        let list = match (parent, name) {
            ("tile", "objectgroup") | ("template", "object") | (_, "polygon" | "polyline") => {
                fields.insert(name.into(), inner.into());
                continue;
            }
            (_, "ellipse" | "capsule") => {
                fields.insert(name.into(), true.into());
                continue;
            }
            (_, "data" | "properties") => {
                fields.extend(inner);
                continue;
            }
            (_, "image") => {
                let keys = [("source", "image"), ("trans", "transparentcolor")];
                fields.extend(keys.into_iter().filter_map(|(old, new)| Some((new.into(), inner.remove(old)?))));
                continue;
            }
            (_, "layer" | "objectgroup" | "imagelayer" | "group") => {
                inner.insert("type".into(), if name == "layer" { "tilelayer" } else { name }.into());
                "layers".into()
            }
            (_, "property") => "properties".into(),
            (_, "tileset" | "tile" | "object" | "chunk") => format!("{name}s"),
            _ => continue,
        };
        if let Value::Array(items) = fields.entry(list).or_insert(Value::Array(Vec::new())) {
            items.push(inner.into());
        }
    }
    Ok(fields)
}

fn value(node: Node, name: &str, text: &str) -> Value {
    let is_typed = name == "value" && matches!(node.attribute("type"), Some("int" | "bool"));
    match name {
        "visible" | "infinite" => (text != "0").into(),
        _ if is_typed || NUMBERS.contains(&name) => text.parse().unwrap_or(text.into()),
        _ => text.into(),
    }
}
