//! The hardware sprites of each frame, for `sprite_drawing.inc`: tables, and straight-line code for the commonest case.

use crate::assets::{Component, Pose, SpriteSheet};
use crate::target::pascal::sheets::{column, frames, part_tables};
use indexmap::IndexMap;

/// How many OAM stores the straight-line code may hold, at four to five bytes each. Half serve only flips.
const STORE_BUDGET: usize = 1000;

/// The places of a frame's parts. Frames that lie alike share the code that places them.
type Layout = Vec<(i32, i32)>;
type Frames<'a> = Vec<(usize, &'a [Component])>;

/// The file's name and text.
pub fn include(sheets: &[SpriteSheet]) -> (&'static str, String) {
    let poses: Vec<_> = frames(sheets).collect();
    let (mut text, parts) = part_tables(&poses, |_| 8, |part| part.attributes & 3);
    text += &column("FrameReaches", "byte", &poses, |pose| reach(&pose.components));
    text += &column("PartAttributes", "byte", &parts, |part| part.attributes);
    let arms: String = layouts(sheets).iter().filter_map(|(layout, frames)| arm(layout, frames)).collect();
    text += "\nfunction DrewWhole(Frame: TFrame; Look, X, Y: byte): boolean; inline;\nvar\n  Slot: byte;\nbegin\n";
    if !arms.is_empty() {
        text += &format!("  {{$ifdef NESPC_FAST}}\n  case Frame of\n{arms}  end;\n  {{$endif}}\n");
    }
    ("sheet_parts.inc", text + "  Result := Frame = 0;\nend;\n")
}

/// How far from the anchor some part may end, whatever the flips.
fn reach(parts: &[Component]) -> i32 {
    let starts = parts.iter().flat_map(|part| [part.x, part.y]).map(i32::from);
    starts.map(|start| (-start).max(start + 8)).max().unwrap_or(0)
}

/// The frames that get code: those that the artist drew, as far as the budget goes. Baked ones seldom lie alike.
fn layouts(sheets: &[SpriteSheet]) -> IndexMap<Layout, Frames<'_>> {
    let is_baked = sheets.iter().flat_map(|sheet| (0..sheet.poses.len()).map(|pose| pose % sheet.baking.count() > 0));
    let poses = frames(sheets).enumerate().skip(1).zip(is_baked).filter(|(_, is_baked)| !is_baked);
    let (mut layouts, mut stores) = (IndexMap::<Layout, Frames>::new(), 0);
    for ((frame, Pose { components, .. }), _) in poses {
        let layout: Layout = components.iter().map(|part| (part.x.into(), part.y.into())).collect();
        let cost = 2 * layout.len() + if layouts.contains_key(&layout) { 0 } else { 4 * layout.len() + 8 };
        if !layout.is_empty() && stores + cost <= STORE_BUDGET {
            stores += cost;
            layouts.entry(layout).or_default().push((frame, components));
        }
    }
    layouts
}

/// Draws any of these frames if all of it is on the screen, whatever its flips.
fn arm(layout: &Layout, frames: &Frames) -> Option<String> {
    // OAM holds the line above a sprite's top.
    let (x_test, x_stores) = axis("X", layout.iter().map(|(x, _)| *x), 0, 255)?;
    let (y_test, y_stores) = axis("Y", layout.iter().map(|(_, y)| *y), -1, 238)?;
    let labels = frames.iter().map(|(frame, _)| frame.to_string()).collect::<Vec<_>>().join(", ");
    let count = layout.len();
    Some(format!(
        "    {labels}: if {x_test} and {y_test} and HasRoom({count}) then\n    begin\n      Slot := Cursor;\n\
         {x_stores}{y_stores}{}      Cursor := byte(Slot + 4 * {count});\n      exit(true);\n    end;\n",
        paint(frames)
    ))
}

fn store(part: usize, byte: &str, value: &str) -> String {
    format!("      Oam[Slot + ({} + Oam{byte})] := {value};\n", 4 * part)
}

/// The test that keeps every part within `0..=most`, and the stores with and without a flip.
fn axis(name: &str, offsets: impl Iterator<Item = i32> + Clone, bias: i32, most: i32) -> Option<(String, String)> {
    let plain: Vec<_> = offsets.clone().map(|offset| offset + bias).collect();
    let flipped: Vec<_> = offsets.map(|offset| -offset - 8 + bias).collect();
    let both = plain.iter().chain(&flipped);
    let (low, high) = ((-both.clone().min()?).max(0), (most - both.max()?).min(255));
    let is_even = flipped == plain;
    // In opposite orders, the two start with different sums, which then stay in the accumulator.
    let [flipped, plain] = [(flipped, -1), (plain, 1)].map(|(offsets, order)| {
        let mut parts: Vec<_> = offsets.into_iter().enumerate().collect();
        parts.sort_by_key(|(_, offset)| order * offset);
        let mut reached = 0;
        let stores = parts.into_iter().map(|(part, offset)| {
            let step = offset - std::mem::replace(&mut reached, offset);
            let sum = if step == 0 { String::new() } else { format!("      {name} := byte({name} {step:+});\n") };
            sum + &store(part, name, name)
        });
        format!("      begin\n{}      end", stores.collect::<String>())
    });
    let stores = if is_even { plain } else { format!("      if IsFlipped{name}(Look) then\n{flipped} else\n{plain}") };
    (low <= high).then(|| (format!("({name} >= {low}) and ({name} <= {high})"), stores + ";\n"))
}

/// The tiles and attributes on which the frames agree, and then each one's own.
fn paint(frames: &Frames) -> String {
    let stores = |parts: &[Component]| {
        let mut parts: Vec<_> = parts.iter().enumerate().collect();
        parts.sort_by_key(|(_, part)| part.attributes);
        let attributes = parts.iter().map(|(at, it)| store(*at, "Attributes", &format!("Look xor {}", it.attributes)));
        attributes.chain(parts.iter().map(|(at, it)| store(*at, "Tile", &it.tile.to_string()))).collect::<Vec<_>>()
    };
    let each: Vec<_> = frames.iter().map(|(frame, parts)| (frame, stores(parts))).collect();
    let is_common = |store: &&String| each.iter().all(|(_, stores)| stores.contains(store));
    let common: String = each[0].1.iter().filter(is_common).cloned().collect();
    let mut own = each
        .iter()
        .map(|(frame, stores)| (frame, stores.iter().filter(|store| !is_common(store)).cloned().collect::<String>()));
    let last = own.next_back().map(|(_, stores)| stores).unwrap_or_default();
    let arms: String = own.map(|(frame, stores)| format!("      {frame}: begin\n{stores}      end;\n")).collect();
    if arms.is_empty() { common } else { format!("{common}      case Frame of\n{arms}      else\n{last}      end;\n") }
}
