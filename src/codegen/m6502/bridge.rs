//! Bridges to cc65's `fastcall`: the last argument and the result in A, X and `sreg`, the others on the C stack.
//! On the Pascal side every argument is in `nespc_args`.

use super::convention::param_types;
use crate::ir::{Function, Linkage, Type};
use std::fmt::Write;

/// About the most that a bridge takes for each argument, and for its result.
pub const BYTES_PER_VALUE: u32 = 20;

/// `label` is the routine as Pascal code calls it.
pub fn bridge(function: &Function, label: &str, arguments: &str) -> String {
    let sizes: Vec<_> = param_types(function).map(Type::bytes).collect();
    let starts = sizes.iter().scan(0, |at, size| Some(std::mem::replace(at, *at + size)));
    let mut params: Vec<_> = starts.zip(sizes.iter().copied()).collect();
    let mut lines = Vec::<String>::new();
    let stack = |verb: &str, size: u32| format!("{verb}{}", ["a", "ax", "eax", "eax"][size as usize - 1]);
    let (entry, declaration) = match &function.linkage {
        Linkage::External { symbol, .. } => {
            for (position, &(at, size)) in params.iter().enumerate() {
                lines.extend(
                    (2..size)
                        .flat_map(|byte| [format!("lda {arguments}+{}", at + byte), format!("sta sreg+{}", byte - 2)]),
                );
                lines.extend([
                    format!("lda {arguments}+{at}"),
                    if size > 1 { format!("ldx {arguments}+{}", at + 1) } else { "ldx #0".into() },
                ]);
                if position + 1 < params.len() {
                    lines.extend([format!(".global {}", stack("push", size)), format!("jsr {}", stack("push", size))]);
                }
            }
            lines.push(format!("jsr {symbol}"));
            match function.result.map_or(0, Type::bytes) {
                3 => lines.push("ldy sreg".into()),
                4 => lines.extend(["ldy sreg+1".into(), format!("sty {arguments}"), "ldy sreg".into()]),
                _ => {}
            }
            (label, format!(".global {symbol}"))
        }
        Linkage::Public { symbol: Some(symbol), .. } => {
            params.reverse();
            for (position, &(at, size)) in params.iter().enumerate() {
                if position > 0 {
                    lines.extend([format!(".global {}", stack("pop", size)), format!("jsr {}", stack("pop", size))]);
                }
                lines.extend(
                    ["sta", "stx"].iter().zip(at..at + size).map(|(store, byte)| format!("{store} {arguments}+{byte}")),
                );
                lines.extend(
                    (2..size)
                        .flat_map(|byte| [format!("lda sreg+{}", byte - 2), format!("sta {arguments}+{}", at + byte)]),
                );
            }
            lines.push(format!("jsr {label}"));
            lines.extend(
                match function.result {
                    Some(Type::Int { bytes: 1, signed: true }) => "ldx #0;cmp #$80;bcc *+3;dex".into(),
                    Some(Type::Int { bytes: 1, .. }) => "ldx #0".into(),
                    Some(Type::Int { bytes: 3, .. }) => "sty sreg;ldy #0;bit sreg;bpl *+3;dey;sty sreg+1".into(),
                    Some(Type::Int { bytes: 4, .. }) => format!("sty sreg;ldy {arguments};sty sreg+1"),
                    _ => String::new(),
                }
                .split_terminator(';')
                .map(String::from),
            );
            (symbol.as_str(), format!(".export {symbol}"))
        }
        _ => return String::new(),
    };
    let (imports, code): (Vec<_>, Vec<_>) = lines.iter().partition(|line| line.starts_with('.'));
    let mut text = format!("\n{declaration}\n");
    let wide = code.iter().any(|line| line.contains(" sreg")).then_some(".globalzp sreg");
    imports.into_iter().map(String::as_str).chain(wide).for_each(|import| _ = writeln!(text, "{import}"));
    _ = writeln!(text, ".proc {entry}");
    code.into_iter().for_each(|line| _ = writeln!(text, "    {line}"));
    text + "    rts\n.endproc\n"
}
