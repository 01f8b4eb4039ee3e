//! Names and constants, as Pascal spells them.

use std::fmt::Display;

/// `boss_room` and `Screen` make `BossRoomScreen`.
pub fn named(name: &str, ending: &str) -> String {
    let capitalised = name.split('_').flat_map(|word| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters)
    });
    capitalised.chain(ending.chars()).collect()
}

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("({})", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

pub fn array(name: &str, element: &str, items: &[impl Display]) -> String {
    format!("  {name}: array[0..{}] of {element} = {};\n", items.len() - 1, list(items))
}

/// An `array` in a section of its own.
pub fn table(name: &str, element: &str, items: impl IntoIterator<Item = impl Display>) -> String {
    format!("const\n{}", array(name, element, &items.into_iter().collect::<Vec<_>>()))
}
