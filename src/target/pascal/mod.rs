//! The Pascal that is embedded, or written for each program, on either console.

pub mod art;
pub mod maps;
pub mod saves;
pub mod sheets;
pub mod text;
mod tile_pictures;
pub mod units;
