//! Compressing a nametable for `runtime/nes/screen.s`, which describes the format.

const WINDOW: usize = 64;
/// The distances that have a one-byte code: the tile or the block of 2 by 2 to the left, and those above.
const NEAR: [usize; 4] = [1, 2, 32, 64];
const LONGEST: usize = 64;
const LONGEST_NEAR: usize = 32;

/// The shortest stream that gives these bytes.
pub fn pack(bytes: &[u8]) -> Vec<u8> {
    // Working backwards: the size of the rest from each place, and its first step's length and distance.
    let mut best = vec![(0, 0, 0); bytes.len() + 1];
    let mut matching = [0; WINDOW + 1];
    for at in (0..bytes.len()).rev() {
        let reach = 1..=WINDOW.min(at);
        for distance in reach.clone() {
            matching[distance] = if bytes[at] == bytes[at - distance] { matching[distance] + 1 } else { 0 };
        }
        let longest = |distance: &usize| matching[*distance];
        let near = NEAR.into_iter().filter(|distance| *distance <= at).max_by_key(longest);
        let mut choice = (usize::MAX, 0, 0);
        for (distance, limit, size) in [(near, LONGEST_NEAR, 1), (reach.max_by_key(longest), LONGEST, 2)] {
            let Some(distance) = distance else { continue };
            for length in 1..=limit.min(matching[distance]) {
                choice = choice.min((size + best[at + length].0, length, distance));
            }
        }
        for length in 1..=LONGEST.min(bytes.len() - at) {
            choice = choice.min((1 + length + best[at + length].0, length, 0));
        }
        best[at] = choice;
    }

    let (mut packed, mut at) = (Vec::new(), 0);
    while at < bytes.len() {
        let (_, length, distance) = best[at];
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
