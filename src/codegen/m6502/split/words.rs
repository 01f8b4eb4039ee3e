//! Rows of bytes as rows of words, and the shifts of those. An odd byte on top stays a byte.

use super::{Bytes, Splitter};
use crate::codegen::m6502::lir::{CarryIn, Home, Kind, Var};
use crate::ir::{BinOp, Range};
use rustc_hash::FxHashMap;

/// The most places by which several words are rolled together. Beyond that, each is quicker shifted by itself in A.
const LONGEST_ROLL: u32 = 3;

/// The places by which words move in a right shift of so many bytes. The rest is left to the choice of bytes.
pub fn shifted_bits(count: u32, bytes: u32) -> u32 {
    if count % 8 <= LONGEST_ROLL && bytes.saturating_sub(count / 16 * 2) > 2 { count % 8 } else { count % 16 }
}

#[derive(Default)]
pub struct Words {
    /// The word that a byte was cut from, and whether it is the high byte.
    cut_from: FxHashMap<Var, (Var, bool)>,
    /// The words that this block has made.
    joined: FxHashMap<[Var; 2], Var>,
}

impl Words {
    pub fn leave_block(&mut self) {
        self.joined.clear();
    }

    pub fn is_part(&self, byte: Var) -> bool {
        self.cut_from.contains_key(&byte)
    }

    pub fn whole(&self, byte: Var, high: bool) -> Option<Var> {
        self.cut_from.get(&byte).filter(|found| found.1 == high).map(|found| found.0)
    }

    pub fn of_parts(&self, low: Var, high: Var) -> Option<Var> {
        self.whole(low, false).filter(|&word| self.whole(high, true) == Some(word))
    }
}

impl Splitter<'_> {
    /// The first byte of each unit of a row, and whether that unit is a word.
    pub(super) fn spans(&self, bytes: usize) -> impl Iterator<Item = (usize, bool)> + use<> {
        let step = 1 + usize::from(self.by_words);
        (0..bytes).step_by(step).map(move |byte| (byte, step == 2 && byte + 1 < bytes))
    }

    /// The bytes, or the words, that the present operation works on.
    pub(super) fn units(&mut self, bytes: &[Var]) -> Bytes {
        let spans = self.spans(bytes.len());
        spans.map(|(at, is_word)| if is_word { self.join(bytes[at], bytes[at + 1]) } else { bytes[at] }).collect()
    }

    pub(super) fn parts(&mut self, units: &[Var]) -> Bytes {
        let mut bytes = Bytes::new();
        for &unit in units {
            match self.lir.is_word(unit) {
                true => bytes.extend([false, true].map(|high| self.part(unit, high))),
                false => bytes.push(unit),
            }
        }
        bytes
    }

    fn part(&mut self, word: Var, high: bool) -> Var {
        if let Home::Address { object, offset, .. } = self.lir.vars[word].home {
            return self.address_byte(object, offset, high.into());
        }
        if let Some(number) = self.lir.as_number(word) {
            return self.lir.byte(number.to_le_bytes()[usize::from(high)]);
        }
        let byte = self.emit(Kind::Part(high), &[word]);
        self.words.cut_from.insert(byte, (word, high));
        byte
    }

    /// A byte that was cut from its word in a busier block is cut again here instead.
    pub(super) fn nearby(&mut self, byte: Var) -> Var {
        let is_busier = |block| self.weights[block] > self.weights[self.source];
        match self.words.cut_from.get(&byte) {
            Some(&(word, high)) if self.defined_in[byte].is_some_and(is_busier) => self.part(word, high),
            _ => byte,
        }
    }

    fn join(&mut self, low: Var, high: Var) -> Var {
        if let Some(word) = self.words.of_parts(low, high).or(self.words.joined.get(&[low, high]).copied()) {
            return word;
        }
        let cut = [low, high].map(|byte| self.words.cut_from.get(&byte).copied());
        let word = match (self.lir.vars[low].home, self.lir.vars[high].home, cut) {
            (Home::Number(low), Home::Number(high), _) => self.lir.fixed(Home::Number(low | high << 8), true),
            (start @ Home::Address { object, offset, byte: 0 }, top, _)
                if top == (Home::Address { object, offset, byte: 1 }) =>
            {
                self.lir.fixed(start, true)
            }
            _ if low != high && self.signs.get(&low) == Some(&high) => {
                let zero = self.lir.byte(0);
                let unsigned = self.join(low, zero);
                let (biased, bias) =
                    (self.logic_with(BinOp::Xor, unsigned, 0x80), self.lir.number_like(unsigned, 0xFF80));
                self.add_units(BinOp::Add, &[biased], &[bias], None)[0]
            }
            (_, Home::Number(0), [Some((word, is_high)), _]) => self.only_byte(word, is_high, 0x00FF),
            (Home::Number(0), _, [_, Some((word, is_high))]) => self.only_byte(word, !is_high, 0xFF00),
            (.., [Some((one, is_high)), Some((other, other_is_high))]) if is_high != other_is_high => {
                let (lower, upper) = if is_high { (other, one) } else { (one, other) };
                let differs = self.logic(BinOp::Xor, lower, upper);
                let differs = self.logic_with(BinOp::And, differs, 0x00FF);
                let merged = self.logic(BinOp::Xor, differs, upper);
                if is_high { self.emit(Kind::Swap, &[merged]) } else { merged }
            }
            _ => self.emit(Kind::Join, &[low, high]),
        };
        self.words.joined.insert([low, high], word);
        word
    }

    fn only_byte(&mut self, word: Var, swaps: bool, mask: u16) -> Var {
        let word = if swaps { self.emit(Kind::Swap, &[word]) } else { word };
        self.logic_with(BinOp::And, word, mask)
    }

    /// Shifts words by 1 to 15 places, in the order in which the bits pass through them.
    fn shift_row(&mut self, words: &mut [Var], leftward: bool, bits: u32) {
        if bits <= LONGEST_ROLL && words.len() > 1 {
            let kind = if leftward { Kind::RollLeft } else { Kind::RollRight };
            return (0..bits).for_each(|_| self.roll(kind, CarryIn::Clear, words.iter_mut(), None));
        }
        for at in (0..words.len()).rev() {
            words[at] = self.shift_unit(words[at], leftward, bits);
            if at > 0 {
                let passed = self.shift_unit(words[at - 1], !leftward, 16 - bits);
                words[at] = self.logic(BinOp::Or, passed, words[at]);
            }
        }
    }

    /// `width` is even, and `count` is no whole number of bytes.
    pub(super) fn shift_words_left(&mut self, held: &[Var], range: Range, count: u32, width: usize) -> Bytes {
        let whole = width.min(count as usize / 16 * 2);
        let bytes = self.extend(held, range, width - whole);
        let mut words = self.units(&bytes);
        self.shift_row(&mut words, true, count % 16);
        std::iter::repeat_n(self.lir.byte(0), whole).chain(self.parts(&words)).collect()
    }

    /// Gives the bytes that `bytes` reach, from the first word that is not shifted out.
    pub(super) fn shift_words_right(&mut self, bytes: &[Var], range: Range, count: u32, width: usize) -> Bytes {
        let bits = shifted_bits(count, range.bytes().min(width as u32 + count.div_ceil(8)));
        let whole = (count - bits) as usize / 8;
        let needed = bytes.len().min(range.bytes() as usize);
        let signed = range.low < 0 && needed < bytes.len();
        let bytes = self.extend(bytes, range, whole + (needed - whole).next_multiple_of(2));
        let mut words = self.units(&bytes[whole..]);
        words.reverse();
        if signed && bits == 1 {
            let half = self.lir.number_like(words[0], 0x8000);
            self.push(Kind::Compare, &[words[0], half], None);
            self.roll(Kind::RollRight, CarryIn::Chained, words.iter_mut(), None);
        } else {
            words[0] = self.logic_with(BinOp::Xor, words[0], if signed { 0x8000 } else { 0 });
            self.shift_row(&mut words, false, bits);
            let bias = self.lir.number_like(words[0], if signed { (0x8000u16 >> bits).wrapping_neg() } else { 0 });
            words[0] = self.add_units(BinOp::Add, &words[..1], &[bias], None)[0];
        }
        words.reverse();
        let bytes = self.parts(&words);
        self.extend(&bytes, range.apply(BinOp::Shr, Range::exactly(count.into())), width)
    }
}
