//! The directives that emit data.

use super::expr::{Expr, Node};
use super::options::Feature;
use super::token::{Directive, Kind};
use super::{Assembler, Result};
use crate::object::{Field, Unary};

impl Assembler<'_> {
    /// A list of numbers and, where they are bytes, strings.
    pub fn data(&mut self, directive: Directive) -> Result {
        use Directive::*;
        // The element's type, as a debug file encodes it.
        let (bytes, element): (u8, &[u8]) = match directive {
            Byte | Literal => (1, b"\x20"),
            Word => (2, b"\x21"),
            Dbyt => (2, b"\x51"),
            Addr => (2, b"\x41\0"),
            FarAddr => (3, b"\x42\0"),
            Dword => (4, b""),
            _ => (1, b""),
        };
        let start = self.segments.mark();
        self.each(|this| {
            if this.token.kind == Kind::String && matches!(directive, Byte | Literal) {
                return this.emit_string(directive);
            }
            let value = this.expression()?;
            let value = match directive {
                LoBytes => this.unary(Unary::Byte0, value),
                HiBytes => this.unary(Unary::Byte1, value),
                BankBytes => this.unary(Unary::Byte2, value),
                Addr if this.settings.is_65816() => this.unary(Unary::Word0, value),
                _ => this.forced_into(bytes, value),
            };
            let value = if directive == Dbyt { this.node(Node::Unary(Unary::SwapBytes, value)) } else { value };
            this.emit_value(value, Field::unsigned(bytes))
        })?;
        self.note_array(start, bytes, element);
        Ok(())
    }

    /// With `force_range`, cuts a value down to some bytes.
    pub fn forced_into(&mut self, bytes: u8, value: Expr) -> Expr {
        let part = [Unary::Byte0, Unary::Word0, Unary::FarAddress, Unary::Dword][usize::from(bytes) - 1];
        if self.settings.has(Feature::ForceRange) { self.unary(part, value) } else { value }
    }

    pub fn asciiz(&mut self) -> Result {
        self.each(|this| this.emit_string(Directive::Asciiz))?;
        self.emit_bytes(&[0])
    }

    fn emit_string(&mut self, directive: Directive) -> Result {
        if self.token.kind == Kind::String {
            let encode = |&c: &u8| if directive == Directive::Literal { c } else { self.settings.encode(c) };
            let bytes: Vec<u8> = self.names.bytes(self.token.name()).iter().map(encode).collect();
            self.emit_bytes(&bytes)?;
        }
        self.string().map(drop)
    }

    /// `.res count [, fill]`
    pub fn reserve(&mut self) -> Result {
        let count = self.constant_in(0..=0xFFFF, "the count")?;
        let fill = self.optional(Self::byte_constant)?;
        self.emit_fill(count as usize, fill)
    }

    /// `.tag struct [, count]`
    pub fn tag(&mut self) -> Result {
        let size = self.struct_size()?;
        let count = self.optional(|this| this.constant_in(1..=0xFF_FFFF, "the count"))?.unwrap_or(1);
        self.emit_fill(size as usize * count as usize, None)
    }

    /// `.incbin "file" [, offset [, count]]`
    pub fn include_binary(&mut self) -> Result {
        let name = self.string()?;
        let (offset, count) = (self.optional(Self::constant)?.unwrap_or(0), self.optional(Self::constant)?);
        let file = self.read_binary(&String::from(self.names.text(name)))?.bytes;
        let rest = usize::try_from(offset).ok().and_then(|offset| file.get(offset..));
        match rest.and_then(|rest| rest.get(..count.and_then(|count| count.try_into().ok()).unwrap_or(rest.len()))) {
            Some(bytes) => self.emit_bytes(bytes),
            None => {
                Err(self.fail(format!("range error: this reaches outside the file, which has {} bytes", file.len())))
            }
        }
    }
}
