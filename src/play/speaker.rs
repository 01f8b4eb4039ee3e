//! Sound through ALSA, which is loaded when it is needed, so that nespc builds and runs without it.

use super::SAMPLE_RATE;
use libloading::Library;
use std::ffi::{c_char, c_int, c_long, c_uint, c_ulong, c_void};

const PLAYBACK: c_int = 0;
const NONBLOCK: c_int = 1;
const S16_LE: c_int = 2;
const RW_INTERLEAVED: c_int = 3;
const LATENCY_MICROSECONDS: c_uint = 80_000;
const EAGAIN: c_long = 11;

type Pcm = *mut c_void;
type Open = unsafe extern "C" fn(*mut Pcm, *const c_char, c_int, c_int) -> c_int;
type SetParams = unsafe extern "C" fn(Pcm, c_int, c_int, c_uint, c_uint, c_int, c_uint) -> c_int;
type Write = unsafe extern "C" fn(Pcm, *const i16, c_ulong) -> c_long;
type Recover = unsafe extern "C" fn(Pcm, c_int, c_int) -> c_int;
type Close = unsafe extern "C" fn(Pcm) -> c_int;
type SetErrorHandler = unsafe extern "C" fn(extern "C" fn()) -> c_int;

pub struct Speaker {
    pcm: Pcm,
    write: Write,
    recover: Recover,
    close: Close,
    /// Keeps the functions above loaded.
    _library: Library,
}

impl Speaker {
    /// Nothing, if the machine has no sound.
    pub fn open() -> Option<Self> {
        extern "C" fn stay_silent() {}
        // SAFETY: each signature is that of alsa/pcm.h or alsa/error.h, and a C caller cleans up the handler's arguments.
        unsafe {
            let library = Library::new("libasound.so.2").ok()?;
            library.get::<SetErrorHandler>("snd_lib_error_set_handler").ok()?(stay_silent);
            let (write, recover) = (*library.get("snd_pcm_writei").ok()?, *library.get("snd_pcm_recover").ok()?);
            let (close, set_params) = (*library.get("snd_pcm_close").ok()?, *library.get("snd_pcm_set_params").ok()?);
            let (mut pcm, set_params): (Pcm, SetParams) = (std::ptr::null_mut(), set_params);
            if library.get::<Open>("snd_pcm_open").ok()?(&mut pcm, c"default".as_ptr(), PLAYBACK, NONBLOCK) < 0 {
                return None;
            }
            let speaker = Self { pcm, write, recover, close, _library: library };
            (set_params(pcm, S16_LE, RW_INTERLEAVED, 1, SAMPLE_RATE, 1, LATENCY_MICROSECONDS) >= 0).then_some(speaker)
        }
    }

    /// Never waits: what finds no room is dropped, so that the sound cannot fall behind the picture.
    pub fn play(&mut self, samples: &[i16]) {
        // SAFETY: the device is open, and takes one sample for each of its frames.
        unsafe {
            let write = || (self.write)(self.pcm, samples.as_ptr(), samples.len() as c_ulong);
            let written = write();
            if written < 0 && written != -EAGAIN && (self.recover)(self.pcm, written as c_int, 1) == 0 {
                write();
            }
        }
    }
}

impl Drop for Speaker {
    fn drop(&mut self) {
        // SAFETY: the device is open, and is not used again.
        unsafe { (self.close)(self.pcm) };
    }
}
