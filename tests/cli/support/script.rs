//! Controller scripts: lines of `FRAME PAD1 [PAD2]`, such as `10 right+a -`. Each holds until the next.

use std::collections::BTreeMap;

const BUTTONS: [&str; 8] = ["a", "b", "select", "start", "up", "down", "left", "right"];

#[derive(Default)]
pub struct Script(BTreeMap<u32, [u8; 2]>);

impl Script {
    pub fn parse(text: &str) -> Self {
        let lines = text.lines().filter(|line| !line.starts_with('#')).map(str::split_whitespace);
        Self(
            lines
                .filter_map(|mut words| Some((words.next()?.parse().unwrap(), [pad(words.next()), pad(words.next())])))
                .collect(),
        )
    }

    /// The buttons held on both pads.
    pub fn at(&self, frame: u32) -> [u8; 2] {
        self.0.range(..=frame).next_back().map_or([0; 2], |(_, pads)| *pads)
    }
}

fn pad(word: Option<&str>) -> u8 {
    let names = word.filter(|word| *word != "-").into_iter().flat_map(|word| word.split('+'));
    names.fold(0, |mask, name| mask | 1 << BUTTONS.iter().position(|button| *button == name).expect("a button's name"))
}
