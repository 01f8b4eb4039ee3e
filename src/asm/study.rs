//! What is known of an expression so far: its value, if any, and the address size that ca65 gives it.
//! The rules decide between zero-page and absolute operands, so every oddity here shows in the output.

use super::expr::{Expr, Node};
use super::symbols::{Linkage, SymbolId};
use super::token::Position;
use super::{Assembler, Reported, Result};
use crate::object::{AddressSize, Binary, MAX_DEPTH, Message, Unary};
use smallvec::{SmallVec, smallvec};

/// The most operators and operands in one expression, once its symbols are written out.
const MAX_STEPS: u32 = 100_000;

pub struct Study {
    /// `None` if the expression is not a sum of multiples of sections and imports.
    sum: Option<Sum>,
    /// `None` if it depends on a symbol of which nothing is known.
    pub size: Option<AddressSize>,
}

struct Sum {
    constant: i64,
    terms: SmallVec<[(Base, i64); 2]>,
}

#[derive(Clone, Copy, PartialEq)]
enum Base {
    Section(u32),
    Import(SymbolId),
}

/// Counts the steps of a walk through an expression, which symbols can make circular or enormous.
#[derive(Default)]
pub struct Walk {
    pub steps: u32,
}

pub type Fault = &'static str;

impl Walk {
    pub fn step(&mut self, depth: u32) -> std::result::Result<(), Fault> {
        self.steps += 1;
        match (depth > MAX_DEPTH, self.steps > MAX_STEPS) {
            (true, _) => Err("this expression is circular, or nests more than 1000 deep"),
            (_, true) => Err("this expression has over 100000 parts once its symbols are written out"),
            _ => Ok(()),
        }
    }
}

impl Study {
    pub fn value(&self) -> Option<i64> {
        self.sum.as_ref().filter(|sum| sum.terms.is_empty()).map(|sum| sum.constant)
    }

    fn new(value: Option<i64>, size: Option<AddressSize>) -> Self {
        Self { sum: value.map(|constant| Sum { constant, terms: SmallVec::new() }), size }
    }

    fn based(base: Base, offset: u32, size: Option<AddressSize>) -> Self {
        Self { sum: Some(Sum { constant: offset.into(), terms: smallvec![(base, 1)] }), size }
    }

    fn unary(self, operator: Unary) -> Self {
        use AddressSize::*;
        let size = match operator {
            Unary::Negate => return Self { sum: self.sum.map(|sum| sum.times(-1)), ..self },
            Unary::BitNot | Unary::SwapBytes | Unary::Bank => self.size,
            Unary::Not | Unary::Byte0 | Unary::Byte1 | Unary::Byte2 | Unary::Byte3 => Some(ZeroPage),
            Unary::Word0 | Unary::Word1 => Some(Absolute),
            Unary::NearAddress => self.size.max(Some(Absolute)),
            Unary::FarAddress => Some(Far),
            Unary::Dword => Some(Long),
        };
        // These two keep the upper bits, for the range check to find.
        let kept = if matches!(operator, Unary::SwapBytes | Unary::NearAddress) { !0xFFFF } else { 0 };
        Self::new(self.value().and_then(|value| Some(operator.apply(value)? | value & kept)), size)
    }

    fn binary(self, operator: Binary, right: Self) -> std::result::Result<Self, Fault> {
        use Binary::*;
        let wider = self.size.zip(right.size).map(|(left, right)| left.max(right));
        let (left_value, right_value) = (self.value(), right.value());
        let sums = self.sum.zip(right.sum);
        let sum = match (operator, left_value, right_value) {
            (Add, ..) => sums.map(|(left, right)| left.plus(right)),
            (Subtract, ..) => sums.map(|(left, right)| left.plus(right.times(-1))),
            (Multiply, Some(factor), _) => sums.map(|(_, right)| right.times(factor)),
            (Multiply, _, Some(factor)) => sums.map(|(left, _)| left.times(factor)),
            _ => {
                let operands = left_value.zip(right_value);
                let value =
                    operands.map(|(left, right)| operator.apply(left, right).ok_or("division by zero")).transpose()?;
                let size = match operator {
                    Equal | NotEqual | Less | Greater | LessEqual | GreaterEqual | And | Or | Xor => {
                        Some(AddressSize::ZeroPage)
                    }
                    _ if value.is_some() => self.size,
                    _ => wider,
                };
                return Ok(Self::new(value, size));
            }
        };
        Ok(Self { sum, size: wider })
    }
}

impl Sum {
    fn times(mut self, factor: i64) -> Self {
        self.constant = self.constant.wrapping_mul(factor);
        self.terms.retain(|(_, count)| {
            *count = count.wrapping_mul(factor);
            *count != 0
        });
        self
    }

    fn plus(mut self, other: Self) -> Self {
        self.constant = self.constant.wrapping_add(other.constant);
        for (base, count) in other.terms {
            match self.terms.iter_mut().find(|term| term.0 == base) {
                Some(term) => term.1 = term.1.wrapping_add(count),
                None => self.terms.push((base, count)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self
    }
}

impl Assembler<'_> {
    /// Studies an expression of the current statement.
    pub fn study_now(&mut self, expr: Expr) -> Result<Study> {
        self.study(expr).map_err(|fault| self.fail(fault))
    }

    pub fn value_of(&mut self, expr: Expr) -> Result<Option<i64>> {
        if let Expr::Number(value) = expr { Ok(Some(value)) } else { Ok(self.study_now(expr)?.value()) }
    }

    pub fn study(&mut self, expr: Expr) -> std::result::Result<Study, Fault> {
        let mut walk = Walk::default();
        let study = self.study_part(expr, 0, &mut walk);
        self.spend(walk.steps as usize / 2).map_err(|_| "too much work")?;
        let mut study = study?;
        if let Some(sum) = &study.sum {
            // Of several sections, only the first counts.
            let section = sum.terms.iter().find(|term| matches!(term.0, Base::Section(_)));
            let imports = sum.terms.iter().filter(|term| matches!(term.0, Base::Import(_)));
            let largest = section.into_iter().chain(imports).map(|term| self.base_size(term.0)).max();
            study.size = largest.unwrap_or(study.size.max(Some(AddressSize::of(sum.constant))));
        }
        Ok(study)
    }

    fn base_size(&self, base: Base) -> Option<AddressSize> {
        match base {
            Base::Section(section) => Some(self.object.sections[section as usize].address_size),
            Base::Import(symbol) => self.symbols[symbol].address_size,
        }
    }

    fn study_part(&self, expr: Expr, depth: u32, walk: &mut Walk) -> std::result::Result<Study, Fault> {
        walk.step(depth)?;
        let mut part = |expr| self.study_part(expr, depth + 1, walk);
        Ok(match self.symbols.resolve(expr) {
            Expr::Number(value) => Study::new(Some(value), Some(AddressSize::of(value))),
            Expr::Address { section, offset } => {
                let base = Base::Section(section);
                Study::based(base, offset, self.base_size(base).max(Some(AddressSize::of(offset.into()))))
            }
            Expr::Unnamed(index) => match self.symbols.unnamed.address(index) {
                Some(address) => part(address)?,
                None => Study::new(None, None),
            },
            Expr::Symbol(id) => match (&self.symbols[id], self.symbols[id].value) {
                (symbol, Some(value)) => {
                    part(value).map(|study| Study { size: symbol.address_size.or(study.size), ..study })?
                }
                (symbol, None) if symbol.linkage == Linkage::Import => {
                    Study::based(Base::Import(id), 0, symbol.address_size)
                }
                (symbol, None) => Study::new(None, symbol.address_size.or_else(|| self.symbols.borrowed_size(id))),
            },
            Expr::Node(node) => match self.nodes[node as usize] {
                Node::Unary(operator, operand) => part(operand)?.unary(operator),
                Node::Binary(operator, left, right) => {
                    let left = part(left)?;
                    match left.value().map(|value| operator.short_circuit(value)) {
                        Some(decided @ Some(_)) => Study::new(decided, Some(AddressSize::ZeroPage)),
                        _ => left.binary(operator, part(right)?)?,
                    }
                }
            },
        })
    }

    /// Explains why an expression has no value yet.
    pub fn not_constant(&mut self, start: Position, expr: Expr) -> Reported {
        let mut error = Message::error("expected a constant expression");
        let mut pending = vec![expr];
        while let Some(expr) = pending.pop() {
            match expr {
                Expr::Node(node) => match self.nodes[node as usize] {
                    Node::Unary(_, operand) => pending.push(operand),
                    Node::Binary(_, left, right) => pending.extend([left, right]),
                },
                Expr::Symbol(id) if self.plain_value(expr).is_none() => {
                    let (symbol, name) = (&self.symbols[id], self.names.text(self.symbols[id].name));
                    error = error.hint(match symbol.value {
                        None if self
                            .symbols
                            .outer_definition(id)
                            .is_some_and(|outer| self.symbols[outer].value.is_some()) =>
                        {
                            format!("`{name}` might yet be defined in this scope: write `::{name}` for the outer one")
                        }
                        None if symbol.linkage != Linkage::Import => format!("`{name}` is not defined above this line"),
                        _ => format!("the value of `{name}` is not known until the program is linked"),
                    });
                }
                _ => {}
            }
        }
        self.report_at(start, error)
    }
}
