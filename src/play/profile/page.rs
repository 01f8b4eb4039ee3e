//! A profile as one HTML page that needs no other file and no script.

use super::{Cost, Frame, Profile, Row};
use crate::diag::FileId;
use crate::driver::{Line, MARK};
use crate::target::nes::timing::{FRAME_CYCLES, VBLANK_CYCLES};
use cranelift_entity::EntityRef;

const STYLE: &str = include_str!("page.css");
const MOST_BARS: usize = 1200;
const DEAREST_LINES: usize = 20;
const HEADINGS: &str = "<th>Mean<th>Share<th>Worst";

impl Profile<'_> {
    pub fn page(&self, title: &str) -> String {
        let title = escape(title);
        let figures = self.summary().map(|figure| {
            let class = if figure.is_trouble { " class=trouble" } else { "" };
            format!("<div{class}><dt>{}<dd><b>{}</b> {}</div>", figure.name, figure.value, escape(&figure.detail))
        });
        let mut lines = self.line_rows();
        let files: indexmap::IndexSet<_> = lines.iter().flat_map(|row| row.line).map(|line| line.file).collect();
        let sources: String = files.into_iter().map(|file| self.listing(file)).collect();
        lines.truncate(DEAREST_LINES);
        format!(
            "<!DOCTYPE html><!-- {MARK} -->\n<html lang=en><meta charset=utf-8>\
             <meta name=viewport content='width=device-width'><title>Profile of {title}</title>\n<style>{STYLE}</style>\n\
             <h1>{title} <small>{} frames</small></h1>\n<dl>{}</dl>\n{}\n\
             <div class=pair><section><h2>Routines</h2>{}</section>\n<section><h2>Dearest lines</h2>{}</section></div>\n\
             <p>Figures are CPU cycles in a frame, without waiting. Inlined code counts where it was written, \
             and a line includes the library routines that it calls.</p>\n{sources}</html>\n",
            self.frames.len(),
            figures.concat(),
            self.timeline(),
            self.ranking(&self.routine_rows(), |_| ""),
            self.ranking(&lines, |line| self.source_of(line)),
        )
    }

    /// A bar for each frame, or for the worst of each stretch in a long run.
    fn timeline(&self) -> String {
        let stretch = self.frames.len().div_ceil(MOST_BARS);
        let numbered: Vec<_> = (1..).zip(&self.frames).collect();
        let rank = |(_, frame): &&(u32, &Frame)| (!frame.load.waiting, frame.load.late_writes > 0, frame.load.busy);
        let shown = numbered.chunks(stretch).filter_map(|frames| frames.iter().max_by_key(rank));
        // A light game is drawn on a larger scale, which the loading of a screen does not spoil.
        let ordinary = self.frames.iter().filter(|frame| frame.load.elapsed < FRAME_CYCLES * 3 / 2);
        let worst = ordinary.map(|frame| frame.load.busy).max().unwrap_or(0);
        let part = [8, 4, 2].into_iter().find(|part| worst <= FRAME_CYCLES / part).unwrap_or(1);
        let (top, scale) =
            (FRAME_CYCLES / part, if part == 1 { "a whole frame".into() } else { format!("1/{part} of a frame") });
        let bars: String = shown.enumerate().map(|(x, (number, frame))| bar(x, *number, frame, top)).collect();
        format!(
            "<h2>Timeline</h2><p class=key><i class=main></i>main program <i class=interrupt></i>interrupts \
             <i class=lag></i>lag frame <i class=late></i>late writes <i class=crowded></i>over 8 sprites on a scanline</p>\
             <p class=axis><span>{top} cycles, {scale}</span></p>\
             <svg viewBox='0 0 {} 108' preserveAspectRatio=none role=img aria-label='Cycles in each frame'>\n{bars}</svg>\
             <p class=axis><span>frame 1</span><span>frame {}</span></p>",
            self.frames.len().div_ceil(stretch),
            self.frames.len()
        )
    }

    fn ranking<'a>(&self, rows: &[Row], source: impl Fn(Line) -> &'a str) -> String {
        let dearest = rows.first().map_or(1, |row| row.cost.total);
        let row = |Row { name, line, cost }: &Row| {
            let name = match *line {
                Some(line) => {
                    format!("<a href=#{}>{}</a> <code>{}</code>", anchor(line), escape(name), escape(source(line)))
                }
                None => escape(name),
            };
            format!("<tr>{}<td class=name style='--heat:{}%'>{name}\n", self.cells(*cost), 100 * cost.total / dearest)
        };
        format!("<table><tr>{HEADINGS}<th>\n{}</table>", rows.iter().map(row).collect::<String>())
    }

    fn listing(&self, file: FileId) -> String {
        let (source, map) = (&self.game.sources[file], &self.game.map);
        let dearest = self.lines.iter().map(|cost| cost.total).max().unwrap_or(0).max(1);
        let row = |(text, number)| {
            let line = Line { file, number };
            let cost = map.lines.get_index_of(&line).map_or(Cost::default(), |index| self.lines[index]);
            let late = if cost.late_writes > 0 {
                format!(" <em>{} late writes</em>", cost.late_writes)
            } else {
                String::new()
            };
            format!(
                "<tr id={}>{}<td class=number>{number}<td class=name style='--heat:{}%'><code>{}</code>{late}\n",
                anchor(line),
                self.cells(cost),
                100 * cost.total / dearest,
                escape(text)
            )
        };
        let rows: String = source.text.lines().zip(1..).map(row).collect();
        format!(
            "<h2>{}</h2><table class=source><tr>{HEADINGS}<th class=number><th>\n{rows}</table>\n",
            escape(&source.name)
        )
    }

    fn cells(&self, cost: Cost) -> String {
        if cost.total == 0 {
            "<td>".repeat(3)
        } else {
            self.figures(cost).map(|figure| format!("<td>{figure}")).concat()
        }
    }
}

/// The chart is 100 units high, and marks stand below it.
fn bar(x: usize, number: u32, frame: &Frame, top: u32) -> String {
    let Frame { load, interrupts, crowded } = frame;
    let block =
        |class, y: f32, height: f32| format!("<rect class={class} x={x} y={y:.1} width=1 height={height:.1} />");
    let column = |class, cycles: u32| {
        let height = (100.0 * cycles as f32 / top as f32).min(100.0);
        block(class, 100.0 - height, height)
    };
    let mut shapes = block("back", 0.0, 108.0);
    shapes += &(column(if load.waiting { "main" } else { "lag" }, load.busy) + &column("interrupt", *interrupts));
    let mut words = format!("Frame {number}: {} cycles, {interrupts} in interrupts", load.busy);
    words += &format!("\nVblank use: {} of {VBLANK_CYCLES}", load.vblank_use);
    if load.late_writes > 0 {
        shapes += &block("late", 101.0, 3.0);
        words += &format!("\n{} late writes", load.late_writes);
    }
    if !crowded.is_empty() {
        shapes += &block("crowded", 105.0, 3.0);
        words += &format!("\nOver 8 sprites on {}", frame.crowded_lines());
    }
    format!("<g><title>{words}</title>{shapes}</g>\n")
}

fn anchor(line: Line) -> String {
    format!("f{}-{}", line.file.index(), line.number)
}

/// For the content of an element. No user's text goes into an attribute.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
