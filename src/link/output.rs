//! The bytes of the output files.

use super::config::Kind;
use super::layout::Tenant;
use super::{Fault, Linker, OutputFile, Result, Table};
use crate::object::{Fragment, MAX_SIZE, Message};

const MAX_RANGE_ERRORS: usize = 50;

impl Linker {
    pub fn write_files(&mut self) -> Result<Vec<OutputFile>> {
        let mut files = Table::<Vec<u8>>::default();
        let mut room = i64::from(MAX_SIZE);
        for (area, tenants) in self.tenants().iter().enumerate() {
            let name = &self.config.areas[area].file;
            if !name.is_empty() {
                self.write_area(area, tenants, files.entry(name.clone()).or_default(), &mut room)?;
            }
        }
        Ok(files.into_iter().map(|(name, bytes)| OutputFile { name, bytes }).collect())
    }

    /// `room` is how many more bytes all the files together may take.
    fn write_area(&mut self, index: usize, tenants: &[Tenant], file: &mut Vec<u8>, room: &mut i64) -> Result {
        let area = &self.config.areas[index];
        let (start, size, fill, area_fill, area_offset) =
            (area.start, area.size, area.fill, area.fill_value, file.len());
        let place = self.config_place(area.line);
        let mut pad = |file: &mut Vec<u8>, count: i64, value: u8| -> Result {
            *room -= count.max(0);
            if *room < 0 {
                return Err(Message::error(format!("the output would pass {} MiB", MAX_SIZE >> 20))
                    .at([place.clone()])
                    .into());
            }
            file.resize(file.len() + count.max(0) as usize, value);
            Ok(())
        };
        let mut next = start;
        for tenant @ &Tenant { segment, rule } in tenants {
            let (address, segment_size) = (tenant.address(index, start, next), i64::from(self.segments[segment].size));
            let is_written = rule.load == index && rule.kind != Kind::Uninitialised;
            let segment_fill = rule.fill_value.unwrap_or(self.config.areas[rule.load].fill_value);
            let mut offset = file.len();
            if rule.kind == Kind::Overwrite && is_written && rule.run == index {
                offset = area_offset + (address - start) as usize;
                pad(file, offset as i64 + segment_size - file.len() as i64, 0)?;
            } else if is_written || fill {
                pad(file, address - next, area_fill)?;
                offset = file.len();
                pad(file, segment_size, segment_fill)?;
            }
            if is_written {
                self.segments[segment].file_offset = Some(offset);
                self.write_segment(segment, &mut file[offset..][..segment_size as usize], segment_fill);
            }
            next = address + segment_size;
        }
        // As in ld65 2.19, the fill counts from the end of the last segment, even if that one overwrote others.
        pad(file, if fill { start + size - next } else { 0 }, area_fill)
    }

    fn write_segment(&mut self, segment: usize, out: &mut [u8], fill: u8) {
        out.fill(fill);
        for &(module, section) in &self.segments[segment].sections {
            let object = &self.modules[module].object;
            let mut at = self.modules[module].placements[section].offset as usize;
            for fragment in object.sections[section].fragments() {
                at += match fragment {
                    Fragment::Gap(len) => len as usize,
                    Fragment::Bytes(bytes) => {
                        out[at..][..bytes.len()].copy_from_slice(bytes);
                        bytes.len()
                    }
                    Fragment::Patch(patch) => {
                        let len = usize::from(patch.field.bytes);
                        match self.evaluate(module, patch.expr, 0) {
                            Ok(value) if patch.field.holds(value) => {
                                out[at..][..len].copy_from_slice(&value.to_le_bytes()[..len])
                            }
                            _ if self.faults.len() >= MAX_RANGE_ERRORS => return,
                            outcome => {
                                let unknown = |cause| Message::error(format!("this value is not known: {cause}"));
                                let error = outcome.map_or_else(unknown, |value| patch.field.range_error(value));
                                self.faults.push(Fault::Other(error.at(object.trace(patch.lines)).into()));
                            }
                        }
                        len
                    }
                };
            }
        }
    }
}
