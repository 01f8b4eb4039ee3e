//! An object for each variable.

use super::object_of;
use crate::ir::*;
use crate::sema::types::{Kind, TypeId, Types};
use crate::sema::{Tree, tree};

pub fn objects(tree: &Tree) -> PrimaryMap<ObjectId, Object> {
    let object = |variable: &tree::Variable| {
        let ty = if variable.by_reference { TypeId::POINTER } else { variable.ty };
        let mut object = Object::new(&variable.name, variable.span, tree.types[ty].size, storage(&variable.storage));
        let mut element = ty;
        while let Kind::Array(_, inner) = tree.types[element].kind {
            element = inner;
        }
        object.element_size = tree.types[element].size;
        object.bank = variable.bank;
        list_fields(&tree.types, element, String::new(), 0, &mut object.fields);
        Object { volatile: variable.volatile, zero_page: variable.zero_page, export: variable.export.clone(), ..object }
    };
    tree.variables.values().map(object).collect()
}

fn storage(storage: &tree::Storage) -> Storage {
    match storage {
        tree::Storage::Global => Storage::Global,
        tree::Storage::Local(_) => Storage::Local,
        tree::Storage::Absolute(address) => Storage::Absolute(*address),
        tree::Storage::External(symbol) => Storage::External(symbol.clone()),
        tree::Storage::Rom(data) => {
            let relocation = |&(at, target, offset)| Relocation { at, target: object_of(target), offset };
            Storage::Rom(Data { bytes: data.bytes.clone(), pointers: data.pointers.iter().map(relocation).collect() })
        }
    }
}

fn list_fields(types: &Types, ty: TypeId, name: String, offset: u32, fields: &mut Vec<Field>) {
    match types[ty].kind {
        _ if types[ty].size == 0 => {}
        Kind::Record(_) => {
            for field in types.fields(ty) {
                let path = if name.is_empty() { field.name.clone() } else { format!("{name}.{}", field.name) };
                list_fields(types, field.ty, path, offset + field.offset, fields);
            }
        }
        _ => fields.push(Field { name, offset, size: types[ty].size }),
    }
}
