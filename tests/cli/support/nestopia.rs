//! A second opinion from Nestopia's libretro core.

use libloading::Library;
use std::ffi::{c_char, c_uint, c_void};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

const GET_SYSTEM_DIRECTORY: c_uint = 9;
const SET_PIXEL_FORMAT: c_uint = 10;
const SYSTEM_RAM: c_uint = 2;
const XRGB8888: c_uint = 1;

/// The core keeps its state in globals, so one test has it at a time.
static CORE: Mutex<()> = Mutex::new(());
static PICTURE: Mutex<Vec<u32>> = Mutex::new(Vec::new());

#[repr(C)]
struct Game {
    path: *const c_char,
    data: *const u8,
    size: usize,
    meta: *const c_char,
}

/// The rows of 256 RGB pixels that are shown after some frames from power-on, with no button held.
pub fn nestopia_picture(rom: &[u8], frames: u32) -> Vec<u32> {
    let mut last = Vec::new();
    nestopia_frames(rom, frames, |picture, _| last = picture);
    last
}

/// Reports the picture and the console's RAM at the end of each frame.
pub fn nestopia_frames(rom: &[u8], frames: u32, mut each: impl FnMut(Vec<u32>, &[u8])) {
    let _core = CORE.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: each signature is that of libretro.h, and the lock keeps other threads out of the core.
    unsafe {
        let core = Library::new(core_path()).unwrap();
        let call = |name: &str| core.get::<unsafe extern "C" fn()>(name).unwrap()();
        let set = |name: &str, callback| core.get::<unsafe extern "C" fn(*const ())>(name).unwrap()(callback);
        set("retro_set_environment", environment as *const ());
        set("retro_set_video_refresh", video as *const ());
        set("retro_set_audio_sample_batch", audio as *const ());
        set("retro_set_input_poll", poll as *const ());
        set("retro_set_input_state", button as *const ());
        call("retro_init");
        let game = Game { path: c"game.nes".as_ptr(), data: rom.as_ptr(), size: rom.len(), meta: std::ptr::null() };
        assert!(core.get::<unsafe extern "C" fn(&Game) -> bool>("retro_load_game").unwrap()(&game));
        let ram = core.get::<unsafe extern "C" fn(c_uint) -> *const u8>("retro_get_memory_data").unwrap()(SYSTEM_RAM);
        for _ in 0..frames {
            call("retro_run");
            let picture = std::mem::take(&mut *PICTURE.lock().unwrap());
            each(picture, std::slice::from_raw_parts(ram, 0x800));
        }
        call("retro_unload_game");
        call("retro_deinit");
    }
}

fn core_path() -> PathBuf {
    let folders = std::fs::read_dir("/usr/lib").into_iter().flatten().flatten().map(|entry| entry.path());
    let mut cores = folders.chain(["/usr/lib".into()]).map(|folder| folder.join("libretro/nestopia_libretro.so"));
    cores.find(|core| core.exists()).expect("libretro-nestopia is installed: scripts/test does that")
}

unsafe extern "C" fn environment(command: c_uint, data: *mut c_void) -> bool {
    // SAFETY: the command says what `data` points to.
    unsafe {
        match command {
            GET_SYSTEM_DIRECTORY => *data.cast() = c".".as_ptr(),
            _ => return command == SET_PIXEL_FORMAT && *data.cast::<c_uint>() == XRGB8888,
        }
    }
    true
}

unsafe extern "C" fn video(data: *const u32, width: c_uint, height: c_uint, pitch: usize) {
    if !data.is_null() {
        // SAFETY: the core passes `height` rows of `width` pixels, `pitch` bytes apart.
        let row = |row: usize| unsafe { std::slice::from_raw_parts(data.byte_add(row * pitch), width as usize) };
        *PICTURE.lock().unwrap() = (0..height as usize).map(row).collect::<Vec<_>>().concat();
    }
}

extern "C" fn audio(_samples: *const i16, frames: usize) -> usize {
    frames
}

extern "C" fn poll() {}

extern "C" fn button(_port: c_uint, _device: c_uint, _index: c_uint, _button: c_uint) -> i16 {
    0
}
