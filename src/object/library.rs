//! ar65 libraries: whole object files, followed by an index of their names.

use super::read::{Cursor, Result};
use super::write::{push_counted, push_number};

const MAGIC: [u8; 4] = *b"naUz";
const VERSION: u16 = 0x0D;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Library<'a> {
    pub members: Vec<Member<'a>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member<'a> {
    pub name: String,
    pub modified: u32,
    /// The object file, read only if a program needs it.
    pub bytes: &'a [u8],
}

impl<'a> Library<'a> {
    pub fn is_library(file: &[u8]) -> bool {
        file.starts_with(&MAGIC)
    }

    pub fn from_bytes(file: &'a [u8]) -> Result<Self> {
        let mut header = Cursor::open(file, MAGIC, VERSION)?;
        let _flags = header.take(2)?;
        let mut index = Cursor::at(file, header.u32()? as usize)?;
        let members = (0..index.number()?).map(|_| {
            let (name, _flags) = (String::from_utf8_lossy(index.counted()?).into_owned(), index.take(2)?);
            let (modified, offset, size) = (index.u32()?, index.u32()?, index.u32()?);
            Ok(Member { name, modified, bytes: Cursor::at(file, offset as usize)?.take(size as usize)? })
        });
        Ok(Self { members: members.collect::<Result<_>>()? })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = [&MAGIC[..], &VERSION.to_le_bytes(), &[0; 6]].concat();
        let mut index = Vec::new();
        push_number(&mut index, self.members.len() as u32);
        for member in &self.members {
            push_counted(&mut index, member.name.as_bytes());
            index.extend([0; 2]);
            index
                .extend([member.modified, file.len() as u32, member.bytes.len() as u32].map(u32::to_le_bytes).concat());
            file.extend_from_slice(member.bytes);
        }
        let index_offset = file.len() as u32;
        file[8..12].copy_from_slice(&index_offset.to_le_bytes());
        file.append(&mut index);
        file
    }
}
