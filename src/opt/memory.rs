//! Which bytes an access can touch.

use crate::ir::{Base, BinOp, Index, Int, Object, ObjectId, Place, Range, Type};
use cranelift_entity::PrimaryMap;

pub type Objects = PrimaryMap<ObjectId, Object>;

pub fn object_of(place: &Place) -> Option<ObjectId> {
    match place.base {
        Base::Object(object) | Base::Within(object, _) => Some(object),
        Base::Pointer(_) => None,
    }
}

/// A pointer that survives layout may lead to hardware or to an interrupt's data, so it counts as volatile.
pub fn is_volatile(objects: &Objects, place: &Place) -> bool {
    object_of(place).is_none_or(|object| objects[object].volatile)
}

pub fn bounds(index: &Index) -> Range {
    Range::new(index.low.into(), index.high.into())
}

/// The offsets at which a place can start, if each index lies in the range that `range_of` gives.
pub fn starts(place: &Place, range_of: impl Fn(&Index) -> Range) -> Range {
    use BinOp::{Add, Mul};
    let terms = place.indexes.iter().map(|index| range_of(index).apply(Mul, Range::exactly(index.stride.into())));
    terms.fold(Range::exactly(place.offset.into()), |sum, term| sum.apply(Add, term))
}

/// The offsets of the first and last byte that an access can touch in its object.
pub fn extent_by(object: &Object, ty: Type, place: &Place, range_of: impl Fn(&Index) -> Range) -> Range {
    let whole = Range::new(0, Int::from(object.size) - 1);
    match (place.base, starts(place, range_of)) {
        (_, Range::EMPTY) => Range::EMPTY,
        (Base::Object(_), Range { low, high }) => {
            Range::new(low, high + Int::from((ty.bytes() - 1) * object.byte_stride)).intersect(whole)
        }
        _ => whole,
    }
}

pub fn extent(object: &Object, ty: Type, place: &Place) -> Range {
    extent_by(object, ty, place, bounds)
}

fn same_but_for_offset(one: &Place, other: &Place) -> bool {
    let term = |index: &Index| (index.value, index.stride);
    one.base == other.base && one.indexes.iter().map(term).eq(other.indexes.iter().map(term))
}

pub fn same_place(one: &Place, other: &Place) -> bool {
    one.offset == other.offset && same_but_for_offset(one, other)
}

/// Whether two accesses to known objects can share a byte.
pub fn may_alias(objects: &Objects, one: (Type, &Place), other: (Type, &Place)) -> bool {
    let Some(object) = object_of(one.1).filter(|&object| object_of(other.1) == Some(object)) else { return false };
    let object = &objects[object];
    let bytes = |(ty, place): (Type, &Place)| {
        let offset = place.offset;
        (0..ty.bytes()).map(move |byte| offset + (byte * object.byte_stride) as i32)
    };
    if same_but_for_offset(one.1, other.1) {
        return bytes(one).any(|byte| bytes(other).any(|theirs| theirs == byte));
    }
    extent(object, one.0, one.1).overlaps(extent(object, other.0, other.1))
}

/// The number that ROM holds at an offset. A pointer is no number until it is linked.
pub fn read_rom(object: &Object, ty: Type, offset: Int) -> Option<Int> {
    let data = object.rom()?;
    let byte = |at: Int| {
        let linked = data
            .pointers
            .iter()
            .any(|pointer| [pointer.at, pointer.at + object.byte_stride].map(Int::from).contains(&at));
        data.bytes.get(usize::try_from(at).ok()?).filter(|_| !linked).map(|&byte| Int::from(byte))
    };
    let mut bytes = (0..ty.bytes()).rev().map(|index| byte(offset + Int::from(index * object.byte_stride)));
    bytes.try_fold(0, |number, byte| Some(number << 8 | byte?)).map(|number| ty.wrap(number))
}
