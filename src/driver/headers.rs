//! What a program or unit offers to other languages: an include file for ca65, and a header for cc65.

use super::bundle::marked;
use super::outputs::{MARK, Output};
use crate::isa::Mnemonic;
use crate::sema::Tree;
use crate::sema::tree::{Int, Mode, Module, Routine, Storage};
use crate::sema::types::{Field, Kind, TypeId};
use crate::target::Target;
use indexmap::{IndexMap, IndexSet};
use std::path::Path;

const C_KEYWORDS: &str = "asm auto break case cdecl char const continue default do double else enum extern far fastcall \
    float for goto if inline int long near register restrict return short signed sizeof static struct switch typedef \
    union unsigned void volatile while";

/// Both files, named after the source. `arguments` is the symbol of the argument bytes.
pub fn headers(tree: &Tree, source: &Path, arguments: &str) -> Vec<Output> {
    let name = Path::new(source.file_name().unwrap_or_default());
    let Some(module) = tree.modules.last() else { return Vec::new() };
    let interface = Interface { tree, module };
    vec![
        Output::new(name.with_extension("inc"), marked(";", &interface.for_ca65(arguments))),
        Output::new(
            name.with_extension("h"),
            format!("/* {MARK}. The next build replaces this file. */\n{}", interface.for_c()),
        ),
    ]
}

struct Interface<'a> {
    tree: &'a Tree,
    module: &'a Module,
}

impl<'a> Interface<'a> {
    /// The source's own, and the members of other units' enumerations that public routines take.
    fn constants(&self) -> impl Iterator<Item = (&'a str, Int)> {
        let parameters = self.routines().flat_map(|(_, routine)| &routine.signature.parameters);
        let taken: IndexSet<_> = parameters.map(|it| it.ty).filter(|ty| self.tree.types.is_enum(*ty)).collect();
        let all = self.tree.modules.iter().flat_map(|module| &module.constants);
        let offered = self.module.constants.iter().chain(all.filter(|(.., ty)| taken.contains(ty)));
        let mut constants = IndexMap::new();
        offered.for_each(|(name, value, _)| _ = constants.entry(name.as_str()).or_insert(*value));
        constants.into_iter()
    }

    /// The named records, each after those that it holds.
    fn records(&self) -> Vec<(&'a str, TypeId, Vec<&'a Field>)> {
        let records = self.module.types.iter().filter_map(|(name, ty)| match &self.tree.types[*ty].kind {
            Kind::Record(fields) if name.is_ascii() => Some((name.as_str(), *ty, fields.values().collect())),
            _ => None,
        });
        let mut records: Vec<_> = records.collect();
        records.sort_by_key(|(_, ty, _)| self.tree.types[*ty].depth);
        records
    }

    fn routines(&self) -> impl Iterator<Item = (&'a str, &'a Routine)> {
        let public =
            self.tree.routines.values().filter_map(|routine| Some((routine.directives.public.as_deref()?, routine)));
        public.filter(|(symbol, _)| !Target::is_runtime_symbol(symbol))
    }

    fn for_ca65(&self, arguments: &str) -> String {
        let guard = format!("{}_PASCAL_INCLUDED", ascii(&self.module.name));
        let mut text = format!(".ifndef {guard}\n{guard} = 1\n\n");
        for (name, value) in self.constants() {
            // One letter may be a register or an address size.
            let is_reserved = name.len() == 1 && "afsxyz".contains(&name.to_lowercase())
                || Mnemonic::named(&name.to_lowercase()).is_some();
            text += &format!("{}{name} = {value}\n", if is_reserved || !name.is_ascii() { "; " } else { "" });
        }
        for (name, ty, fields) in self.records() {
            text += &format!("\n{name}_SIZE = {}\n", self.tree.types[ty].size);
            let fields = fields.iter().filter(|field| field.name.is_ascii() && field.name != "SIZE");
            text.extend(fields.map(|field| format!("{name}_{} = {}\n", field.name, field.offset)));
        }
        // `.global` takes its address size from the current segment.
        text += &format!("\n.pushseg\n.code\n.globalzp {arguments}\n");
        for variable in self.tree.variables.values() {
            let size = if variable.zero_page { "zp" } else { "" };
            text.extend(variable.export.iter().map(|symbol| format!(".global{size} {symbol}\n")));
        }
        text.extend(self.routines().map(|(symbol, _)| format!(".global {symbol}\n")));
        if self.module.is_unit {
            text += &format!(".global {}_init\n", ascii(&self.module.name));
        }
        text + ".popseg\n\n.endif\n"
    }

    fn for_c(&self) -> String {
        let guard = format!("{}_PASCAL_H", ascii(&self.module.name).to_uppercase());
        let mut text = format!("#ifndef {guard}\n#define {guard}\n\n");
        for (name, value) in self.constants().filter(|(name, _)| name.is_ascii()) {
            text += &match i16::try_from(value) {
                Ok(value) => format!("enum {{ {} = {value} }};\n", c_name(name)),
                Err(_) => format!("#define {} ({value}L)\n", c_name(name)),
            };
        }
        for (name, _, fields) in self.records().into_iter().filter(|(.., fields)| !fields.is_empty()) {
            let fields =
                fields.iter().map(|field| format!("    {};\n", self.declare(field.ty, c_name(&ascii(&field.name)))));
            text += &format!("\ntypedef struct {{\n{}}} {};\n", fields.collect::<String>(), c_name(name));
        }
        text += "\n";
        for variable in self.tree.variables.values() {
            let Some(name) = variable.export.as_deref().and_then(|symbol| symbol.strip_prefix('_')) else { continue };
            let constant = if matches!(variable.storage, Storage::Rom(_)) { "const " } else { "" };
            text += &format!("extern {constant}{};\n", self.declare(variable.ty, name.into()));
            if variable.zero_page {
                text += &format!("#pragma zpsym (\"{name}\")\n");
            }
        }
        for (symbol, routine) in self.routines().filter(|(_, routine)| routine.directives.cdecl) {
            text.extend(symbol.strip_prefix('_').map(|name| self.prototype(name, routine)));
        }
        if self.module.is_unit {
            text += &format!("void {}_init(void);\n", ascii(&self.module.name));
        }
        text + "\n#endif\n"
    }

    fn prototype(&self, name: &str, routine: &Routine) -> String {
        let mut parameters = Vec::new();
        let hidden_result = routine.result.filter(|&result| self.tree.variables[result].by_reference);
        let modes = routine.signature.parameters.iter().map(|parameter| parameter.mode);
        for (id, mode) in
            hidden_result.map(|id| (id, Mode::Out)).into_iter().chain(routine.parameters.iter().copied().zip(modes))
        {
            let variable = &self.tree.variables[id];
            let (is_read, mut ty) = (matches!(mode, Mode::Value | Mode::Const), variable.ty);
            while let Kind::Array(_, element) | Kind::OpenArray(element) = self.tree.types[ty].kind {
                ty = element;
            }
            parameters.push(match self.scalar(ty) {
                Some(scalar) if !variable.by_reference => scalar,
                scalar => {
                    format!("{}{}*", if is_read { "const " } else { "" }, scalar.unwrap_or("unsigned char".into()))
                }
            });
            parameters.extend(variable.high.and_then(|high| self.scalar(self.tree.variables[high].ty)));
        }
        let result = routine.signature.result.filter(|_| hidden_result.is_none()).and_then(|ty| self.scalar(ty));
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        format!("{} __fastcall__ {name}({parameters});\n", result.unwrap_or("void".into()))
    }

    /// A C declaration. What C has no type for becomes bytes.
    fn declare(&self, ty: TypeId, name: String) -> String {
        let size = self.tree.types[ty].size;
        match (self.scalar(ty), &self.tree.types[ty].kind) {
            (Some(scalar), _) => format!("{scalar} {name}"),
            (_, Kind::Array(_, element)) => {
                self.declare(*element, format!("{name}[{}]", size / self.tree.types[*element].size.max(1)))
            }
            _ => format!("unsigned char {name}[{size}]"),
        }
    }

    /// The C type that has a name of its own.
    fn scalar(&self, id: TypeId) -> Option<String> {
        let ty = &self.tree.types[id];
        let integer = [(1, "char"), (2, "int"), (4, "long")].into_iter().find(|(size, _)| *size == ty.size);
        match &ty.kind {
            Kind::Ordinal(..) | Kind::Fixed | Kind::Set(_) | Kind::Routine(_) | Kind::Handle(_) => {
                integer.map(|(_, name)| format!("{}signed {name}", if ty.signed { "" } else { "un" }))
            }
            Kind::Pointer(_) => Some("void*".into()),
            Kind::Record(fields) if !fields.is_empty() => self
                .module
                .types
                .iter()
                .find(|(name, named)| *named == id && name.is_ascii())
                .map(|(name, _)| c_name(name)),
            _ => None,
        }
    }
}

pub fn ascii(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}

fn c_name(name: &str) -> String {
    if C_KEYWORDS.split_whitespace().any(|keyword| keyword == name) { format!("{name}_") } else { name.into() }
}
