//! A profile in words and columns.

use super::{Frame, Profile, Row};
use crate::target::nes::timing::{FRAME_CYCLES, VBLANK_CYCLES};

const ROWS: usize = 12;
const NAMED_PLACES: usize = 3;
const LONGEST_SOURCE: usize = 60;

/// One fact about the whole run.
pub(super) struct Figure {
    pub name: &'static str,
    pub value: u64,
    pub detail: String,
    pub is_trouble: bool,
}

impl Profile<'_> {
    pub fn table(&self) -> String {
        let mut text = format!("{} frames\n", self.frames.len());
        for Figure { name, value, detail, .. } in self.summary() {
            text += format!("  {name:<15}{value:>6} {detail}").trim_end();
            text.push('\n');
        }
        let lines = self.line_rows().into_iter().map(|row| {
            let source: String =
                row.line.iter().flat_map(|line| self.source_of(*line).chars()).take(LONGEST_SOURCE).collect();
            Row { name: format!("{}  {}", row.name, source.replace(char::is_control, " ")), ..row }
        });
        for (title, rows) in [("Routine", self.routine_rows()), ("Line", lines.collect())] {
            let heading = (["Mean", "Share", "Worst"].map(String::from), title);
            let table = rows.iter().take(ROWS).map(|row| (self.figures(row.cost), row.name.as_str()));
            text.push('\n');
            for ([mean, share, worst], name) in [heading].into_iter().filter(|_| !rows.is_empty()).chain(table) {
                text += &format!("{mean:>9}{share:>8}{worst:>7}  {name}\n");
            }
        }
        text
    }

    pub(super) fn summary(&self) -> [Figure; 6] {
        let figure = |name, value, detail, is_trouble| Figure { name, value, detail, is_trouble };
        let of_frame = |cycles| format!("cycles, {:.0}% of a frame", 100.0 * cycles as f64 / f64::from(FRAME_CYCLES));
        let mean = self.busy / self.frames.len() as u64;
        let (worst_frame, worst) = self.peak(|frame| frame.load.busy);
        let (upload_frame, upload) = self.peak(|frame| frame.load.vblank_use);
        let (dark_frame, dark) = self.peak(|frame| frame.load.last_upload);
        let mut uploads = format!("of {VBLANK_CYCLES} cycles");
        if upload > 0 {
            uploads += &format!(", in frame {upload_frame}");
        }
        if dark > upload {
            uploads += &format!("; {dark} with the picture off, in frame {dark_frame}");
        }
        let (lag, first_lag) = self.count(|frame| u32::from(!frame.load.waiting));
        let (late, first_late) = self.count(|frame| frame.load.late_writes);
        let (crowded, first_crowded) = self.count(|frame| frame.crowded.len() as u32);
        [
            figure("Mean frame", mean, of_frame(mean), false),
            figure("Worst frame", worst, format!("{}, in frame {worst_frame}", of_frame(worst)), lag > 0),
            figure("Lag frames", lag, first_lag, lag > 0),
            figure("Vblank use", upload, uploads, late > 0),
            figure("Late writes", late, first_late + &self.late_writers(), late > 0),
            figure("Over 8 sprites", crowded, format!("scanlines {first_crowded}{}", self.first_crowd()), crowded > 0),
        ]
    }

    /// The first frame with the highest measure, and that measure.
    fn peak(&self, measure: impl Fn(&Frame) -> u32) -> (usize, u64) {
        let measures = self.frames.iter().enumerate().rev().map(|(index, frame)| (index + 1, measure(frame).into()));
        measures.max_by_key(|frame| frame.1).unwrap_or_default()
    }

    /// A total, and words for the frames that add to it.
    fn count(&self, measure: impl Fn(&Frame) -> u32) -> (u64, String) {
        let frames: Vec<_> = (1..).zip(self.frames.iter().map(measure)).filter(|frame| frame.1 > 0).collect();
        let words = match frames[..] {
            [] => String::new(),
            [(only, _)] => format!("in frame {only}"),
            [(first, _), .., (last, _)] => format!("between frames {first} and {last}"),
        };
        (frames.iter().map(|frame| u64::from(frame.1)).sum(), words)
    }

    /// By line where there is one.
    fn late_writers(&self) -> String {
        let late = |rows: Vec<Row>| -> Vec<_> {
            rows.into_iter().filter(|row| row.cost.late_writes > 0).map(|row| row.name).take(NAMED_PLACES).collect()
        };
        let names = [late(self.line_rows()), late(self.routine_rows())].into_iter().find(|names| !names.is_empty());
        names.map_or(String::new(), |names| format!(", by {}", names.join(", ")))
    }

    fn first_crowd(&self) -> String {
        let first = self.frames.iter().find(|frame| !frame.crowded.is_empty());
        first.map_or(String::new(), |frame| format!(", first on {}", frame.crowded_lines()))
    }
}

impl Frame {
    /// As `lines 41-48, 90`.
    pub(super) fn crowded_lines(&self) -> String {
        let runs = self.crowded.chunk_by(|line, next| line + 1 == *next).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        format!("lines {}", runs.collect::<Vec<_>>().join(", "))
    }
}
