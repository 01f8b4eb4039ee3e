//! Why a link failed. The faults that a compiler can put in its own words keep their facts.

use crate::object::{Message, Place};

/// How many of the largest parts an overflow names.
const PARTS_SHOWN: usize = 8;

#[derive(Debug)]
pub struct Failure {
    pub faults: Vec<Fault>,
    pub warnings: Vec<Message>,
    /// The modules and segments, if they got as far as having addresses.
    pub map: Option<String>,
}

#[derive(Debug)]
pub enum Fault {
    /// The segments of a memory area need `used` bytes. Its parts come largest first.
    Overflow {
        area: String,
        size: u64,
        used: u64,
        parts: Vec<Part>,
        place: Place,
    },
    /// The config has no place for a segment that holds something.
    MissingSegment {
        segment: String,
        parts: Vec<Part>,
    },
    Other(Box<Message>),
}

/// One module's share of a segment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub module: String,
    pub segment: String,
    pub size: u32,
}

impl Fault {
    pub fn message(&self) -> Message {
        let with_parts = |message, parts: &[Part]| {
            let lines = parts
                .iter()
                .take(PARTS_SHOWN)
                .map(|part| format!("{} has {} bytes in {}", part.module, part.size, part.segment));
            lines.fold(message, Message::note)
        };
        match self {
            Self::Overflow { area, size, used, parts, place } => {
                let text = format!(
                    "the memory area {area} overflows by {} bytes: it has {size}, and needs {used}",
                    used - size
                );
                with_parts(Message::error(text).at([place.clone()]), parts)
            }
            Self::MissingSegment { segment, parts } => {
                let error = Message::error(format!("the config has no memory area for the segment {segment}"));
                with_parts(error, parts).hint(format!("add `{segment}: load = AREA;` to its SEGMENTS"))
            }
            Self::Other(message) => (**message).clone(),
        }
    }
}

impl Failure {
    /// The warnings, then the errors.
    pub fn messages(&self) -> Vec<Message> {
        self.warnings.iter().cloned().chain(self.faults.iter().map(Fault::message)).collect()
    }
}
