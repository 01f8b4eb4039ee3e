//! The tables that `metasprites.inc` reads, and the straight-line drawing code that spares it most of them.

use crate::assets::{Assets, Component, Frame};
use crate::target::pascal::text::table;
use crate::target::{Instance, Usage};
use indexmap::{IndexMap, IndexSet};

/// The shape of a frame that has no number of its own. With its three flips it ends the byte.
const UNLISTED_SHAPE: usize = 252;
/// How many OAM stores each generated routine may hold, at four to five bytes each.
const STORE_BUDGET: usize = 400;

type Layout = Vec<(i8, i8)>;

pub struct Tables<'a> {
    instances: &'a [Instance],
    rows: Vec<Row<'a>>,
    /// Each animation's first frame.
    animations: Vec<usize>,
    /// The layouts that have a shape number.
    layouts: IndexSet<Layout>,
    /// The combinations of flips that the program can set: 1 is horizontal and 2 vertical.
    flips: Vec<usize>,
    many_assets: bool,
    fast: bool,
}

struct Row<'a> {
    asset: usize,
    frame: &'a Frame,
    /// Empty if no instance can show the frame.
    parts: &'a [Component],
    /// The frame that follows, unless this one ends a one-shot.
    next: Option<usize>,
}

static NO_FRAME: Frame = Frame {
    duration: 1,
    components: Vec::new(),
    collision_box: crate::assets::CollisionBox { x: 0, y: 0, width: 0, height: 0 },
};
static NO_INSTANCE: [Instance; 1] = [Instance { asset: 0, first_frame: 0, slots: Vec::new() }];

impl<'a> Tables<'a> {
    pub fn new(usage: &'a Usage, assets: &'a Assets, fast: bool) -> Self {
        let (mut rows, mut animations) = (Vec::new(), Vec::new());
        for (asset, metasprite) in assets.metasprites.iter().enumerate() {
            let created = usage.instances.iter().any(|instance| instance.asset == asset);
            for animation in &metasprite.animations {
                let (first, end) = (rows.len(), rows.len() + animation.frames.len());
                animations.push(first);
                rows.extend((first + 1..).zip(&animation.frames).map(|(next, frame)| Row {
                    asset,
                    frame,
                    parts: if created { &frame.components } else { &[] },
                    next: if next < end { Some(next) } else { animation.looping.then_some(first) },
                }));
            }
        }
        // A routine that nothing calls may use metasprites in a program that has none, and a table cannot be empty.
        if rows.is_empty() {
            rows.push(Row { asset: 0, frame: &NO_FRAME, parts: &[], next: None });
            animations.push(0);
        }
        let instances = if usage.instances.is_empty() { &NO_INSTANCE } else { &usage.instances[..] };
        let mut layouts: IndexSet<_> = rows.iter().map(|row| layout(row.parts)).collect();
        layouts.truncate(UNLISTED_SHAPE / 4 - 1);
        let can = |call| usize::from(usage.calls.contains(call));
        let possible = can("metasprite_set_flip_horizontal") | can("metasprite_set_flip_vertical") << 1;
        let flips = (0..4).filter(|flips| flips & !possible == 0).collect();
        Self { instances, rows, animations, layouts, flips, many_assets: assets.metasprites.len() > 1, fast }
    }

    pub fn defines(&self) -> [(&'static str, bool); 5] {
        [
            ("SCATTERED", !self.instances.iter().all(adjacent)),
            ("MANY_ASSETS", self.many_assets),
            ("ONE_SHOTS", self.rows.iter().any(|row| row.next.is_none())),
            ("FLIPS_X", self.flips.contains(&1)),
            ("FLIPS_Y", self.flips.contains(&2)),
        ]
    }

    /// The constants that the unit's interface needs.
    pub fn limits(&self) -> String {
        let (frame, animation) = (self.rows.len() - 1, self.animations.len() - 1);
        format!("const LastFrame = {frame}; LastAnimation = {animation};\n")
    }

    pub fn declarations(&self) -> String {
        let (mut parts, mut first_parts) = (Vec::<&Component>::new(), IndexMap::new());
        let mut frames = Vec::new();
        for Row { asset, frame, parts: own, next } in &self.rows {
            let first = *first_parts.entry(*own).or_insert_with(|| {
                parts.extend(*own);
                parts.len() - own.len()
            });
            let (area, duration) = (frame.collision_box, frame.duration);
            let (count, shape, ends, next) = (own.len(), self.shape(own), next.is_none(), next.unwrap_or(0));
            frames.push(format!(
                "(Asset: {asset}; FirstPart: {first}; Count: {count}; Duration: {duration}; Next: {next}; Ends: {ends}; \
                 Shape: {shape}; BoxX: {}; BoxY: {}; BoxWidth: {}; BoxHeight: {})",
                area.x, area.y, area.width, area.height
            ));
        }
        let part_count = parts.len();
        if parts.is_empty() {
            parts.push(&Component { x: 0, y: 0, tile: 0, attributes: 0 });
        }
        let parts = (parts.iter()).map(|Component { x, y, tile, attributes }| {
            format!("(X: {x}; Y: {y}; Tile: {tile}; Attributes: {attributes})")
        });

        let (mut slots, mut instances) = (Vec::new(), Vec::new());
        for instance in self.instances {
            let Instance { asset, first_frame, slots: own } = instance;
            let (first, count, base) = (slots.len(), own.len(), own.first().map_or(0, |slot| slot * 4));
            instances.push(format!(
                "(Asset: {asset}; FirstFrame: {first_frame}; FirstSlot: {first}; SlotCount: {count}; Base: {base}; \
                 Adjacent: {})",
                adjacent(instance)
            ));
            slots.extend(own.iter().map(|slot| slot * 4));
        }
        // Stepping past the last slot reads one more.
        slots.push(0);

        let last = instances.len() - 1;
        let mut text =
            format!("const PartCount = {part_count}; LastInstance = {last}; UnlistedShape = {UNLISTED_SHAPE};\n");
        text += &table("Parts", "TPart", parts);
        text += &table("Frames", "TFrameRow", frames);
        text += &table("Animations", "TFrame", &self.animations);
        text += &table("Instances", "TInstanceRow", instances);
        text += &table("Slots", "byte", slots);
        if self.fast {
            text += &dispatch("PlacedWhole(Shape, Base, X, Y: byte)", "Shape", self.placements());
            text += &dispatch("PaintedStep(F: TFrame; Base, Flips: byte)", "F", self.steps());
        }
        text
    }

    fn shape(&self, parts: &[Component]) -> usize {
        self.layouts.get_index_of(&layout(parts)).map_or(UNLISTED_SHAPE, shape_number)
    }

    /// For each shape, the positions of its parts while all of them are on the screen.
    fn placements(&self) -> impl Iterator<Item = Arm> {
        let shapes =
            self.layouts.iter().enumerate().flat_map(|layout| self.flips.iter().map(move |flips| (layout, flips)));
        shapes.filter_map(|((index, layout), flips)| {
            let flipped = |offset: i8, flip| if flips & flip == 0 { i32::from(offset) } else { -i32::from(offset) - 8 };
            let (x_test, x_stores) = axis("X", layout.iter().map(|&(x, _)| flipped(x, 1)).collect(), 248)?;
            // OAM holds the line above a sprite's top.
            let (y_test, y_stores) = axis("Y", layout.iter().map(|&(_, y)| flipped(y, 2) - 1).collect(), 231)?;
            let (label, condition) = (shape_number(index) + flips, Some(format!("{x_test} and {y_test}")));
            Some(Arm { label, condition, stores: [x_stores, y_stores].concat() })
        })
    }

    /// For each frame that lies as the one before it does, the tiles and attributes that differ.
    fn steps(&self) -> impl Iterator<Item = Arm> {
        self.rows.iter().filter(|row| !row.parts.is_empty()).filter_map(|before| {
            let (label, after) = before.next.map(|next| (next, &self.rows[next]))?;
            let mut stores = Vec::new();
            for (slot, (old, new)) in before.parts.iter().zip(after.parts).enumerate() {
                if old.tile != new.tile {
                    stores.push(store(slot, "Tile", new.tile.to_string()));
                }
                if old.attributes != new.attributes {
                    stores.push(store(slot, "Attributes", format!("{} xor Flips", new.attributes)));
                }
            }
            (layout(before.parts) == layout(after.parts)).then_some(Arm { label, condition: None, stores })
        })
    }
}

fn layout(parts: &[Component]) -> Layout {
    parts.iter().map(|part| (part.x, part.y)).collect()
}

/// Shape 0 stands for a hidden instance.
fn shape_number(layout: usize) -> usize {
    4 * (layout + 1)
}

fn adjacent(instance: &Instance) -> bool {
    instance.slots.windows(2).all(|pair| pair[0] + 1 == pair[1])
}

fn store(slot: usize, byte: &str, value: String) -> String {
    format!("Oam[Base + ({} + Oam{byte})] := {value};", 4 * slot)
}

/// The test that keeps every part within `0..=most` on one axis, and the stores in the order that reuses each sum.
fn axis(name: &str, offsets: Vec<i32>, most: i32) -> Option<(String, Vec<String>)> {
    let (low, high) = ((-offsets.iter().min()?).max(0), (most - offsets.iter().max()?).min(255));
    let mut slots: Vec<_> = offsets.iter().enumerate().collect();
    slots.sort_by_key(|(_, offset)| **offset);
    let (mut stores, mut reached) = (Vec::new(), 0);
    for (slot, &offset) in slots {
        if offset != reached {
            stores.push(format!("{name} := byte({name} {:+});", offset - reached));
            reached = offset;
        }
        stores.push(store(slot, name, name.into()));
    }
    (low <= high).then(|| (format!("({name} >= {low}) and ({name} <= {high})"), stores))
}

struct Arm {
    label: usize,
    condition: Option<String>,
    stores: Vec<String>,
}

/// A function that runs the arm chosen by `selector`, and tells whether there was one whose condition held.
fn dispatch(heading: &str, selector: &str, arms: impl Iterator<Item = Arm>) -> String {
    let (mut cases, mut stores) = (String::new(), 0);
    for arm in arms {
        if stores + arm.stores.len() < STORE_BUDGET {
            stores += arm.stores.len() + 1;
            let guard = arm.condition.map(|condition| format!("if {condition} then")).unwrap_or_default();
            let body: String = arm.stores.iter().map(|store| format!("      {store}\n")).collect();
            cases += &format!("    {}: {guard}\n    begin\n{body}      exit(true);\n    end;\n", arm.label);
        }
    }
    let case = if cases.is_empty() { cases } else { format!("  case {selector} of\n{cases}  end;\n") };
    format!("function {heading}: boolean; inline;\nbegin\n{case}  Result := false;\nend;\n")
}
