//! Gives each segment its address: areas in the order of MEMORY, and their segments in the order of SEGMENTS.

use super::config::{Kind, Position, Rule};
use super::modules::OWN;
use super::{Fault, Linker, Result, Table};
use crate::object::{Fragment, Message};

/// A segment that loads or runs in an area.
#[derive(Clone, Copy)]
pub struct Tenant {
    pub segment: usize,
    pub rule: Rule,
}

impl Tenant {
    /// The address that the segment asks for in an area, where the one before it ends at `next`.
    pub fn address(&self, area: usize, area_start: i64, next: i64) -> i64 {
        let aligned = |alignment: i64| (next + alignment - 1).div_euclid(alignment) * alignment;
        match self.rule.position {
            _ if self.rule.run != area => aligned(self.rule.load_alignment),
            Position::Aligned(alignment) => aligned(alignment),
            Position::Start(start) => start,
            Position::Offset(offset) => area_start + offset,
        }
    }
}

impl Linker {
    /// The tenants of each area.
    pub fn tenants(&self) -> Vec<Vec<Tenant>> {
        let mut tenants = vec![Vec::new(); self.config.areas.len()];
        for (name, &rule) in &self.config.rules {
            let tenant = self.segments.get_index_of(name).map(|segment| Tenant { segment, rule });
            tenants[rule.run].extend(tenant);
            tenants[rule.load].extend(tenant.filter(|_| rule.load != rule.run));
        }
        tenants
    }

    pub fn lay_out(&mut self) -> Result {
        self.check_rules();
        let mut file_sizes = Table::default();
        for (area, tenants) in self.tenants().iter().enumerate() {
            let file_size = file_sizes.entry(self.config.areas[area].file.clone()).or_insert(0);
            *file_size += self.lay_out_area(area, tenants, *file_size)?;
        }
        self.is_laid_out = true;
        Ok(())
    }

    fn check_rules(&mut self) {
        for (name, rule) in &self.config.rules {
            let text = match self.segments.get(name) {
                None if !rule.optional => {
                    format!("no module has the segment {name}; `optional = yes` would allow that")
                }
                Some(segment)
                    if rule.kind == Kind::Uninitialised
                        && segment.sections.iter().any(|&section| self.has_data(section)) =>
                {
                    format!("the segment {name} is uninitialised memory, so the data in it is lost")
                }
                _ => continue,
            };
            self.warnings.push(Message::warning(text).at([self.config_place(rule.line)]));
        }
        for (name, segment) in
            self.segments.iter().filter(|&(name, segment)| segment.size > 0 && !self.config.rules.contains_key(name))
        {
            self.faults.push(Fault::MissingSegment { segment: name.clone(), parts: self.parts([(name, segment)]) });
        }
    }

    fn has_data(&self, (module, section): (usize, usize)) -> bool {
        self.modules[module].object.sections[section].fragments().any(|fragment| match fragment {
            Fragment::Bytes(bytes) => bytes.iter().any(|&byte| byte != 0),
            Fragment::Gap(_) => false,
            Fragment::Patch(patch) => self.evaluate(module, patch.expr, 0) != Ok(0),
        })
    }

    /// Returns the bytes that the area adds to its file.
    fn lay_out_area(&mut self, index: usize, tenants: &[Tenant], file_offset: i64) -> Result<i64> {
        let (name, area) = (self.config.areas.keys()[index].clone(), &self.config.areas[index]);
        let (start_expr, size_expr, fill, place) =
            (area.start_expr, area.size_expr, area.fill, self.config_place(area.line));
        let defining_line = area.define.then_some(area.line);
        let bound = |this: &Self, what, expr| {
            let error =
                |cause| Message::error(format!("the {what} of {name} is not known: {cause}")).at([place.clone()]);
            this.evaluate(OWN, expr, 0).map(|value| i64::from(value as u32)).map_err(error)
        };
        let start = bound(self, "start", start_expr)?;
        self.define_for(defining_line, &name, "START", start)?;
        let size = bound(self, "size", size_expr)?;

        let (mut next, mut highest, mut file_size) = (start, start, 0);
        for (position, tenant @ &Tenant { segment, rule }) in tenants.iter().enumerate() {
            let after_overwrite = position > 0 && tenants[position - 1].rule.kind == Kind::Overwrite;
            let lowest = if rule.kind == Kind::Overwrite { start } else { next };
            let address = tenant.address(index, start, next);
            if after_overwrite && rule.kind != Kind::Overwrite {
                self.segment_fault(tenant, "must come before the `overwrite` segments of its area".into());
            } else if address < lowest && highest <= start + size {
                self.segment_fault(
                    tenant,
                    format!("starts at ${address:04X}, but {name} is free only from ${lowest:04X}"),
                );
            }
            let (address, segment_size) = (address.max(lowest), i64::from(self.segments[segment].size));
            self.settle(tenant, index, address)?;
            if rule.load == index && rule.kind != Kind::Overwrite && (fill || rule.kind != Kind::Uninitialised) {
                file_size += address + segment_size - next;
            }
            next = address + segment_size;
            highest = highest.max(next);
        }

        let area = &mut self.config.areas[index];
        (area.start, area.size, area.used) = (start, size, highest - start);
        if highest > start + size {
            let parts = self.parts(tenants.iter().filter_map(|tenant| self.segments.get_index(tenant.segment)));
            self.faults.push(Fault::Overflow {
                area: name.clone(),
                size: size as u64,
                used: (highest - start) as u64,
                parts,
                place,
            });
        } else if fill {
            file_size += start + size - next;
        }
        for (suffix, value) in [("SIZE", size), ("LAST", next), ("FILEOFFS", file_offset)] {
            self.define_for(defining_line, &name, suffix, value)?;
        }
        Ok(file_size)
    }

    fn settle(&mut self, &Tenant { segment, rule }: &Tenant, area: usize, address: i64) -> Result {
        let (name, defining_line) = (self.segments.keys()[segment].clone(), rule.define.then_some(rule.line));
        if rule.run == area {
            let segment = &mut self.segments[segment];
            segment.home = Some((area, address));
            let (size, alignment) = (segment.size, segment.alignment);
            let promised = if let Position::Aligned(promised) = rule.position { promised } else { address };
            if promised % i64::from(alignment) != 0 {
                let warning =
                    Message::warning(format!("the segment {name} uses `.align`, but its own start is not aligned"));
                self.warnings
                    .push(warning.at([self.config_place(rule.line)]).hint(format!("give it `align = {alignment}`")));
            }
            self.define_for(defining_line, &name, "RUN", address)?;
            self.define_for(defining_line, &name, "SIZE", size.into())?;
        }
        self.define_for(defining_line.filter(|_| rule.load == area), &name, "LOAD", address)
    }

    /// Defines `__NAME_SUFFIX__`, if some line asked for it with `define = yes`.
    fn define_for(&mut self, line: Option<u32>, name: &str, suffix: &str, value: i64) -> Result {
        let is_label = !matches!(suffix, "SIZE" | "FILEOFFS");
        line.map_or(Ok(()), |_| self.define_number(&format!("__{name}_{suffix}__"), value, is_label, line))
    }

    fn segment_fault(&mut self, tenant: &Tenant, fault: String) {
        let error = Message::error(format!("the segment {} {fault}", self.segments.keys()[tenant.segment]));
        self.faults.push(Fault::Other(error.at([self.config_place(tenant.rule.line)]).into()));
    }
}
