//! `.enum`, `.struct` and `.union`.

use super::expr::Expr;
use super::symbols::Role;
use super::token::{Directive, Kind};
use super::{Assembler, Result};
use crate::object::{AddressSize, Binary, ScopeKind};

const MAX_SIZE: i64 = 0xFF_FFFF;

impl Assembler<'_> {
    pub fn enumeration(&mut self) -> Result {
        let is_named = self.enter_named(ScopeKind::Enum)?;
        let (mut base, mut offset) = (Expr::Number(0), 0);
        self.members(&[Directive::EndEnum], |this| {
            let name = this.identifier()?;
            let symbol = this.symbol_here(name);
            if this.accept(Kind::EQUALS) {
                (base, offset) = (this.expression()?, 0);
            }
            // The sum is left unfolded, as in ca65, where it keeps the base's address size.
            let value = match (this.plain_value(base), offset) {
                (_, 0) => base,
                (Some(0), _) => Expr::Number(offset),
                _ => this.node(super::expr::Node::Binary(Binary::Add, base, Expr::Number(offset))),
            };
            offset += 1;
            this.define(symbol, value, Role::Constant)
        });
        if is_named {
            self.leave_scope(None);
        }
        self.expect(Kind::Directive(Directive::EndEnum), "`.endenum`").map(drop)
    }

    /// A struct or union, whose size it returns. One without a name continues the offsets of the one around it.
    pub fn record(&mut self, directive: Directive, outer_offset: i64) -> Result<i64> {
        let is_named = self.enter_named(ScopeKind::Struct)?;
        let (mut offset, mut size) = (if is_named { 0 } else { outer_offset }, 0);
        self.members(&[Directive::EndStruct, Directive::EndUnion], |this| {
            let name = (this.token.kind == Kind::Identifier).then(|| this.take().name());
            let symbol = name.map(|name| this.symbol_here(name));
            symbol.map(|symbol| this.define(symbol, Expr::Number(offset), Role::Constant)).transpose()?;
            let member = this.member_size(&mut offset)?;
            if let Some(symbol) = symbol {
                this.symbols[symbol].size = Some(member as u32);
            }
            (offset, size) = if directive == Directive::Struct {
                (offset + member, size + member)
            } else {
                (offset, size.max(member))
            };
            Ok(())
        });
        if is_named {
            self.leave_scope(Some(size as u32));
        }
        match directive {
            Directive::Struct => self.expect(Kind::Directive(Directive::EndStruct), "`.endstruct`").map(|_| size),
            _ => self.expect(Kind::Directive(Directive::EndUnion), "`.endunion`").map(|_| size),
        }
    }

    fn member_size(&mut self, offset: &mut i64) -> Result<i64> {
        use Directive::*;
        let Kind::Directive(
            directive @ (Byte | Dbyt | Word | Addr | FarAddr | Dword | Res | Org | Tag | Struct | Union),
        ) = self.token.kind
        else {
            return Err(self.expected("a member's storage, such as `.byte`, `.word`, `.res` or `.tag`"));
        };
        self.advance();
        let unit = match directive {
            Struct | Union => return self.nested(|this| this.record(directive, *offset)),
            Org => {
                *offset = self.constant_in(-MAX_SIZE..=MAX_SIZE, "the address")?;
                return Ok(0);
            }
            Tag => self.struct_size()?.into(),
            Byte | Res => 1,
            FarAddr => 3,
            Dword => 4,
            _ => 2,
        };
        if self.token.ends_line() && directive != Res {
            return Ok(unit);
        }
        Ok(unit * self.constant_in(1..=MAX_SIZE / unit.max(1), "the count")?)
    }

    fn enter_named(&mut self, kind: ScopeKind) -> Result<bool> {
        let is_named = self.token.kind == Kind::Identifier;
        if is_named {
            let name = self.take().name();
            self.enter_scope(name, kind, Some(AddressSize::Absolute), None)?;
        }
        self.end_line().map(|()| is_named)
    }

    /// Reads lines up to one of `ends`. Macros and conditionals work among the members.
    fn members(&mut self, ends: &[Directive], mut member: impl FnMut(&mut Self) -> Result) {
        loop {
            match self.token.kind {
                Kind::End => return,
                Kind::Directive(directive) if ends.contains(&directive) => return,
                Kind::LineEnd => self.advance(),
                Kind::Condition(_) => self.conditionals(),
                _ => self.line(|this| {
                    if let Some(definition) = this.macro_here() { this.call_macro(&definition) } else { member(this) }
                }),
            }
        }
    }
}
