//! The IR as text.

use super::*;
use std::fmt::{self, Display, Formatter};

fn joined<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Self::Int { bytes, signed } => write!(f, "{}{}", if signed { 'i' } else { 'u' }, 8 * bytes),
            Self::Pointer => f.write_str("ptr"),
        }
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (id, object) in &self.objects {
            write!(f, "{id} {}: {} bytes", object.name, object.size)?;
            match &object.storage {
                Storage::Global => {}
                Storage::Local => write!(f, ", local")?,
                Storage::Absolute(address) => write!(f, ", at ${address:04X}")?,
                Storage::External(symbol) => write!(f, ", external {symbol}")?,
                Storage::Rom(data) => {
                    write!(f, ", rom [{}]", joined(&data.bytes))?;
                    data.pointers.iter().try_for_each(|p| write!(f, ", at {}: {}{:+}", p.at, p.target, p.offset))?;
                }
            }
            let notes = [
                (object.element_size != object.size).then(|| format!("elements of {}", object.element_size)),
                (object.byte_stride != 1).then(|| format!("bytes {} apart", object.byte_stride)),
                object.volatile.then(|| "volatile".to_owned()),
                object.zero_page.then(|| "zero page".to_owned()),
                object.export.as_ref().map(|symbol| format!("public {symbol}")),
            ];
            notes.iter().flatten().try_for_each(|note| write!(f, ", {note}"))?;
            writeln!(f)?;
        }
        self.functions.iter().try_for_each(|(id, function)| write!(f, "\n{id} {}", self.display(function)))
    }
}

impl Program {
    /// One function as text.
    pub fn display<'a>(&'a self, function: &'a Function) -> impl Display + 'a {
        Printer { program: self, function }
    }
}

struct Printer<'a> {
    program: &'a Program,
    function: &'a Function,
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Function { name, result, linkage, interrupt, blocks, .. } = self.function;
        write!(f, "{name}")?;
        result.iter().try_for_each(|ty| write!(f, " -> {ty}"))?;
        match linkage {
            Linkage::Private => {}
            Linkage::Main { symbol } => write!(f, ", main {symbol}")?,
            Linkage::Public { symbol, .. } => write!(f, ", public {}", symbol.as_deref().unwrap_or("to asm"))?,
            Linkage::External { symbol, .. } => write!(f, ", external {symbol}")?,
        }
        writeln!(f, "{}", if *interrupt { ", interrupt" } else { "" })?;
        for block in Cfg::of(self.function).order {
            let params =
                blocks[block].params.iter().map(|&param| format!("{param}: {}", self.op(&self.function[param])));
            writeln!(f, "  {block}({}):", joined(params))?;
            for &value in &blocks[block].insts {
                match &self.function[value] {
                    op @ (Op::Store(..) | Op::Asm(_)) => writeln!(f, "    {}", self.op(op))?,
                    op => writeln!(f, "    {value} = {}", self.op(op))?,
                }
            }
            writeln!(f, "    {}", self.terminator(&blocks[block].terminator))?;
        }
        Ok(())
    }
}

impl Printer<'_> {
    fn values(&self, values: &[Value]) -> String {
        joined(
            values.iter().map(|&value| self.function.as_constant(value).map_or(value.to_string(), |n| n.to_string())),
        )
    }

    fn object(&self, id: ObjectId) -> String {
        format!("{id}.{}", self.program.objects[id].name)
    }

    fn callee(&self, id: FunctionId) -> String {
        format!("{id}.{}", self.program.functions[id].name)
    }

    fn place(&self, place: &Place) -> String {
        let mut text = match place.base {
            Base::Object(object) => self.object(object),
            Base::Pointer(pointer) => format!("{}^", self.values(&[pointer])),
            Base::Within(object, pointer) => format!("{}^ in {}", self.values(&[pointer]), self.object(object)),
        };
        text.extend((place.offset != 0).then(|| format!("{:+}", place.offset)));
        let index = |i: &Index| format!("[{} in {}..{} * {}]", self.values(&[i.value]), i.low, i.high, i.stride);
        text.extend(place.indexes.iter().map(index));
        text
    }

    fn op(&self, op: &Op) -> String {
        match op {
            Op::Const(number) => number.to_string(),
            Op::Param(ty, range) if *range == ty.range() => ty.to_string(),
            Op::Param(ty, range) => format!("{ty} {}..{}", range.low, range.high),
            Op::Binary(op, left, right) => format!("{op:?} {}", self.values(&[*left, *right])).to_lowercase(),
            Op::Wrap(ty, value) => format!("wrap {ty} {}", self.values(&[*value])),
            Op::Load(ty, place) => format!("load {ty} {}", self.place(place)),
            Op::Store(ty, place, value) => format!("store {ty} {}, {}", self.place(place), self.values(&[*value])),
            Op::Address(place) => format!("address {}", self.place(place)),
            Op::Bank(object) => format!("bank of {}", self.place(&Place::object(*object, 0))),
            Op::Expose(value) => format!("expose {}", self.values(&[*value])),
            Op::Call(callee, arguments) => format!("call {}({})", self.callee(*callee), self.values(arguments)),
            Op::Asm(pieces) => {
                let piece = |piece: &AsmPiece| match piece {
                    AsmPiece::Text(text) => format!("{text:?}"),
                    AsmPiece::Object(object) => self.object(*object),
                    AsmPiece::Function(function) => self.callee(*function),
                };
                format!("asm {}", joined(pieces.iter().map(piece)))
            }
        }
    }

    fn terminator(&self, terminator: &Terminator) -> String {
        let operands = self.values(terminator.operands());
        match terminator {
            Terminator::Jump(target, _) => format!("jump {target}({operands})"),
            Terminator::Branch(_, yes, no) => format!("branch {operands}, {yes}, {no}"),
            Terminator::Switch(_, cases, default) => {
                let cases = cases.iter().map(|(range, block)| format!("{}..{}: {block}", range.low, range.high));
                format!("switch {operands} [{}], {default}", joined(cases))
            }
            Terminator::Return(_) => format!("return {operands}").trim_end().to_owned(),
            Terminator::Unreachable => "unreachable".to_owned(),
        }
    }
}
