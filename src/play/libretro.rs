//! An emulator that is a libretro core, loaded at run time.

use crate::driver::disk;
use libloading::Library;
use std::ffi::{c_char, c_uint, c_void};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

const API_VERSION: c_uint = 1;
const GET_CAN_DUPE: c_uint = 3;
const GET_SYSTEM_DIRECTORY: c_uint = 9;
const SET_PIXEL_FORMAT: c_uint = 10;
const GET_LOG_INTERFACE: c_uint = 27;
const XRGB8888: c_uint = 1;
const RGB565: c_uint = 2;
const JOYPAD: c_uint = 1;

/// A core keeps its state in globals, so one runs at a time.
static TURN: Mutex<()> = Mutex::new(());
static PORTS: Mutex<Ports> = Mutex::new(Ports::new());

/// What the core's callbacks read and write.
struct Ports {
    pixel_format: c_uint,
    screen: Screen,
    sound: Vec<i16>,
    pads: [u16; 2],
}

impl Ports {
    const fn new() -> Self {
        Self { pixel_format: 0, screen: Screen { width: 0, pixels: Vec::new() }, sound: Vec::new(), pads: [0; 2] }
    }
}

#[derive(Clone)]
pub struct Screen {
    pub width: usize,
    /// `0xRRGGBB`, by rows.
    pub pixels: Vec<u32>,
}

#[derive(Clone, Copy)]
pub enum Memory {
    Save = 0,
    Work = 2,
    Video = 3,
}

#[repr(C)]
struct GameInfo {
    path: *const c_char,
    data: *const u8,
    size: usize,
    meta: *const c_char,
}

#[repr(C)]
#[derive(Default)]
struct AvInfo {
    sizes: [c_uint; 4],
    aspect_ratio: f32,
    frames_per_second: f64,
    sample_rate: f64,
}

pub struct Core {
    library: Library,
    /// The core may keep pointing into it.
    rom: Vec<u8>,
    is_loaded: bool,
    pub sample_rate: f64,
    _turn: MutexGuard<'static, ()>,
}

/// A core in the places where a system's packages put them.
pub fn installed(file_name: &str) -> Option<PathBuf> {
    disk::installed(&format!("libretro/{file_name}"))
}

/// Calls a function that `Core::new` has found, with its signature in libretro.h.
macro_rules! call {
    ($core:expr, $name:literal($($argument:expr => $kind:ty),*) $(-> $result:ty)?) => {
        // SAFETY: the signature is that of libretro.h, and the turn keeps other threads out of the core.
        unsafe { $core.library.get::<unsafe extern "C" fn($($kind),*) $(-> $result)?>($name).map(|function| function($($argument),*)) }
    };
}

impl Core {
    /// Powers on, or says why the core or the ROM is of no use. `name` is the ROM's, for a core that reads its ending.
    pub fn new(path: &Path, name: &std::ffi::CStr, rom: &[u8]) -> Result<Self, String> {
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        *ports() = Ports::new();
        // SAFETY: a core is a program that the user has installed or named.
        let library = unsafe { Library::new(Path::new(".").join(path)) }.map_err(explained)?;
        let mut core = Self { library, rom: rom.into(), is_loaded: false, sample_rate: 0.0, _turn };
        if call!(core, "retro_api_version"() -> c_uint).ok() != Some(API_VERSION) {
            return Err("it is no libretro core".into());
        }
        core.is_loaded = core.load(name).map_err(explained)?;
        if core.is_loaded { Ok(core) } else { Err("it refuses the ROM".into()) }
    }

    fn load(&mut self, name: &std::ffi::CStr) -> Result<bool, libloading::Error> {
        call!(self, "retro_set_environment"(environment as _ => *const ()))?;
        call!(self, "retro_set_video_refresh"(video as _ => *const ()))?;
        call!(self, "retro_set_audio_sample"(sample as _ => *const ()))?;
        call!(self, "retro_set_audio_sample_batch"(samples as _ => *const ()))?;
        call!(self, "retro_set_input_poll"(poll as _ => *const ()))?;
        call!(self, "retro_set_input_state"(button as _ => *const ()))?;
        call!(self, "retro_init"())?;
        let game =
            GameInfo { path: name.as_ptr(), data: self.rom.as_ptr(), size: self.rom.len(), meta: std::ptr::null() };
        let is_loaded = call!(self, "retro_load_game"(&game => &GameInfo) -> bool)?;
        if !is_loaded {
            return Ok(false);
        }
        // Some cores choose their pixel format only when they are asked this.
        let mut info = AvInfo::default();
        call!(self, "retro_get_system_av_info"(&mut info => &mut AvInfo))?;
        self.sample_rate = info.sample_rate;
        for port in 0..2 {
            call!(self, "retro_set_controller_port_device"(port => c_uint, JOYPAD => c_uint))?;
        }
        Ok(true)
    }

    /// Runs to the end of the next picture. A pad's bits are libretro's, from bit 0 up: B, Y, Select, Start, Up, Down,
    /// Left, Right, A, X, L, R.
    pub fn run(&mut self, pads: [u16; 2]) {
        ports().pads = pads;
        ports().sound.clear();
        _ = call!(self, "retro_run"());
    }

    pub fn reset(&mut self) {
        _ = call!(self, "retro_reset"());
    }

    /// The console's whole state, if the core can give it.
    pub fn save(&mut self) -> Option<Vec<u8>> {
        let mut state = vec![0; call!(self, "retro_serialize_size"() -> usize).ok()?];
        let is_saved = call!(self, "retro_serialize"(state.as_mut_ptr() => *mut u8, state.len() => usize) -> bool);
        is_saved.ok()?.then_some(state)
    }

    pub fn restore(&mut self, state: &[u8]) {
        _ = call!(self, "retro_unserialize"(state.as_ptr() => *const u8, state.len() => usize) -> bool);
    }

    pub fn screen(&self) -> Screen {
        ports().screen.clone()
    }

    /// That of the last picture, with both channels mixed.
    pub fn sound(&self) -> Vec<i16> {
        ports().sound.clone()
    }

    /// Empty, if the cartridge has none or the core hides it.
    pub fn memory(&self, kind: Memory) -> &[u8] {
        // SAFETY: the core leaves its memory alone until `run`.
        unsafe { &*self.locate(kind) }
    }

    pub fn memory_mut(&mut self, kind: Memory) -> &mut [u8] {
        // SAFETY: as above.
        unsafe { &mut *self.locate(kind) }
    }

    fn locate(&self, kind: Memory) -> *mut [u8] {
        let start =
            call!(self, "retro_get_memory_data"(kind as _ => c_uint) -> *mut u8).ok().filter(|it| !it.is_null());
        let size = start.and_then(|_| call!(self, "retro_get_memory_size"(kind as _ => c_uint) -> usize).ok());
        std::ptr::slice_from_raw_parts_mut(start.unwrap_or(std::ptr::dangling_mut()), size.unwrap_or(0))
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        if self.is_loaded {
            _ = call!(self, "retro_unload_game"());
            _ = call!(self, "retro_deinit"());
        }
    }
}

fn explained(error: libloading::Error) -> String {
    std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string)
}

fn ports() -> MutexGuard<'static, Ports> {
    PORTS.lock().unwrap_or_else(PoisonError::into_inner)
}

unsafe extern "C" fn environment(command: c_uint, data: *mut c_void) -> bool {
    // SAFETY: the command says what `data` points to.
    unsafe {
        match command {
            GET_CAN_DUPE => *data.cast() = true,
            GET_SYSTEM_DIRECTORY => *data.cast() = c".".as_ptr(),
            // A core without a log writes to standard error. The caller of a C function clears up its arguments.
            GET_LOG_INTERFACE => *data.cast() = poll as *const (),
            SET_PIXEL_FORMAT => ports().pixel_format = *data.cast(),
            _ => return false,
        }
    }
    true
}

unsafe extern "C" fn video(data: *const u8, width: c_uint, height: c_uint, pitch: usize) {
    if data.is_null() {
        return;
    }
    let (mut ports, width) = (ports(), width as usize);
    let (format, screen) = (ports.pixel_format, &mut ports.screen);
    screen.width = width;
    screen.pixels.clear();
    for row in 0..height as usize {
        // SAFETY: the core passes `height` rows of `width` pixels, `pitch` bytes apart.
        let row = |depth: usize| unsafe { std::slice::from_raw_parts(data.add(row * pitch), width * depth) };
        match format {
            XRGB8888 => screen.pixels.extend(row(4).as_chunks().0.iter().map(|&it| u32::from_ne_bytes(it) & 0xFF_FFFF)),
            _ => screen.pixels.extend(row(2).as_chunks().0.iter().map(|&it| widened(u16::from_ne_bytes(it), format))),
        }
    }
}

fn widened(pixel: u16, format: c_uint) -> u32 {
    let shifts = if format == RGB565 { [11, 6, 0] } else { [10, 5, 0] };
    shifts.map(|shift| u32::from(pixel >> shift & 31)).iter().fold(0, |color, part| color << 8 | part << 3 | part >> 2)
}

extern "C" fn sample(left: i16, right: i16) {
    ports().sound.push(left.midpoint(right));
}

unsafe extern "C" fn samples(pairs: *const [i16; 2], count: usize) -> usize {
    if count > 0 {
        // SAFETY: the core passes `count` pairs.
        let pairs = unsafe { std::slice::from_raw_parts(pairs, count) };
        ports().sound.extend(pairs.iter().map(|[left, right]| left.midpoint(*right)));
    }
    count
}

extern "C" fn poll() {}

extern "C" fn button(port: c_uint, device: c_uint, _index: c_uint, button: c_uint) -> i16 {
    let pad = ports().pads.get(port as usize).copied().filter(|_| device == JOYPAD).unwrap_or(0);
    (pad.checked_shr(button).unwrap_or(0) & 1) as i16
}
