//! The values of expressions and symbols.

use super::modules::OWN;
use super::{Fault, Linker};
use crate::object::{Binary, Expr, ExprId, MAX_DEPTH, Message, Unary, Value};

/// A value, or the reason that there is none.
type Evaluated = Result<i64, String>;

/// The most parts of an address that are followed in search of its segment.
const MAX_STEPS: u32 = 10_000;

impl Linker {
    pub fn evaluate(&self, module: usize, expr: ExprId, depth: u32) -> Evaluated {
        if depth > 2 * MAX_DEPTH {
            return Err("its symbols are defined in a circle, or nest too deeply".into());
        }
        let part = |expr| self.evaluate(module, expr, depth + 1);
        match self.modules[module].object.exprs[expr] {
            Expr::Literal(value) => Ok(value),
            Expr::Import(import) => self.symbol_value(self.modules[module].imports[import as usize], depth + 1),
            Expr::Section(section) => {
                let placement = self.modules[module].placements[section as usize];
                match &self.segments[placement.segment] {
                    segment if segment.home.is_none() && !self.is_laid_out => {
                        Err("it needs an address that is not yet known".into())
                    }
                    segment => Ok(segment.address() + i64::from(placement.offset)),
                }
            }
            Expr::Unary(Unary::Bank, label) => self.bank(module, label, depth + 1),
            Expr::Unary(operator, operand) => Ok(operator.apply(part(operand)?).unwrap_or_default()),
            Expr::Binary(operator, left, right) => {
                let left = part(left)?;
                if let Some(decided) = operator.short_circuit(left) {
                    return Ok(decided);
                }
                // Unlike the assembler, ld65 shifts with the processor's own instructions.
                match (operator, part(right)?) {
                    (Binary::ShiftLeft, right) => Ok(left.wrapping_shl(right as u32)),
                    (Binary::ShiftRight, right) => Ok(left.wrapping_shr(right as u32)),
                    (_, right) => operator.apply(left, right).ok_or_else(|| "it divides by zero".into()),
                }
            }
        }
    }

    pub fn value(&self, module: usize, value: Value, depth: u32) -> Evaluated {
        match value {
            Value::Constant(value) => Ok(value.into()),
            Value::Expr(expr) => self.evaluate(module, expr, depth),
        }
    }

    pub fn symbol_value(&self, symbol: usize, depth: u32) -> Evaluated {
        let (name, symbol) = (&self.symbols.keys()[symbol], &self.symbols[symbol]);
        if let Some(value) = symbol.known_value.get() {
            return Ok(value);
        }
        let definition = symbol.definition.ok_or_else(|| format!("`{name}` is not defined"))?;
        self.value(definition.module, definition.value, depth).inspect(|&value| symbol.known_value.set(Some(value)))
    }

    fn bank(&self, module: usize, label: ExprId, depth: u32) -> Evaluated {
        let segment = self.segment_of(module, Value::Expr(label)).ok_or("the argument of `.bank` is not a label")?;
        let (area, _) = self.segments[segment].home.ok_or("the argument of `.bank` is in no memory area")?;
        let missing =
            || format!("`.bank` needs a `bank` attribute on the memory area {}", self.config.areas.keys()[area]);
        self.evaluate(OWN, self.config.areas[area].bank.ok_or_else(missing)?, depth)
    }

    /// The segment of a value that is one address plus or minus constants.
    pub fn segment_of(&self, module: usize, value: Value) -> Option<usize> {
        let (mut pending, mut found) = (smallvec::SmallVec::<[_; 4]>::from_elem((module, value), 1), None);
        for _ in 0..MAX_STEPS {
            let Some((module, value)) = pending.pop() else { return found };
            let Value::Expr(expr) = value else { continue };
            match self.modules[module].object.exprs[expr] {
                Expr::Literal(_) => {}
                Expr::Section(section) if found.is_none() => {
                    found = Some(self.modules[module].placements[section as usize].segment)
                }
                Expr::Import(import) => {
                    let definition = self.symbols[self.modules[module].imports[import as usize]].definition?;
                    // A label that is a plain number, such as `__DATA_LOAD__`, is an address in no segment.
                    let is_number = |expr| matches!(self.modules[OWN].object.exprs[expr], Expr::Literal(_));
                    if definition.module == OWN
                        && definition.is_label
                        && matches!(definition.value, Value::Expr(expr) if is_number(expr))
                    {
                        return None;
                    }
                    pending.push((definition.module, definition.value));
                }
                Expr::Binary(Binary::Add | Binary::Subtract, left, right) => {
                    pending.extend([left, right].map(|part| (module, Value::Expr(part))))
                }
                _ => return None,
            }
        }
        None
    }

    pub fn check_assertions(&mut self) {
        for &module in &self.order {
            let object = &self.modules[module].object;
            for assertion in &object.assertions {
                let message = match self.evaluate(module, assertion.expr, 0) {
                    Ok(0) if assertion.is_error => Message::error(object.text(assertion.message)),
                    Ok(0) => Message::warning(object.text(assertion.message)),
                    Ok(_) => continue,
                    Err(cause) => Message::warning(format!("this assertion cannot be checked: {cause}")),
                };
                match message.at(object.trace(assertion.lines)) {
                    error if error.is_error() => self.faults.push(Fault::Other(error.into())),
                    warning => self.warnings.push(warning),
                }
            }
        }
    }
}
