//! What the units `Screen`, `World` and `Split` ask of the cartridge and of its tiles.

use crate::assets::maps::SCREEN_ROWS;
use crate::assets::tiles::TABLE_TILES;
use crate::assets::{Assets, CHR_BYTES};
use crate::diag::{Diagnostic, Sources, Span};
use crate::ir::{Function, FunctionId, Linkage, Op, Program};
use crate::target::Usage;
use crate::target::nes::board::Mirroring;
use crate::target::nes::cartridge::Cartridge;
use indexmap::IndexMap;

const CLASH: u16 = 5020;
const TILE_BYTES: usize = 16;
const TABLE_BYTES: usize = TILE_BYTES * TABLE_TILES;
/// The tile of `sprite_split.s`: only its bottom left pixel is opaque.
const DOT: [u8; TILE_BYTES] = [0, 0, 0, 0, 0, 0, 0, 0x80, 0, 0, 0, 0, 0, 0, 0, 0];

/// The functions that may run or that the user wrote, each with the place in the user's text that leads to it.
pub fn reached(program: &Program, sources: &Sources) -> IndexMap<FunctionId, Span> {
    let roots = program.functions.iter().filter(|(_, function)| {
        !sources[function.span.file].embedded
            || matches!(function.linkage, Linkage::Main { .. } | Linkage::Public { .. })
    });
    let mut reached: IndexMap<_, _> = roots.map(|(id, function)| (id, function.span)).collect();
    let mut next = 0;
    while let Some((&caller, &cause)) = reached.get_index(next) {
        for inst in program.functions[caller].insts.values() {
            if let Op::Call(callee, _) = inst.op {
                reached.entry(callee).or_insert(if sources[inst.span.file].embedded { cause } else { inst.span });
            }
        }
        next += 1;
    }
    reached
}

/// A call that sets a bar, in a program that has no call which might remove it.
fn lasting_bar(program: &Program, reached: &IndexMap<FunctionId, Span>) -> Option<Span> {
    ["TopBar", "BottomBar"].into_iter().find_map(|name| {
        let (&bar, &span) = reached.iter().find(|(id, span)| {
            let function = &program.functions[**id];
            function.name == name && function.span != **span
        })?;
        let stays = |function: &Function| {
            function.insts.values().all(|inst| match &inst.op {
                Op::Call(callee, heights) if *callee == bar => {
                    function.as_constant(heights[0]).is_some_and(|it| it > 0)
                }
                _ => true,
            })
        };
        reached.keys().all(|&id| stays(&program.functions[id])).then_some(span)
    })
}

/// Refuses what the board cannot show, and prepares the tiles for a split.
pub fn fit(
    program: &Program,
    usage: &Usage,
    sources: &Sources,
    cartridge: &Cartridge,
    assets: &mut Assets,
) -> Result<(), Diagnostic> {
    let reached = reached(program, sources);
    let call = |name: &str| {
        let is_named =
            |id| matches!(&program.functions[id].linkage, Linkage::External { symbol, .. } if symbol == name);
        reached.iter().find(|(id, _)| is_named(**id)).map(|(_, span)| *span)
    };
    let clash = |span, message: &str, hint: &str| Err(Diagnostic::error(CLASH, message).at(span).hint(hint));

    if let Some(span) = call("nes_send_row").filter(|_| cartridge.mirroring != Mirroring::Vertical) {
        return clash(span, "a map needs vertical mirroring", "leave `mirroring` out, or make it `vertical`");
    }
    let tall_map = assets.art.iter().flat_map(|art| &art.maps.maps).find(|map| map.rows() > SCREEN_ROWS);
    if let Some((map, span)) = tall_map.filter(|_| call("nes_send_row").is_some()).zip(lasting_bar(program, &reached)) {
        let message =
            format!("the map `{}` is taller than the screen, and the NES cannot scroll down past a bar", map.name);
        let hint =
            "remove the bar with a height of 0 while that map is shown, draw it with sprites, or use `--target snes`";
        return clash(span, &message, hint);
    }
    let is_tall = call("nes_use_tall_sprites").is_some();
    let bands = ["nes_set_bottom_bar", "nes_set_band", "nes_set_scanline", "nes_set_top_band"];
    if let Some(span) = bands.into_iter().find_map(call) {
        let feature = "scanline counter, which any split but a top bar needs";
        cartridge.board.require(feature, |board| board.name == "mmc3").map_err(|lack| lack.at(span))?;
        if let Some(span) = call("nes_use_pattern_tables") {
            return clash(
                span,
                "the scanline counter needs the pattern tables as they are",
                "remove this call, or the splits",
            );
        }
        if program
            .functions
            .values()
            .any(|it| matches!(&it.linkage, Linkage::Public { symbol: Some(name), .. } if name == "nes_irq_hook"))
        {
            return clash(
                span,
                "splits take the IRQ, which `nes_irq_hook` has",
                "use `nes.on_scanline` in place of the hook",
            );
        }
        // The counter ticks only if sprites come from the second table. Tall ones choose their own.
        if !is_tall && !assets.art.as_ref().is_some_and(|art| art.two_tables) {
            let banks = assets.chr.iter_mut().flat_map(|chr| chr.chunks_mut(CHR_BYTES));
            banks.for_each(|bank| bank.copy_within(..TABLE_BYTES, TABLE_BYTES));
        }
    }
    if let Some(span) = call("nes_set_top_bar") {
        if usage.calls.contains("set_sprite_zero") {
            return clash(
                span,
                "the bar takes sprite 0, which `nes.set_sprite_zero` sets",
                "use another sprite, or `--mapper mmc3`",
            );
        }
        let uses_second = is_tall
            || call("nes_use_pattern_tables").is_some()
            || assets.art.as_ref().is_some_and(|art| art.two_tables);
        let tables = assets.chr.get_or_insert_with(|| vec![0; CHR_BYTES]).chunks_mut(TABLE_BYTES).enumerate();
        for (number, table) in tables.filter(|(number, _)| uses_second || number % 2 == 0) {
            // A tall sprite brings the tile before with it.
            let taken = if is_tall && number % 2 == 1 { 2 } else { 1 };
            if table[TABLE_BYTES - taken * TILE_BYTES..].iter().any(|byte| *byte != 0) {
                let message =
                    format!("the bar needs the end of pattern table {}, from tile {}", number % 2, TABLE_TILES - taken);
                return clash(span, &message, "leave that blank, or use `--mapper mmc3`");
            }
            table[TABLE_BYTES - TILE_BYTES..].copy_from_slice(&DOT);
        }
    }
    Ok(())
}
