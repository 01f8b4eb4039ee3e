//! Compressing a nametable for `runtime/nes/screen.s`, which describes the format.

const WINDOW: usize = 64;
/// The distances that have a one-byte code: the tile or the block of 2 by 2 to the left, and those above.
const NEAR: [usize; 4] = [1, 2, 32, 64];
const LONGEST: usize = 64;
const LONGEST_NEAR: usize = 32;

/// The shortest stream that gives these bytes.
pub fn pack(bytes: &[u8]) -> Vec<u8> {
    // Working backwards: the size of the rest from each place, and its first step.
    let (mut sizes, mut steps) = (vec![0; bytes.len() + 1], vec![(0, 0); bytes.len()]);
    // How far the bytes from here on repeat those at each distance, the furthest first.
    let mut matching = [0u16; WINDOW];
    for at in (0..bytes.len()).rev() {
        let behind = &bytes[at.saturating_sub(WINDOW)..at];
        let matching = &mut matching[WINDOW - behind.len()..];
        for (length, byte) in matching.iter_mut().zip(behind) {
            *length = if *byte == bytes[at] { length.saturating_add(1) } else { 0 };
        }
        let longest = |distance: &usize| matching[behind.len() - distance];
        let near = NEAR.into_iter().filter(|distance| *distance <= at).max_by_key(longest);
        let most = matching.iter().copied().max();
        let far = matching.iter().position(|length| Some(*length) == most).map(|place| behind.len() - place);
        // The least size and the shortest length that gives it, if a step's size is `code` and `each` for each byte.
        let cheapest = |limit: usize, code: i32, each: i32| {
            let rests = (1..).zip(&sizes[at + 1..]).take(limit);
            rests.map(|(length, rest)| (code + each * length + rest) << 8 | length).min().unwrap_or(i32::MAX)
        };
        let copies = [(near, LONGEST_NEAR, 1), (far, LONGEST, 2)].into_iter().filter_map(|(distance, limit, code)| {
            distance.map(|distance| (cheapest(limit.min(longest(&distance).into()), code, 0), distance))
        });
        let (choice, distance) = copies.fold((cheapest(LONGEST, 1, 1), 0), Ord::min);
        (sizes[at], steps[at]) = (choice >> 8, (usize::from(choice as u8), distance));
    }

    let (mut packed, mut at) = (Vec::new(), 0);
    while at < bytes.len() {
        let (length, distance) = steps[at];
        let count = length as u8 - 1;
        match NEAR.iter().position(|near| *near == distance).filter(|_| length <= LONGEST_NEAR) {
            Some(near) => packed.push(0x80 | (near as u8) << 5 | count),
            None if distance > 0 => packed.extend([0x40 | count, distance as u8]),
            None => packed.extend([count].iter().chain(&bytes[at..at + length])),
        }
        at += length;
    }
    packed
}
